"""A baseline that takes on part of the arm's own load, judged from the hand's motion alone."""

import math
from typing import ClassVar

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.lead import find_lag, lead_by, split
from comanip.control.trial import TrialContext
from comanip.inference.profile import Profile
from comanip.messages import ZERO, State
from comanip.model.arm import Arm

CRAWL = 0.02  # m/s; a slower hand has no heading to speak of
LAUNCH_TIME = 2.5  # s in which the help with speeding up shrinks by a factor of e


class Easing(Strategy):
    """Feeding acceleration back can make an arm oscillate, so this speeds the hand up only once.

    It pushes while the hand first gathers speed. From the first peak of speed on it only brakes
    the hand or steers it. The shares are of the force that this takes, and must be under 1.
    """

    launch_share: ClassVar[float] = 0.92
    braking_share: ClassVar[float] = 0.92
    steering_share: ClassVar[float] = 0.8
    drag_share: ClassVar[float] = 0.65
    smoothing_time: ClassVar[float] = 0.025  # s

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._dynamics = HandDynamics(arm, config)
        self._lag = find_lag(config)
        self._state: State | None = None
        self._launched = -math.inf
        self._push: Array = ZERO

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        if not trial.has_set_off(state.position):
            return None
        self._dynamics.update(state)
        self._observe(state)
        speed, heading = split(state.velocity)
        along = float(heading.dot(self._push))
        if along < 0:
            self._launched = -math.inf
        launch = self.launch_share * math.exp((self._launched - state.stamp) / LAUNCH_TIME)
        inertia = (launch if along > 0 else self.braking_share) * along * heading
        inertia += self.steering_share * (self._push - along * heading)
        drag = self.drag_share * self._dynamics.compute_drag(state.velocity)
        force = speed / (speed + CRAWL) * inertia + drag
        return lead_by(force, state, 0.0, self.stiffness, self._lag)

    def _observe(self, state: State) -> None:
        """Follow the net force that changes the hand's motion."""
        last, self._state = self._state, state
        if last is None:
            self._launched = state.stamp
        elif (dt := state.stamp - last.stamp) > 0:
            changes = state.velocity - last.velocity, state.angular_velocity - last.angular_velocity
            push = self._dynamics.compute_push(*changes) / dt
            before = push if self._push is ZERO else self._push
            self._push = before + dt / (dt + self.smoothing_time) * (push - before)
