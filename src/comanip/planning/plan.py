"""A planned reach."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array

# From the powers of a step's share to the weights of: value, next value, slope, next slope.
_HERMITE = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [-3, 3, -2, -1], [2, -2, 1, 1]])


@dataclass(frozen=True)
class Plan:
    """One row per step, evenly spaced from t = 0, in SI units and the arm's root frame.

    `position`, `velocity` and `acceleration` are the hand's. `tau` leaves out gravity, which the
    robot compensates, and is None if a link has no mass. `objective` is the minimised cost at
    the true width.
    """

    t: Array
    position: Array
    velocity: Array
    acceleration: Array
    q: Array
    dq: Array
    tau: Array | None
    objective: float
    solve_ms: float
    iterations: int = 0

    def interpolate(self, times: Array) -> Array:
        """The hand's position and then the joints', at each time. They stay put after the end."""
        h, last = self.t.item(1), len(self.t) - 1
        place = np.minimum(times / h, last)
        index = np.minimum(place.astype(int), last - 1)
        values = np.concatenate([self.position, self.q], axis=1)
        slopes = np.concatenate([self.velocity, self.dq], axis=1) * h
        known = np.concatenate([values[:-1], values[1:], slopes[:-1], slopes[1:]], axis=1)
        weights = np.vander(place - index, 4, increasing=True) @ _HERMITE
        return (weights[:, None] @ known.take(index, axis=0).reshape(len(times), 4, -1))[:, 0]
