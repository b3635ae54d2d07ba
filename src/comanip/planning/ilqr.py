"""The fast solver: iterative LQR on the mean, with the covariance handled by its adjoint."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.planning.deadline import Deadline
from comanip.planning.expressions.step import Form
from comanip.planning.kernels import Kernels
from comanip.planning.problem import Problem
from comanip.planning.sweep import Sweep

MAX_ITERATIONS = 150
# Per rad² and second. A spare joint is almost free, and without damping it would swing far.
FIRST_DAMPING, LEAST_DAMPING = 0.03, 1e-4
SHORT_STRIDES = (0.4, 0.12, 0.03, 0.005, 0.0)
# The Hessian leaves out negative curvature, so a plain step falls short by about this much.
LONG_STRIDE = 1.25
# What is left to gain after a step, over what the step gained: in a quick solve, and in a slow one.
QUICK_REMAINDER, SLOW_REMAINDER = 0.05, 5.0
SLOW_TAIL = 1.5  # A step that gains so many times what was expected leaves twice as much.


class Ilqr:
    """Improves the problem's knots in place. Every array is allocated once."""

    def __init__(self, kernels: Kernels, problem: Problem, form: Form) -> None:
        rollout, backward = kernels[f"rollout{form.suffix}"], kernels[f"backward{form.suffix}"]
        self._problem, rows, knots, count = problem, problem.rows, problem.knots, len(problem.rows)
        self._tolerance = problem.settings.tolerance

        def allocate(size: int, extra_rows: int = 0) -> Array:
            return np.zeros((count + extra_rows, size // count))

        stored, covariances, shared = problem.stored, problem.covariances, problem.shared
        self._moved, moves = stored[:, : knots.shape[1]], np.zeros_like(knots)
        self._spent = spent = np.zeros(count + 1)
        self._gains, self._stride = allocate(rollout.nnz_in(7)), allocate(rollout.nnz_in(8))
        self._locate = Sweep(kernels["locate"], [knots[:2], rows[:2], shared], [stored[:2]])
        recursion = [stored[:-2], stored[1:-1], moves[:-2], moves[1:-1], covariances[:-1]]
        self._rollout = Sweep(
            rollout,
            [*recursion, spent[:-1], knots[2:], self._gains, self._stride, rows, shared],
            [stored[2:], moves[2:], covariances[1:], spent[1:]],
        )

        # A sweep only runs forwards, so the backward one works on reversed copies.
        self._values = values = allocate(backward.nnz_in(0), 1)
        adjoints, self._damping = np.zeros_like(covariances), np.zeros(count)
        self._reversals = [(np.zeros_like(x), x[::-1]) for x in (stored, covariances[:-1], rows)]
        (stored, _), (covariances, _), (rows, _) = self._reversals
        gains = np.zeros_like(self._gains)
        self._gains_in_order = gains[::-1]
        recursion = [values[:-1], adjoints[:-1], stored[2:], stored[1:-1], stored[:-2]]
        self._backward = Sweep(
            backward,
            [*recursion, covariances, self._damping, rows, shared],
            [values[1:], adjoints[1:], gains],
        )
        self.iterations = 0

    def evaluate(self) -> float:
        """The cost of the problem's knots as they are."""
        self._locate.run()
        if not math.isfinite(self._spent.item(-1)):  # Even no stride would pass that law on.
            self._gains.fill(0.0)
        return self._roll(0.0)

    def solve(self, deadline: Deadline) -> None:
        """Go downhill until what is left to gain is under the tolerance."""
        cost, damping, first_stride, is_quick = self.evaluate(), FIRST_DAMPING, LONG_STRIDE, True
        for iteration in range(MAX_ITERATIONS):
            deadline.check()
            self.iterations, expected = iteration + 1, self._find_law(damping)
            for stride in (first_stride, *SHORT_STRIDES):
                gained = cost - self._roll(stride)
                if gained > 0:
                    break
            self._accept()
            cost -= gained
            is_quick &= iteration < 3 and 0.7 * expected < gained < 1.8 * expected
            left = expected * (QUICK_REMAINDER if is_quick else SLOW_REMAINDER)
            left *= 1 + (gained > SLOW_TAIL * expected)
            if not left > self._tolerance * max(abs(cost), 1e-3):
                break
            first_stride = LONG_STRIDE if gained > expected else 1.0
            if gained < 0.3 * expected:
                damping *= 5
            elif gained > 0.7 * expected:
                damping = max(damping / 3, LEAST_DAMPING)

    def _find_law(self, damping: float) -> float:
        """Sweep backwards, and return what a full stride is expected to gain."""
        for copy, reversed_view in self._reversals:
            copy[...] = reversed_view
        self._damping.fill(damping)
        self._backward.run()
        self._gains[...] = self._gains_in_order
        return -self._values.item(-1) / 2

    def _roll(self, stride: float) -> float:
        self._stride.fill(stride)
        self._rollout.run()
        return self._spent.item(-1)

    def _accept(self) -> None:
        self._problem.knots[...] = self._moved
