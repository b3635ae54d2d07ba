"""Joint positions and velocities from positions alone, at any rate."""

import functools
import math

import numpy as np

from comanip.arrays import Array


class JointFilter:
    """A critically damped g-h-k filter: it does not lag a constant acceleration.

    Reported velocities are not used. Many sources leave them empty, and each filters them its own
    way, so the same motion would otherwise give different goals.
    """

    def __init__(self, bandwidth: float, q: Array) -> None:
        self._bandwidth = bandwidth
        self._motion = np.zeros((3, len(q)))  # position, velocity, acceleration
        self._motion[0] = q

    def update(self, dt: float, q: Array) -> tuple[Array, Array]:
        """Take the positions measured `dt` seconds after the last, and return q and dq."""
        predict, gain = _compute_matrices(self._bandwidth, round(dt, 6))
        predicted = predict.dot(self._motion)
        self._motion = predicted + gain * (q - predicted[0])
        return self._motion[0], self._motion[1]


@functools.lru_cache(maxsize=1024)
def _compute_matrices(bandwidth: float, dt: float) -> tuple[Array, Array]:
    memory = math.exp(-bandwidth * dt)
    gain = np.array(
        [
            [1 - memory**3],
            [1.5 * (1 - memory) ** 2 * (1 + memory) / dt],
            [(1 - memory) ** 3 / dt**2],
        ]
    )
    return np.array([[1, dt, dt**2 / 2], [0, 1, dt], [0, 0, 1]]), gain
