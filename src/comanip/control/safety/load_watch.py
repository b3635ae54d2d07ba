"""Noticing, from a limp arm's motion, that the payload is not the declared one."""

import math

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.forces import compute_hand_inertia, compute_mean_force, explain_load
from comanip.control.safety.sag import is_vertical
from comanip.messages import State
from comanip.model.arm import Arm

DRIFT = 0.01  # m that an untouched arm may sink or rise
LEANING_FORCE = 2.0  # N
LEANING_TIME = 2.0  # s
STILL_SPEED = 0.01  # m/s


class LoadWatch:
    """A wrong load moves the arm as it is armed, or later leaves it leaning on a level wall."""

    def __init__(self, arm: Arm, config: Config, state: State) -> None:
        self._damping = config.controller.damping
        self._inertia = compute_hand_inertia(arm, state.q)
        self._armed = state
        self._leaning_since = math.inf

    def find_wrong_load(self, state: State, wall_force: Array, untouched: bool) -> str:
        """What is wrong with the load. Empty if nothing shows."""
        lift = -float(wall_force[2])
        if untouched and lift == 0:
            drift = state.position - self._armed.position
            if abs(drift[2]) > DRIFT and is_vertical(drift) and state.stamp > self._armed.stamp:
                force = compute_mean_force(self._inertia, self._damping, self._armed, state)
                return explain_load(float(force[2]))
        if abs(lift) < LEANING_FORCE or math.hypot(*state.velocity) > STILL_SPEED:
            self._leaning_since = math.inf
        else:
            self._leaning_since = min(self._leaning_since, state.stamp)
        return explain_load(lift) if state.stamp - self._leaning_since > LEANING_TIME else ""
