"""One step and its exact derivatives, for a general solver.

A step's variables are three knots, the covariance, and the next covariance. Its constraint ties
the last two together.
"""

import casadi as ca

from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions.layout import Given
from comanip.planning.expressions.step import Form, exact_step


def _stage(arm: SymbolicArm, form: Form) -> tuple[Given, ca.SX, ca.SX, ca.SX]:
    qs, step = exact_step(arm, form)
    following = ca.SX.sym("following", step.covariance.numel())
    variables = ca.vertcat(*qs, step.covariance, following)
    return step.given, variables, step.objective + step.penalty, following - step.next_covariance


def values_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """The cost and the constraint."""
    given, variables, cost, constraint = _stage(arm, form)
    return given.function("values", [variables], [cost, constraint])


def slopes_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """The cost's gradient."""
    given, variables, cost, _ = _stage(arm, form)
    return given.function("slopes", [variables], [ca.densify(ca.gradient(cost, variables))])


def jacobian_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """The constraint's Jacobian."""
    given, variables, _, constraint = _stage(arm, form)
    return given.function("jacobian", [variables], [ca.jacobian(constraint, variables)])


def hessian_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """The upper half of the Lagrangian's Hessian."""
    given, variables, cost, constraint = _stage(arm, form)
    weight, multipliers = ca.SX.sym("weight"), ca.SX.sym("multipliers", constraint.numel())
    hessian, _ = ca.hessian(weight * cost + ca.dot(multipliers, constraint), variables)
    return given.function("hessian", [variables, weight, multipliers], [ca.triu(hessian)])
