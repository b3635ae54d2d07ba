"""The strategy that keeps estimating and planning."""

import math
from typing import ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.easing import Easing
from comanip.control.strategies.joining import JoinedPlans
from comanip.control.strategies.lead import lead_by, split_along
from comanip.control.trial import TrialContext
from comanip.inference.profile import Profile
from comanip.messages import Path, State
from comanip.model.arm import Arm

SHELF_LIFE = 0.25  # s after which a plan that nothing has replaced is no longer followed
GETTING_GOING = 0.25  # s
STALL_SPEED, STALL_TIME = 0.02, 1.0  # m/s, s; a hand that is held this still is not to be led
RETREAT_SPEED = 0.05  # m/s; nor is one that goes back the way it came


class Adaptive(Strategy):
    """Pulls along the latest plan as far as its goal is certain, and eases the arm's own load.

    In a hand-over it leads along the latest plan with all its stiffness.
    """

    plans = True
    replans = True

    # Of the force that the motion seen takes: to launch, to brake and to steer.
    easing_shares: ClassVar[tuple[float, float, float]] = (0.85, 0.8, 0.6)
    # Of the force that the plan takes: along the hand's heading, and across it.
    plan_shares: ClassVar[tuple[float, float]] = (0.25, 0.55)
    half_trust: ClassVar[float] = 0.05  # m of spread in the goal at which confidence is a half
    half_speed: ClassVar[float] = 0.3  # m/s at which the plan pulls half as hard
    most_hurry: ClassVar[float] = 3.0  # N with which the plan may speed the hand up
    join_time: ClassVar[float] = 0.08  # s

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._load = HandDynamics(arm, config)
        self._easing = Easing(self._load, *self.easing_shares)
        self._plans = JoinedPlans(self.join_time)
        self._first_path: Path | None = None
        self._confidence = 0.0
        self._stamp = math.inf
        self._moved = -math.inf

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        self._load.update(state)
        if self.config.task.name == "handover":
            return self._lead(trial, state)
        confidence = self._update_confidence(trial, state)
        force = self._easing.compute_force(state)
        if trial.path is not None:
            force += self._pull_along(trial.path, state, confidence)
        return lead_by(force, state, confidence * self.stiffness, self.stiffness)

    def is_finished(self, trial: TrialContext, state: State) -> bool:
        if self._first_path is None or trial.path is None:
            return False  # only a robot that leads has to decide when to give up
        if math.hypot(*state.velocity) > STALL_SPEED:
            self._moved = state.stamp
        stalled = state.stamp - max(self._moved, trial.stamp) > STALL_TIME
        route = self._first_path.position[-1] - trial.origin
        pulled_back = state.velocity @ route < -RETREAT_SPEED * math.hypot(*route)
        return bool(stalled or pulled_back) or state.stamp - trial.path.stamp > SHELF_LIFE

    def _pull_along(self, path: Path, state: State, confidence: float) -> Array:
        position, _, acceleration = self._plans.sample(path, state.stamp)
        pull = self.stiffness * (position - state.position) + self._load.compute_push(acceleration)
        along, heading, across = split_along(confidence * pull, state.velocity)
        # The person sets the pace: one who is careful, or stops half-way, means it.
        along = min(self.plan_shares[0] * along, self.most_hurry)
        speed = math.hypot(*state.velocity)
        return speed / (speed + self.half_speed) * (along * heading + self.plan_shares[1] * across)

    def _lead(self, trial: TrialContext, state: State) -> Spring | None:
        if trial.path is None:
            return None
        # A plan from rest starts gently. Begun afresh at every estimate, it would never get going.
        self._first_path = first = self._first_path or trial.path
        path = first if state.stamp - first.stamp < GETTING_GOING else trial.path
        position, velocity, acceleration = self._plans.sample(path, state.stamp)
        force = self._load.compute_push(acceleration) + self._load.compute_drag(velocity)
        return Spring(position + force / self.stiffness, self.stiffness)

    def _update_confidence(self, trial: TrialContext, state: State) -> float:
        """From 0 to 1. It moves as gradually as the plans join."""
        wanted = 0.0
        if trial.goal and trial.path and state.stamp - trial.path.stamp < SHELF_LIFE:
            variance = float(np.trace(trial.goal.covariance))
            wanted = 1 / (1 + variance / self.half_trust**2) if variance >= 0 else 0.0
        dt, self._stamp = max(state.stamp - self._stamp, 0), state.stamp
        self._confidence += dt / (dt + self.join_time) * (wanted - self._confidence)
        return self._confidence
