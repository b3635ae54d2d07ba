"""The strategy that keeps estimating and planning."""

import math
from typing import ClassVar

import numpy as np

from comanip.config import Config
from comanip.control.messages import State
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.easing import Easing
from comanip.control.strategies.joining import JoinedPlans
from comanip.control.strategies.lead import ArmLoad, lead_by
from comanip.control.trial import Trial
from comanip.inference.profile import Profile
from comanip.model.arm import Arm

SHELF_LIFE = 0.25  # s after which a plan that nothing has replaced is no longer followed
STALL_SPEED, STALL_TIME = 0.02, 1.0  # m/s, s; a hand that is held this still is not to be led


class Adaptive(Strategy):
    """Pulls along the latest plan as far as its goal is certain, and eases the arm's own load.

    In a hand-over it leads along the latest plan with all its stiffness.
    """

    plans = True
    replans = True

    plan_share: ClassVar[float] = 0.5  # of the force that the plan's acceleration takes
    drag_share: ClassVar[float] = 0.75  # under 1, so that an arm that is let go comes to rest
    half_trust: ClassVar[float] = 0.03  # m of spread in the goal at which confidence is a half
    half_speed: ClassVar[float] = 0.05  # m/s at which the plan pulls a slowing hand half as hard
    join_time: ClassVar[float] = 0.08  # s

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._load = ArmLoad(arm, config)
        self._easing = Easing(self._load)
        self._plans = JoinedPlans(self.join_time)
        self._confidence = 0.0
        self._stamp = math.inf
        self._moved = -math.inf

    def assist(self, trial: Trial, state: State) -> Spring | None:
        self._load.update(state)
        if self.config.task.name == "handover":
            return self._lead(trial, state)
        force = self._easing.compute_force(state)
        force += self.drag_share * self._load.compute_drag(state.velocity)
        stiffness = self._update_confidence(trial, state) * self.stiffness
        if trial.path is not None:
            position, _, acceleration = self._plans.sample(trial.path, state.stamp)
            pull = stiffness * (position - state.position)
            pull += self._confidence * self.plan_share * self._load.compute_push(acceleration)
            # A person who stops half-way means it.
            speed = math.hypot(*state.velocity)
            force += speed / (speed + self.half_speed) * pull
        return lead_by(force, state, stiffness, self.stiffness)

    def is_finished(self, trial: Trial, state: State) -> bool:
        if self.config.task.name != "handover" or trial.path is None:
            return False
        if math.hypot(*state.velocity) > STALL_SPEED:
            self._moved = state.stamp
        stalled = state.stamp - max(self._moved, trial.stamp) > STALL_TIME
        return stalled or state.stamp - trial.path.stamp > SHELF_LIFE

    def _lead(self, trial: Trial, state: State) -> Spring | None:
        if trial.path is None:
            return None
        position, velocity, acceleration = self._plans.sample(trial.path, state.stamp)
        force = self._load.compute_push(acceleration) + self._load.compute_drag(velocity)
        return Spring(position + force / self.stiffness, self.stiffness)

    def _update_confidence(self, trial: Trial, state: State) -> float:
        """From 0 to 1. It moves as gradually as the plans join."""
        wanted = 0.0
        if trial.goal and trial.path and state.stamp - trial.path.stamp < SHELF_LIFE:
            variance = float(np.trace(trial.goal.covariance))
            wanted = 1 / (1 + variance / self.half_trust**2) if variance >= 0 else 0.0
        dt, self._stamp = max(state.stamp - self._stamp, 0), state.stamp
        self._confidence += dt / (dt + self.join_time) * (wanted - self._confidence)
        return self._confidence
