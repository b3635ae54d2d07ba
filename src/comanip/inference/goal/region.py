"""One point and one covariance for a mixture of Gaussians, which may be skewed or in parts."""

import numpy as np

from comanip.arrays import Array

REGION_LIMIT = 6.251  # the squared Mahalanobis distance that holds 90 % in three dimensions
HELD = 0.9
FLOOR = 0.002**2 * np.eye(3)  # m²

_LIMITS = np.geomspace(0.3, 300, 22)


def find_median(weights: Array, centres: Array, covariances: Array) -> Array:
    """The point of least expected distance, by Weiszfeld's iteration."""
    blur = 0.5 * covariances.trace(axis1=1, axis2=2) + 1e-6
    median = weights @ centres
    for _ in range(5):
        offsets = centres - median
        pulls = weights / np.sqrt((offsets * offsets).sum(axis=1) + blur)
        median = pulls @ centres / pulls.sum()
    return median


def compute_moment(weights: Array, centres: Array, covariances: Array, around: Array) -> Array:
    """The expected outer product of the miss."""
    offsets = centres - around
    within = (weights @ covariances.reshape(-1, 9)).reshape(3, 3)
    return within + (weights * offsets.T) @ offsets + FLOOR


def fit_region(weights: Array, centres: Array, covariances: Array, around: Array) -> Array:
    """The covariance of the Gaussian at `around` whose 90 % region holds 90 % of the mixture."""
    offsets = centres - around
    moments = (covariances + offsets[:, None] * offsets[..., None]).reshape(-1, 9)
    shape = (weights @ moments).reshape(3, 3) + FLOOR
    # Far and unlikely parts would otherwise give the region its shape.
    near = weights / (2 + moments @ np.linalg.inv(shape).ravel())
    shape = (near @ moments / near.sum()).reshape(3, 3) + FLOOR
    precision = np.linalg.inv(shape).ravel()
    spreads = covariances.reshape(-1, 9) @ precision + 1e-9
    room = np.maximum(_LIMITS[:, None] - (moments @ precision - spreads), 0)
    held = 1 - (1 + room / (2 * spreads)) ** -3 @ weights
    return shape * (np.interp(HELD, held, _LIMITS) / REGION_LIMIT) + FLOOR
