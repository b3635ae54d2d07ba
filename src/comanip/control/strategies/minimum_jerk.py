"""A baseline that expects a minimum-jerk reach."""

import math
from dataclasses import dataclass
from typing import ClassVar

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.estimation.recent_states import RecentStates
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.lead import find_lag, lead_by
from comanip.control.trial import TrialContext
from comanip.inference.goal.baselines import fit_minimum_jerk
from comanip.inference.profile import Profile
from comanip.messages import State
from comanip.model.arm import Arm
from comanip.model.minimum_jerk import (
    minimum_jerk_acceleration,
    minimum_jerk_progress,
    minimum_jerk_speed,
)

SAMPLES = 16  # of the path, per fit


@dataclass(frozen=True, slots=True)
class Curve:
    """The minimum-jerk move by `travel` from `origin`, begun at `stamp`."""

    stamp: float
    duration: float
    origin: Array
    travel: Array

    def sample(self, stamp: float) -> tuple[Array, Array, Array]:
        """Position, velocity and acceleration."""
        s = min((stamp - self.stamp) / self.duration, 1.0)
        return (
            self.origin + minimum_jerk_progress(s) * self.travel,
            minimum_jerk_speed(s) / self.duration * self.travel,
            minimum_jerk_acceleration(s) / self.duration**2 * self.travel,
        )


class MinimumJerk(Strategy):
    """Refits the curve to the recent path at `task.replan_rate`, and leads along it."""

    memory: ClassVar[float] = 0.4  # s of the path that a fit sees
    head_start: ClassVar[float] = 0.08  # s by which the curve begins before the onset
    inertia_share: ClassVar[float] = 0.5
    drag_share: ClassVar[float] = 0.85
    stiffness_share: ClassVar[float] = 0.15

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._load = HandDynamics(arm, config)
        self._recent = RecentStates(math.ceil(self.memory * config.task.rate) + 1)
        self._lag = find_lag(config)
        self._fitted = -math.inf
        self._curve: Curve | None = None

    def assist(self, trial: TrialContext, state: State) -> Spring | None:
        self._recent.add(state)
        if not trial.has_set_off(state.position):
            return None
        if state.stamp - self._fitted > 0.99 / self.config.task.replan_rate:
            self._fitted, self._curve = state.stamp, self._fit(trial, state)
        if self._curve is None:
            return None
        self._load.update(state)
        position, velocity, acceleration = self._curve.sample(state.stamp)
        stiffness = self.stiffness_share * self.stiffness
        force = (
            stiffness * (position - state.position)
            + self.inertia_share * self._load.compute_push(acceleration)
            + self.drag_share * self._load.compute_drag(velocity)
        )
        return lead_by(force, state, float(stiffness.max()), self.stiffness, self._lag)

    def _fit(self, trial: TrialContext, state: State) -> Curve | None:
        stamps, positions = self._recent.get_path(state.stamp - self.memory)
        if len(stamps) < 4:
            return None
        stride = -math.ceil(len(stamps) / SAMPLES)
        began = trial.stamp - self.head_start
        return Curve(began, *fit_minimum_jerk(stamps[::stride], positions[::stride], began))
