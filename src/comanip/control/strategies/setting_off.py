"""Help with the first millimetres. The force comes before the motion that begins a trial."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.allowance import Allowance
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.lead import find_lag, lead_by
from comanip.messages import State
from comanip.model.arm import Arm

LEAST_PUSH, SURE = 1.5, 2.0  # N, beyond this many standard deviations of the estimate
RISE_TIME = 0.03  # s
LONGEST = 1.0  # s; a push that has begun no reach by then is none


class SettingOff:
    """Adds to a push while the arm is ready, so that the person need not break its friction alone.

    Only sideways: up or down, a push cannot be told from a load that has changed. The trial takes
    over the `allowance` that the push has drawn on.
    """

    def __init__(self, arm: Arm, config: Config, gain: float) -> None:
        self.allowance: Allowance | None = None
        self._arm, self._config, self._gain = arm, config, gain
        self._stiffness = np.minimum(config.task.adaptive_stiffness, config.limits.assist_stiffness)
        self._lag = find_lag(config)
        self._began = self._stamp = self._help = 0.0

    def assist(self, state: State, pull: Array) -> Spring:
        """`pull` is the last command's force, in N."""
        (x, y, _), velocity = state.force.tolist(), state.velocity.tolist()
        push = math.hypot(x, y)
        sure = push - SURE * state.force_spread - LEAST_PUSH
        if sure <= 0 and math.hypot(*velocity) < self._config.onset.rest_speed:
            self.allowance = None
            return LIMP
        if self.allowance is None:
            self.allowance = Allowance(self._arm, self._config, state, state.stamp)
            self._began, self._stamp, self._help = state.stamp, state.stamp, 0.0
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        is_onwards = x * velocity[0] + y * velocity[1] > -self._config.onset.rest_speed * push / 2
        is_over = self.allowance.is_shaken or state.stamp - self._began > LONGEST
        wanted = self._gain * sure if sure > 0 and is_onwards and not is_over else 0.0
        self._help = min(self._help + dt / (dt + RISE_TIME) * (wanted - self._help), wanted)
        spring = LIMP
        if self._help:
            force = np.array([x, y, 0.0]) * (self._help / push)
            spring = lead_by(force, state, 0.0, self._stiffness, self._lag)
        return self.allowance.limit(state, spring, pull, leads=False)
