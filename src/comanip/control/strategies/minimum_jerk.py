"""A baseline that expects a minimum-jerk reach."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.messages import State
from comanip.control.recent_states import RecentStates
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.control.strategies.lead import ArmLoad, lead_by
from comanip.control.trial import Trial
from comanip.inference.profile import Profile
from comanip.model.arm import Arm

DURATIONS = np.geomspace(0.25, 6.0, 48)  # s, that the fit chooses from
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
            self.origin + _progress(s) * self.travel,
            30 * (s * (1 - s)) ** 2 / self.duration * self.travel,
            60 * s * (1 - s) * (1 - 2 * s) / self.duration**2 * self.travel,
        )


class MinimumJerk(Strategy):
    """Refits the curve to the recent path at `task.replan_rate`, and leads along it."""

    memory: ClassVar[float] = 0.4  # s of the path that a fit sees
    head_start: ClassVar[float] = 0.12  # s by which the curve begins before the onset
    preview: ClassVar[float] = 0.03  # s ahead of now at which the curve is read
    inertia_share: ClassVar[float] = 0.6
    drag_share: ClassVar[float] = 0.5
    stiffness_share: ClassVar[float] = 0.5

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        super().__init__(arm, config, profile)
        self._load = ArmLoad(arm, config)
        self._recent = RecentStates(math.ceil(self.memory * config.task.rate) + 1)
        self._fitted = -math.inf
        self._curve: Curve | None = None

    def assist(self, trial: Trial, state: State) -> Spring | None:
        self._recent.add(state)
        if not trial.has_set_off(state.position):
            return None
        if state.stamp - self._fitted > 0.99 / self.config.task.replan_rate:
            self._fitted, self._curve = state.stamp, self._fit(trial, state)
        if self._curve is None:
            return None
        self._load.update(state)
        position, velocity, _ = self._curve.sample(state.stamp)
        _, _, acceleration = self._curve.sample(state.stamp + self.preview)
        stiffness = self.stiffness_share * self.stiffness
        force = (
            stiffness * (position - state.position)
            + self.inertia_share * self._load.compute_push(acceleration)
            + self.drag_share * self._load.compute_drag(velocity)
        )
        return lead_by(force, state, stiffness, self.stiffness)

    def _fit(self, trial: Trial, state: State) -> Curve | None:
        """For each duration the origin and the travel are linear least squares."""
        stamps, positions = self._recent.get_path(state.stamp - self.memory)
        if len(stamps) < 4:
            return None
        stride = -math.ceil(len(stamps) / SAMPLES)
        stamps, positions = stamps[::stride], positions[::stride]
        began = trial.stamp - self.head_start
        progress = _progress(np.minimum((stamps - began) / DURATIONS[:, None], 1.0))
        centred = progress - progress.mean(axis=1, keepdims=True)
        overlaps, sizes = centred @ positions, (centred**2).sum(axis=1) + 1e-18
        best = int(((overlaps**2).sum(axis=1) / sizes).argmax())
        travel = overlaps[best] / sizes[best]
        origin = positions.mean(axis=0) - progress[best].mean() * travel
        return Curve(began, DURATIONS[best], origin, travel)


def _progress(s: Array | float) -> Array | float:
    return s**3 * (10 - 15 * s + 6 * s**2)
