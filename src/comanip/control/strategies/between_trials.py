"""Help with the first millimetres of a reach, and with the corrections after it.

Neither is in a trial: the force comes before the motion that begins one, and a correction is too
small to count as another. The robot only adds to the person's force, and has no goal of its own.
"""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.safety.allowance import Allowance
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.admittance import Amplifier
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.lead import find_lag, lead_by, shorten, split
from comanip.messages import ZERO, Phase, Reason, Release, State
from comanip.model.arm import Arm

LEAST_PUSH, SURE = 1.5, 2.0  # N, beyond this many standard deviations of the estimate
QUIET_TIME = 0.3  # s without push or motion, after which the next push is a new one
RISE_TIME = 0.03  # s
LONGEST_SETTING_OFF = 1.0  # s; a push that has begun no reach by then is none
CORRECTING_TIME, NEARBY = 4.0, 0.05  # s and m from a trial that ended in one of these ways
NATURAL_ENDS = frozenset({Reason.TRANSITION, Reason.RESTED, Reason.COMPLETE})
CORRECTING_GAIN, FRICTION_SHARE = 4.0, 0.75


class BetweenTrials:
    """A trial that begins takes over the `allowance` that the push has drawn on."""

    def __init__(self, arm: Arm, config: Config, strategy: type[Strategy]) -> None:
        self.allowance: Allowance | None = None
        self._arm, self._config = arm, config
        self._gain = strategy.setting_off_gain
        self._corrects = strategy.eases_corrections and config.task.landing and arm.calibrated
        self._stiffness = np.minimum(config.task.adaptive_stiffness, config.limits.assist_stiffness)
        self._lag = find_lag(config)
        self._dynamics = HandDynamics(arm, config)
        self._amplifier = Amplifier(CORRECTING_GAIN)
        self._pushed_since = self._stamp = math.inf
        self._setting_off = self._active = 0.0
        self._ended_at: Array | None = None

    def assist(self, state: State, pull: Array, phase: Phase, last: Release | None) -> Spring:
        """While the arm is limp and ready, or released. `pull` is the last command's force."""
        force = ZERO
        if self._gain and phase is Phase.READY:
            force = self._set_off(state)
        if phase is Phase.RELEASED:
            self._ended_at = state.position
        if self._corrects and last and self._may_be_correcting(state, last):
            force = max(force, self._correct(state), key=lambda each: float(each.dot(each)))
        if force is not ZERO or (self.allowance and not self._is_resting(state)):
            self._active = state.stamp
        elif not self.allowance or state.stamp - self._active > QUIET_TIME:
            self.allowance = None
            return LIMP
        self.allowance = self.allowance or Allowance(self._arm, self._config, state, state.stamp)
        helps = force is not ZERO and not self.allowance.is_shaken
        spring = lead_by(force, state, 0.0, self._stiffness, self._lag) if helps else LIMP
        return self.allowance.limit(state, spring, pull, leads=False)

    def _may_be_correcting(self, state: State, last: Release) -> bool:
        if self._ended_at is None or state.stamp - last.stamp > CORRECTING_TIME:
            return False
        return last.reason in NATURAL_ENDS and math.dist(state.position, self._ended_at) < NEARBY

    def _is_resting(self, state: State) -> bool:
        return math.hypot(*state.velocity.tolist()) < self._config.onset.rest_speed

    def _set_off(self, state: State) -> Array:
        """Only sideways: up or down, a push cannot be told from a load that has changed."""
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        x, y, _ = state.force.tolist()
        push = math.hypot(x, y)
        wanted = self._gain * (push - SURE * state.force_spread - LEAST_PUSH)
        if wanted <= 0:
            self._pushed_since, self._setting_off = state.stamp, 0.0
            return ZERO
        self._pushed_since = min(self._pushed_since, state.stamp)
        heading = np.array([x / push, y / push, 0.0])
        is_onwards = heading.dot(state.velocity) > -self._config.onset.rest_speed / 2
        if not is_onwards or state.stamp - self._pushed_since > LONGEST_SETTING_OFF:
            return ZERO
        rise = dt / (dt + RISE_TIME) * (wanted - self._setting_off)
        self._setting_off = min(self._setting_off + rise, wanted)
        return self._setting_off * heading

    def _correct(self, state: State) -> Array:
        """Never more than the arm's friction, so that the robot cannot move the hand by itself."""
        force = self._amplifier.compute_force(state)
        if force is ZERO:
            return force
        self._dynamics.update(state)
        return shorten(force, FRICTION_SHARE * self._dynamics.compute_friction(split(force)[1]))
