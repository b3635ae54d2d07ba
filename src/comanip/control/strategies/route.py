"""A plan, looked up by how far the hand has come."""

import math
from bisect import bisect_right

import numpy as np

from comanip.arrays import Array
from comanip.messages import Path

LEASH = 0.015  # m by which the plan may run ahead of the hand
LOOK_AHEAD = 0.6  # of the way that is left; steering for there brings the hand back to the plan
LEAST_LOOK_AHEAD = 0.06  # m


class Route:
    """The plan's own time runs only as far as the hand keeps up, and jumps if the hand is ahead.

    After `advance`, `left` is the distance to go (m), `aim` the place to steer for, and `speed`
    (m/s) and `speeding` (m/s²) the plan's at this point of the way.
    """

    def __init__(self, path: Path, end: Array, width: float) -> None:
        """`end` is the goal, which the plan itself may miss by a little."""
        self.path, self.end, self.width = path, end, float(width)
        self._steps = np.diff(path.position, axis=0)
        lengths = np.linalg.norm(self._steps, axis=1)
        speeds = np.linalg.norm(path.velocity, axis=1)
        self._middles = path.position[:-1] + self._steps / 2
        self._lengths: list[float] = np.maximum(lengths, 1e-9).tolist()
        self._arcs: list[float] = np.append(0.0, np.cumsum(self._lengths)).tolist()
        self._times: list[float] = path.t.tolist()
        self._speeds: list[float] = speeds.tolist()
        along = (path.acceleration * path.velocity).sum(axis=1) / np.maximum(speeds, 1e-9)
        self._speedings: list[float] = along.tolist()
        self._time = 0.0
        self.left, self.aim, self.speed, self.speeding = self._arcs[-1], self.end, 0.0, 0.0

    def advance(self, position: Array, dt: float) -> None:
        """`dt` is the plan's time that has passed, in s."""
        arcs, times, offsets = self._arcs, self._times, position - self._middles
        index = int(np.einsum("ij,ij->i", offsets, offsets).argmin())
        length = self._lengths[index]
        along = min(max(float(offsets[index].dot(self._steps[index])) / length, -length), length)
        direct = math.dist(position.tolist(), self.end.tolist())
        self.left = max(arcs[-1] - arcs[index] - length / 2 - along, direct)
        done = arcs[-1] - self.left
        earliest, latest = _look_up(done, arcs, times), _look_up(done + LEASH, arcs, times)
        self._time = min(max(self._time + dt, earliest), latest)
        self.speed = _look_up(self._time, times, self._speeds)
        self.speeding = _look_up(self._time, times, self._speedings)
        ahead = done + max(LOOK_AHEAD * self.left, LEAST_LOOK_AHEAD)
        index, share = _locate(ahead, arcs)
        on_the_way = ahead < arcs[-1]
        self.aim = (
            self.path.position[index] + share * self._steps[index] if on_the_way else self.end
        )


def _locate(x: float, xs: list[float]) -> tuple[int, float]:
    index = min(max(bisect_right(xs, x), 1), len(xs) - 1) - 1
    return index, min(max((x - xs[index]) / (xs[index + 1] - xs[index]), 0.0), 1.0)


def _look_up(x: float, xs: list[float], values: list[float]) -> float:
    """As `np.interp`, which takes five times as long for one number."""
    index, share = _locate(x, xs)
    return values[index] + share * (values[index + 1] - values[index])
