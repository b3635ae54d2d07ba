"""The path that every solver starts from, and the horizon that fits it."""

import math

import numpy as np

from comanip.planning.expressions.guess_kernels import TRIAL_DURATIONS
from comanip.planning.expressions.layout import ROW_LAYOUT, by_name, shared_layout
from comanip.planning.expressions.problem_kernels import INSTANT
from comanip.planning.kernels import Kernels
from comanip.planning.plan import Plan
from comanip.planning.problem import Problem
from comanip.planning.sweep import Sweep

_PEAK_OVER_MEAN = 2.1  # of the guessed path's speed
_EASY = 2  # iterations; to find such a plan anew is quicker than to lay it on new steps
_FOREVER = 1e4  # s


class FirstGuess:
    """A straight hand path, of the duration that suits the motor model best."""

    def __init__(self, kernels: Kernels, problem: Problem) -> None:
        self._problem, knots = problem, problem.knots
        self._point_mass = np.zeros_like(problem.shared)
        self._trial = by_name(self._point_mass, shared_layout(knots.shape[1]))
        self._losses = np.zeros(len(TRIAL_DURATIONS))
        rows = np.zeros((len(TRIAL_DURATIONS), ROW_LAYOUT.itemsize // 8))
        by_name(rows, ROW_LAYOUT).t.fill(problem.settings.horizon or _FOREVER)
        inputs = [np.array(TRIAL_DURATIONS), rows, self._point_mass]
        self._pace = Sweep(kernels["pace"], inputs, [self._losses])
        self._duration = np.zeros(len(problem.rows))
        self._base = base = np.zeros((len(knots), 3 + knots.shape[1]))
        bases = [base[:-2], base[1:-1], base[2:]]
        inputs = [knots[:-2], knots[1:-1], *bases, self._duration, problem.rows, problem.shared]
        self._counts = np.arange(len(knots)) - float(problem.start_index)
        self._follow = Sweep(kernels["follow"], inputs, [knots[2:]])

    def choose_times(self) -> tuple[float, float]:
        """The motion's duration, and a horizon that leaves time to settle (s)."""
        problem, settings = self._problem, self._problem.settings
        self._point_mass[...] = problem.shared
        if problem.motor.space == "joint":
            self._stand_in_a_point_mass()
        self._pace.run()
        place = _locate_minimum(self._losses.tolist())
        best = TRIAL_DURATIONS[0] * (TRIAL_DURATIONS[1] / TRIAL_DURATIONS[0]) ** place
        shortest = _PEAK_OVER_MEAN * problem.given.goal.item(0) / settings.max_speed
        duration = max(best, shortest)
        if settings.horizon:
            return min(duration, settings.horizon), settings.horizon
        return duration, 0.25 + 1.1 * duration

    def write(self, duration: float, warm: Plan | None = None, elapsed: float = 0.0) -> None:
        """Write the problem's knots, building on a plan that began `elapsed` seconds ago."""
        self._duration.fill(duration)
        if warm is None or warm.iterations <= _EASY or not self._resume(warm, elapsed):
            self._base.fill(0.0)
            self._problem.given.earlier_travel.fill(0.0)
            self._problem.given.earlier_velocity.fill(0.0)
        self._follow.run()

    def _resume(self, warm: Plan, elapsed: float) -> bool:
        """Lay the rest of the plan on the new steps, unless it was made for another reach."""
        problem, given = self._problem, self._problem.given
        if math.dist(warm.position[-1].tolist(), problem.goal.tolist()) > 0.5 * given.goal.item(0):
            return False
        times = elapsed + given.after * self._counts
        times[0] = elapsed + INSTANT * self._counts.item(0)
        path = warm.interpolate(times)
        np.subtract(path, path[0], out=self._base)
        given.earlier_travel[...] = warm.position[-1] - path[0, :3]
        given.earlier_velocity[...] = self._base[1, :3] / (times[1] - times[0])
        return True

    def _stand_in_a_point_mass(self) -> None:
        """Give the trials the effort and damping that the joints have along the reach."""
        problem, arm = self._problem, self._problem.arm
        motion = np.linalg.pinv(arm.jacobian(problem.q)[:3], 0.05) @ problem.given.axes[0]
        torque = max(math.hypot(*arm.mass_matrix(problem.q) @ motion), 1e-6)
        self._trial.effort_weight *= torque**2
        self._trial.damping *= math.hypot(*motion) / torque


def _locate_minimum(values: list[float]) -> float:
    """A fractional index. The parabola through three values makes it continuous in them."""
    best = min(max(values.index(min(values)), 1), len(values) - 2)
    left, middle, right = values[best - 1 : best + 2]
    return best + (left - right) / max(2 * (left - 2 * middle + right), abs(left - right), 1e-12)
