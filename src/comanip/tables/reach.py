"""One recorded reach."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comanip.arrays import Array, check_array, check_number

ONSET_SPEED = 0.03  # m/s
ONSET_DISTANCE = 0.002  # m
ONSET_HOLD = 0.15  # s
STAMP_TOLERANCE = 1e-6  # s, so that rounding in a file's times does not lose a sample


def find_onset(t: Array, position: Array) -> int | None:
    """The first sample faster than 3 cm/s and over 2 mm from the start, as in all our figures.

    One after which the hand is back at the start within `ONSET_HOLD` was noise, or a spike.
    """
    is_fast = np.linalg.norm(np.diff(position, axis=0), axis=1) > ONSET_SPEED * np.diff(t)
    is_away = np.linalg.norm(position[1:] - position[:1], axis=1) > ONSET_DISTANCE
    next_return = np.minimum.accumulate(np.where(is_away, np.inf, t[1:])[::-1])[::-1]
    found = np.flatnonzero(is_fast & (next_return > t[1:] + ONSET_HOLD))
    return int(found[0]) + 1 if len(found) else None


@dataclass(frozen=True, eq=False)
class Reach:
    """A hand's path: rising times `t` (n,) in s, and `position` (n, 3) in m.

    `goal` and the target's full `width` are in m, and None where the recording does not say.
    """

    subject: str
    trial: str
    t: Array
    position: Array
    goal: Array | None = None
    width: float | None = None

    def __post_init__(self) -> None:
        t = check_array("t", self.t, (None,))
        arrays = {"t": t, "position": check_array("position", self.position, (len(t), 3))}
        if self.goal is not None:
            arrays["goal"] = check_array("goal", self.goal, (3,))
        vars(self).update(arrays)

    @cached_property
    def onset(self) -> int | None:
        """The index of the onset sample, or None if the hand never sets off."""
        return find_onset(self.t, self.position)

    @property
    def onset_time(self) -> float:
        """The time of the onset sample, or of the first sample if there is no onset."""
        return float(self.t[self.onset or 0])

    @property
    def start(self) -> Array:
        return self.position[0]

    @property
    def end(self) -> Array:
        """The goal, or the last position where the goal is not known."""
        return self.position[-1] if self.goal is None else self.goal

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.end - self.start))

    def observe(self, elapsed: float | None) -> tuple[Array, Array]:
        """Times and positions up to `elapsed` seconds after onset, or all of them for None."""
        if elapsed is None or np.array_equal(elapsed, np.inf):
            return self.t, self.position
        elapsed = check_number("elapsed", elapsed)
        count = np.searchsorted(self.t, self.onset_time + elapsed + STAMP_TOLERANCE, side="right")
        return self.t[:count], self.position[:count]

    def turn(self, yaw: float) -> "Reach":
        """The same reach from the origin, turned about z by `yaw` radians."""
        cos, sin = np.cos(yaw), np.sin(yaw)
        return self._map(np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]]), 1.0)

    def stretch(self, duration: float = 1.0, size: float = 1.0) -> "Reach":
        """The same reach from the origin, taking `duration` times as long, `size` times as far."""
        return self._map(size * np.eye(3), duration)

    def _map(self, matrix: Array, duration: float) -> "Reach":
        goal = None if self.goal is None else matrix @ (self.goal - self.start)
        position = (self.position - self.start) @ matrix.T
        return Reach(self.subject, self.trial, self.t * duration, position, goal, self.width)
