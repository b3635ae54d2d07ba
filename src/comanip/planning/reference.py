"""The same problem on IPOPT, in the fastest form that we have found for it.

The variables are the knots and the covariances. The Hessian is exact, and every function is
compiled, so most of the time is IPOPT's own.
"""

from typing import Any

import casadi as ca
import numpy as np

from comanip.errors import PlanningError
from comanip.planning.deadline import Deadline
from comanip.planning.expressions import reference_kernels
from comanip.planning.expressions.step import Form
from comanip.planning.ilqr import Ilqr
from comanip.planning.kernels import load_kernels
from comanip.planning.problem import Problem
from comanip.planning.sweep import Sweep

# The quickest of those tried that still converge. A looser tolerance stops short of the optimum.
IPOPT_OPTIONS: dict[str, Any] = {
    "tol": 1e-3,
    "first_hessian_perturbation": 1.0,
    "mumps_scaling": 0,
    "mumps_permuting_scaling": 0,
    "min_refinement_steps": 0,
    "fast_step_computation": "yes",
    "max_iter": 100,
    "max_cpu_time": 5.0,
    "print_level": 0,
    "sb": "yes",
}
# IPOPT can lose its way among negative covariances. It then starts again from its knots' own.
MAX_STARTS = 8


class Reference:
    """Improves the problem's knots in place. `evaluator` fills in the covariances."""

    def __init__(self, problem: Problem, form: Form, evaluator: Ilqr) -> None:
        self._problem, self._form, self._evaluator = problem, form, evaluator
        self._numbers = np.zeros(problem.rows.size + problem.shared.size)
        self._variables = np.zeros(problem.knots.size + problem.covariances.size)
        self._solution, self._lower, self._upper = np.zeros((3, len(self._variables)))
        self._lower[:], self._upper[:] = -np.inf, np.inf
        # The first two knots and the first covariance.
        start = np.arange(problem.knots[:2].size)
        self._fixed = np.r_[start, problem.knots.size + np.arange(problem.covariances[0].size)]
        self._ipopt: Sweep | None = None
        self.iterations = 0

    def prepare(self) -> Sweep:
        """Compile and build the solver, unless that is done."""
        if self._ipopt is None:
            equal = np.zeros(self._problem.covariances[1:].size)
            inputs = [self._variables, self._numbers, self._lower, self._upper, equal, equal]
            self._ipopt = Sweep(self._build(), inputs, [self._solution])
        return self._ipopt

    def solve(self, deadline: Deadline) -> None:
        """Run IPOPT until it converges. The deadline is not checked while it runs."""
        problem, ipopt = self._problem, self.prepare()
        self.iterations = 0
        np.concatenate([problem.rows, problem.shared], axis=None, out=self._numbers)
        self._evaluator.evaluate()
        for _ in range(MAX_STARTS):
            deadline.check()
            self._variables[:] = np.concatenate([problem.knots, problem.covariances], axis=None)
            self._lower[self._fixed] = self._upper[self._fixed] = self._variables[self._fixed]
            ipopt.run()
            statistics = ipopt.get_statistics()
            self.iterations += statistics["iter_count"]
            problem.knots.flat[:] = self._solution[: problem.knots.size]
            self._evaluator.evaluate()
            if statistics["success"]:
                break
        if not statistics["success"]:
            raise PlanningError(
                f"IPOPT stopped with {statistics['return_status']}. Try the fast solver, "
                "which also says if the goal is out of reach."
            )

    def _build(self) -> ca.Function:
        problem, form, count = self._problem, self._form, len(self._problem.rows)
        names = ("hessian", "jacobian", "slopes", "values")
        recipes = {
            name + form.suffix: (getattr(reference_kernels, f"{name}_kernel"), form, count)
            for name in names
        }
        kernels = load_kernels(problem.arm, form.space, count - 1, recipes)
        hessian, jacobian, slopes, values = (kernels[name + form.suffix] for name in names)

        size, ties = len(self._variables), problem.covariances[1:].size
        knots, covariances = np.split(np.arange(size), [problem.knots.size])
        knots, covariances = knots.reshape(count + 2, -1), covariances.reshape(count + 1, -1)
        # Row k lists the variables of step k, and its constraints.
        places = np.hstack([knots[:-2], knots[1:-1], knots[2:], covariances[:-1], covariances[1:]])
        tie_places = np.arange(ties).reshape(count, -1)

        x, numbers = ca.MX.sym("x", size), ca.MX.sym("numbers", len(self._numbers))
        weight, multipliers = ca.MX.sym("weight"), ca.MX.sym("multipliers", ties)
        rows, shared = ca.vertsplit(numbers, [0, problem.rows.size, len(self._numbers)])
        given = rows.reshape((-1, count)), shared
        steps = x[places.ravel().tolist()].reshape((-1, count))
        costs, constraints = values(steps, *given)
        f, g = ca.sum2(costs), ca.vec(constraints)
        gradient = _assemble(slopes(steps, *given), places, np.zeros((count, 1), int), (size, 1))
        g_slopes = _assemble(jacobian(steps, *given), tie_places, places, (ties, size))
        blocks = hessian(steps, weight, multipliers.reshape((-1, count)), *given)
        curvature = _assemble(blocks, places, places, (size, size))
        options: dict[str, Any] = {
            "grad_f": ca.Function("grad_f", [x, numbers], [f, ca.densify(gradient)]),
            "jac_g": ca.Function("jac_g", [x, numbers], [g, g_slopes]),
            "hess_lag": ca.Function("hess_lag", [x, numbers, weight, multipliers], [curvature]),
            "no_nlp_grad": True,
            "calc_lam_p": False,
            "print_time": False,
            "show_eval_warnings": False,
            "ipopt": IPOPT_OPTIONS,
        }
        return ca.nlpsol("reference", "ipopt", {"x": x, "p": numbers, "f": f, "g": g}, options)


def _assemble(
    blocks: ca.MX, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> ca.MX:
    """Sum side-by-side blocks into one matrix, block k into `rows[k]` and `columns[k]`."""
    row, column = map(np.array, blocks.sparsity().get_triplet())
    block, column = np.divmod(column, columns.shape[1])
    targets = rows[block, row].tolist(), columns[block, column].tolist()
    pattern, slots = ca.Sparsity.triplet(*shape, *targets, True)
    adder = ca.Sparsity.triplet(pattern.nnz(), len(slots), slots, list(range(len(slots))))
    return ca.MX(pattern, ca.DM(adder, 1.0) @ ca.vec(blocks.nz[:]))
