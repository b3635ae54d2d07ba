"""The springs outside a trial: holding a place, and going back to the start."""

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.spring import Spring
from comanip.messages import State
from comanip.model.minimum_jerk import PEAK_SPEED, minimum_jerk_progress

# Sideways the hold slips easily. Vertically it must carry a payload that was set down or added.
SLIP_FORCE = np.array([4.0, 4.0, 22.0])  # N
SETTLE_TIME = 0.4  # s


class Hold:
    """Keeps the hand's place, and slips when it is dragged."""

    def __init__(self, config: Config, place: Array) -> None:
        self._stiffness = np.full(3, config.limits.max_stiffness)
        self._slack = SLIP_FORCE / self._stiffness
        self._place = place

    def pull(self, state: State) -> Spring:
        self._place = self._place.clip(state.position - self._slack, state.position + self._slack)
        return Spring(self._place, self._stiffness)


class Return:
    """A slow minimum-jerk move to the start."""

    def __init__(self, config: Config, state: State, start: Array) -> None:
        self._stiffness = np.full(3, config.limits.max_stiffness)
        self._origin, self._travel = state.position, start - state.position
        self._began = state.stamp
        speed = min(config.task.return_speed, config.limits.max_speed / 2)
        self._duration = max(PEAK_SPEED * float(np.linalg.norm(self._travel)) / speed, 0.5)

    def pull(self, state: State) -> Spring:
        s = min((state.stamp - self._began) / self._duration, 1)
        progress = minimum_jerk_progress(s)
        return Spring(self._origin + progress * self._travel, self._stiffness)

    def is_over(self, state: State) -> bool:
        return state.stamp - self._began > self._duration + SETTLE_TIME
