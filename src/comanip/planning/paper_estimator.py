"""The paper's goal estimator: the goal is an unknown of a plan that passes the measured state."""

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array
from comanip.errors import InputError, PlanningError
from comanip.model.arm import Arm
from comanip.planning.deadline import Deadline
from comanip.planning.expressions.step import Form
from comanip.planning.first_guess import FirstGuess
from comanip.planning.ilqr import Ilqr
from comanip.planning.kernels import Kernels, load_kernels, solver_recipes
from comanip.planning.problem import Problem
from comanip.settings.planner import PAPER_STEP, MotorModel, PlannerSettings

MIN_ELAPSED, MAX_ELAPSED = 0.02, 60.0  # s


class PaperEstimator:
    """Asks which goal near a guess is cheapest to reach from here. It serves one thread."""

    def __init__(self, arm: Arm, motor: MotorModel, settings: PlannerSettings) -> None:
        # The reach is the person's, so the robot's speed limit does not apply to it.
        settings = settings.model_copy(update={"max_speed": 100.0, "tolerance": 1e-6})
        form = Form(motor.space, free_goal=True)
        kernels = load_kernels(
            arm, motor.space, settings.steps, solver_recipes([form], settings.steps)
        )
        self._problem = Problem(kernels, arm, motor, settings)
        self._guess = FirstGuess(kernels, self._problem)
        self._solver = _FreeGoalIlqr(kernels, self._problem, form)

    def estimate(
        self,
        q0: ArrayLike,
        q: ArrayLike,
        dq: ArrayLike,
        elapsed: float,
        guess: ArrayLike,
        width: ArrayLike,
        deadline: float | None = None,
    ) -> tuple[Array, Array]:
        """The goal (m) of a reach from rest at `q0` that is at `q`, `dq` after `elapsed` seconds.

        The paper gives no uncertainty. The covariance (m²) is that of its prior, the target's own,
        widened by how far the goal has left the guess.
        """
        if not MIN_ELAPSED <= elapsed <= MAX_ELAPSED:
            raise InputError(
                f"The paper's estimator needs {MIN_ELAPSED} to {MAX_ELAPSED:g} s of motion, "
                f"not {elapsed:g} s."
            )
        clock, problem = Deadline(deadline), self._problem
        self._write(q0, q, dq, elapsed, guess, width)
        self._solver.solve(clock)
        shift = problem.given.axes.T @ self._solver.shift
        if not np.isfinite(shift).all():
            raise PlanningError("The paper's estimator broke down. Check the states and the guess.")
        return problem.goal + shift, np.diag(problem.radii**2) + np.outer(shift, shift)

    def _write(
        self,
        q0: ArrayLike,
        q: ArrayLike,
        dq: ArrayLike,
        elapsed: float,
        guess: ArrayLike,
        width: ArrayLike,
    ) -> None:
        """The first guess is a cubic to the measured state, then the usual one from there."""
        problem, steps = self._problem, self._problem.settings.steps
        problem.set_reach(q, dq, guess, width)
        q, dq = problem.q.copy(), problem.dq.copy()
        duration, remaining = self._guess.choose_times()
        whole = problem.settings.horizon or elapsed + remaining
        seen = min(max(round(steps * elapsed / whole), 2), steps - 10)
        h = elapsed / seen
        problem.set_horizon(steps * h)
        self._guess.write(min(duration, (steps - seen) * h))
        first = problem.start_index
        onward = problem.knots[first:-seen].copy()

        problem.set_reach(q0, np.zeros_like(dq), guess, width)
        given = problem.given
        given.observed_t[...], given.observed_q[...], given.observed_dq[...] = elapsed, q, dq
        problem.set_horizon(steps * h)
        s = (np.arange(2, first + seen)[:, None] - first) / seen
        travel = (q - problem.q) * s**2 * (3 - 2 * s) + dq * elapsed * s**2 * (s - 1)
        problem.knots[2:] = np.concatenate([problem.q + travel, onward])


class _FreeGoalIlqr(Ilqr):
    """Moves the goal with the knots, against the cost (g − ḡ)ᵀ W⁻¹ (g − ḡ). `shift` is g − ḡ."""

    def __init__(self, kernels: Kernels, problem: Problem, form: Form) -> None:
        super().__init__(kernels, problem, form)
        self.shift, self._tried, self._direction, self._guess = np.zeros((4, 3))
        self._prior = np.eye(3)

    def evaluate(self) -> float:
        given = self._problem.given
        self.shift, self._direction = np.zeros((2, 3))
        self._guess = given.goal.copy()
        # The paper adds the prior to a sum over its steps, where we integrate over time.
        self._prior = PAPER_STEP / given.scale * np.linalg.inv(given.target)
        return super().evaluate()

    def _find_law(self, damping: float) -> float:
        expected = super()._find_law(damping)
        value = np.zeros((4, 4))  # over the goal's move, and 1
        value[np.triu_indices(4)] = self._values[-1, -10:]
        curvature = value[:3, :3] + np.triu(value[:3, :3], 1).T + 2 * self._prior
        slope = value[:3, 3] + 2 * self._prior @ self.shift
        self._direction[:] = -np.linalg.solve(curvature, slope)
        return expected - float(slope @ self._direction) / 2

    def _roll(self, stride: float) -> float:
        problem, self._tried = self._problem, self.shift + stride * self._direction
        problem.given.goal[...] = self._guess + self._tried
        self._stride[:, :3], self._stride[:, 3] = stride * self._direction, stride
        self._rollout.run()
        return self._spent.item(-1) + float(self._tried @ self._prior @ self._tried)

    def _accept(self) -> None:
        super()._accept()
        self.shift = self._tried
