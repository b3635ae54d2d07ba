"""A mixture of Gaussians, which may be skewed or in parts, and one point and covariance for it."""

from typing import NamedTuple

import numpy as np

from comanip.arrays import Array

REGION_LIMIT = 6.251  # the squared Mahalanobis distance that holds 90 % in three dimensions
HELD = 0.9
NEGLIGIBLE = 1e-3  # the probability of an expected goal whose exact place does not matter
EYE = np.eye(3)

_FLOOR = 0.002**2 * EYE  # m²
_LIMITS = np.geomspace(0.5, 200, 16)[:, None]


class Clouds(NamedTuple):
    """`weights` (n,) sum to 1. `centres` (n, 3) are in m, and `covariances` (n, 3, 3) in m²."""

    weights: Array
    centres: Array
    covariances: Array

    def join_goals(self, chances: Array, places: Array, spreads: Array) -> "Clouds":
        """Expected goals first, and these clouds with the last of the `chances`.

        Within each goal, these clouds count as one Gaussian that narrows it down.
        """
        mean = self.weights.dot(self.centres)
        (likely,) = (chances[:-1] > NEGLIGIBLE).nonzero()
        weights = np.concatenate([chances[:-1], chances[-1] * self.weights])
        centres = np.concatenate([places, self.centres])
        covariances = np.concatenate([spreads, self.covariances])
        places, spreads = places[likely], spreads[likely]
        gains = spreads @ np.linalg.inv(spreads + self.compute_moment(mean))
        centres[likely] = places + (gains @ (mean - places)[..., None])[..., 0]
        covariances[likely] = spreads - gains @ spreads
        return Clouds(weights, centres, covariances)

    def leave_out(self, count: int) -> "Clouds":
        """All but the first so many."""
        weights = self.weights[count:]
        return Clouds(weights / weights.sum(), self.centres[count:], self.covariances[count:])

    def find_median(self) -> Array:
        """The point of least expected distance, by Weiszfeld's iteration."""
        blur = self.covariances.reshape(-1, 9).dot(0.5 * EYE.ravel()) + 1e-6
        median = self.weights.dot(self.centres)
        for _ in range(4):
            offsets = self.centres - median
            pulls = self.weights / np.sqrt(np.einsum("ni,ni->n", offsets, offsets) + blur)
            median = pulls.dot(self.centres) / pulls.sum()
        return median

    def compute_moment(self, around: Array) -> Array:
        """The expected outer product of the miss."""
        offsets = self.centres - around
        within = self.weights.dot(self.covariances.reshape(-1, 9)).reshape(3, 3)
        return within + (self.weights * offsets.T).dot(offsets) + _FLOOR

    def fit_region(self, around: Array) -> Array:
        """The covariance of the Gaussian at `around` whose 90 % region holds 90 % of these."""
        weights, offsets = self.weights, self.centres - around
        moments = (self.covariances + offsets[:, None] * offsets[..., None]).reshape(-1, 9)
        shape = weights.dot(moments).reshape(3, 3) + _FLOOR
        # Far and unlikely parts would otherwise give the region its shape.
        near = weights / (2 + moments.dot(np.linalg.inv(shape).ravel()))
        shape = (near.dot(moments) / near.sum()).reshape(3, 3) + _FLOOR
        precision = np.linalg.inv(shape).ravel()
        spreads = self.covariances.reshape(-1, 9).dot(precision) + 1e-9
        # Of each cloud, what lies past each limit, if its tails are heavy.
        room = np.maximum(_LIMITS - (moments.dot(precision) - spreads), 0)
        root = 2 * spreads / (2 * spreads + room)
        held = 1 - (root * root * root).dot(weights)
        return shape * (np.interp(HELD, held, _LIMITS[:, 0]) / REGION_LIMIT) + _FLOOR
