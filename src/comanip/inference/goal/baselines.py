"""Two simple ways to guess a goal, to compare the posterior with."""

import numpy as np

from comanip.arrays import Array
from comanip.model.minimum_jerk import minimum_jerk_progress

LEAD = 0.3  # s
VELOCITY_SPAN = 0.03  # s
DURATIONS = np.geomspace(0.25, 6.0, 64)  # s, that a minimum-jerk fit chooses from
HEAD_START = 0.06  # s by which a stroke begins before its onset


def extrapolate_velocity(t: Array, positions: Array) -> Array:
    """The last position, plus 0.3 s of the last velocity."""
    earlier = np.array([np.interp(t[-1] - VELOCITY_SPAN, t, axis) for axis in positions.T])
    return positions[-1] + LEAD * (positions[-1] - earlier) / VELOCITY_SPAN


def fit_minimum_jerk(t: Array, positions: Array, began: float) -> tuple[float, Array, Array]:
    """The duration, origin and travel of the stroke from `began` that fits the samples best.

    For each duration, the origin and the travel are linear least squares.
    """
    progress = minimum_jerk_progress(np.clip((t - began) / DURATIONS[:, None], 0.0, 1.0))
    centred = progress - progress.mean(axis=1, keepdims=True)
    overlaps, sizes = centred @ positions, (centred**2).sum(axis=1) + 1e-18
    best = int(((overlaps**2).sum(axis=1) / sizes).argmax())
    travel = overlaps[best] / sizes[best]
    return float(DURATIONS[best]), positions.mean(axis=0) - progress[best].mean() * travel, travel
