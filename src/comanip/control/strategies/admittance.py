"""Help that knows no goal: the robot adds to the force that it measures."""

import math
from typing import ClassVar

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.lead import find_lag, lead_by
from comanip.control.trial import TrialContext
from comanip.inference.profile import Profile
from comanip.messages import ZERO, State
from comanip.model.arm import Arm

SMOOTHING_TIME, SMOOTHING_PER_DOUBT = 0.015, 0.025  # s, and s per N of the estimate's spread
GOOD_SPREAD = 1.3  # N; a poorer estimate gets less gain, since it is noisy and late
DEAD_BAND = 1.5  # standard deviations of the estimate
# N, and N per m/s. Little at rest, so that a contact's force cannot throw the hand back.
MOST_AT_REST, MOST_PER_SPEED = 5.0, 250.0
BRAKING_BONUS = 0.5  # of the gain; people who see late stop late
SWING_FORCE, SWING_TIME = 1.0, 0.2  # N and s, of half a cycle of ringing
CALMING = 0.6  # of the gain, left after each such swing


class Amplifier:
    """A stiff grip and a late command make any fixed gain ring, so ringing lowers this one."""

    def __init__(self, gain: float) -> None:
        self._gain = gain
        self._force = ZERO
        self._stamp = math.inf
        self._swing = ZERO
        self._swung = [-math.inf, -math.inf]

    def compute_force(self, state: State) -> Array:
        """The force, in N. Call it with every state."""
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        if state.force_spread == math.inf:
            return ZERO
        self._force = state.force if self._force is ZERO else self._force
        change = state.force - self._force
        smoothing = SMOOTHING_TIME + SMOOTHING_PER_DOUBT * state.force_spread
        self._force = self._force + dt / (dt + smoothing) * change
        self._listen_for_ringing(state.stamp, change)
        size, speed = math.hypot(*self._force.tolist()), math.hypot(*state.velocity.tolist())
        sure = size - DEAD_BAND * state.force_spread
        if sure <= 0:
            return ZERO
        braking = max(-float(self._force.dot(state.velocity)) / (size * (speed + 0.02)), 0.0)
        gain = (
            self._gain
            * (1 + BRAKING_BONUS * braking)
            * GOOD_SPREAD
            / max(state.force_spread, GOOD_SPREAD)
        )
        return min(gain * sure, MOST_AT_REST + MOST_PER_SPEED * speed) / size * self._force

    def _listen_for_ringing(self, stamp: float, change: Array) -> None:
        if math.hypot(*change.tolist()) < SWING_FORCE:
            return
        if change.dot(self._swing) < 0:
            if stamp - self._swung[0] < 2 * SWING_TIME:
                self._gain *= CALMING
            self._swung = [self._swung[1], stamp]
        self._swing = change


class Admittance(Strategy):
    """A baseline. The arm feels lighter by a factor of one plus the gain."""

    gain: ClassVar[float] = 3.0
    setting_off_gain = 3.0
    eases_corrections = True

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._amplifier = Amplifier(self.gain)
        self._lag = find_lag(config)

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        force = self._amplifier.compute_force(state)
        if not trial.has_set_off(state.position):
            return None
        return lead_by(force, state, 0.0, self.stiffness, self._lag)
