"""The CasADi functions that the fast solver runs once per step, and that are compiled to C.

Each knot is stored with the hand's pose and Jacobian there, so the kinematics run once per knot
although three steps depend on it. A function's last inputs are the problem's numbers.
"""

from dataclasses import replace
from typing import NamedTuple

import casadi as ca

from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions.layout import Given
from comanip.planning.expressions.step import Form, Knot, Step
from comanip.planning.expressions.uncertainty import solve_positive


class Summary(NamedTuple):
    """What a plan is judged by. The last four are depths into the margins: 1 is the limit."""

    objective: float
    miss: float  # m, at the end
    miss_in_radii: float
    final_speed: float  # rad/s
    tilt: float  # the sine of the hand's largest turn
    range: float
    speed: float
    hand_speed: float
    torque: float


def locate_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """Joint positions to a stored knot."""
    given, q = Given(arm.size), ca.SX.sym("q", arm.size)
    return given.function("locate", [q], [_store(q, arm, given)])


def rollout_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """Move the next knot by the control law; give the next covariance and the cost so far."""
    n, given = arm.size, Given(arm.size)
    stored = _stored_symbols(arm, 2)
    moves, old = [ca.SX.sym(f"move{i}", n) for i in range(2)], ca.SX.sym("old", n)
    gains, stride = ca.SX.sym("gains", _gain_pattern(n, form)), ca.SX.sym("stride", _extras(form))
    # The terms that need not wait for one another come first, which a processor runs in parallel.
    move = -(gains[n:, :].T @ ca.vertcat(moves[1], moves[0], stride))
    for i in reversed(range(1, n)):
        move[:i] -= gains[i, :i].T * move[i]
    q = old + move
    following = _store(q, arm, given)
    step = Step(arm, form, given, [_recall(x, n) for x in (*stored, following)], given.goal)
    spent = ca.SX.sym("spent")
    inputs = [*stored, *moves, step.covariance, spent, old, gains, stride]
    outputs = [following, move, step.next_covariance, spent + step.objective + step.penalty]
    return given.function("rollout", inputs, outputs)


def backward_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """One Riccati step on the mean. The covariance enters through its adjoint.

    The cost to go is ½ zᵀ V z + adjointᵀ δΣ, where z holds the moves of two knots, of a free goal,
    and 1. Eliminating the latest knot from the step's quadratic leaves the V of one step earlier,
    and the eliminated columns are the control law.
    """
    n, given, extras = arm.size, Given(arm.size), _extras(form)
    stored, damping = _stored_symbols(arm, 3), ca.SX.sym("damping")
    moves = ca.SX.sym("moves", 3 * n + extras - 1)  # the latest knot first
    knots = [_recall(x, n, moves[(2 - i) * n : (3 - i) * n]) for i, x in enumerate(stored)]
    step = Step(arm, form, given, knots, given.goal + (moves[3 * n :] if form.free_goal else 0))
    later = ca.SX.sym("value", ca.Sparsity.lower(2 * n + extras))
    adjoint = ca.SX.sym("adjoint", step.covariance.numel())

    total = step.objective + step.penalty + ca.dot(adjoint, step.next_covariance)
    gradient, earlier_adjoint = ca.vertsplit(
        ca.gradient(total, ca.vertcat(moves, step.covariance)),
        [0, moves.numel(), moves.numel() + adjoint.numel()],
    )
    hessian = _gauss_newton_hessian(step, adjoint, moves)
    hessian[:n, :n] += damping * given.after * ca.SX.eye(n)
    quadratic = ca.tril(ca.blockcat([[hessian, gradient], [gradient.T, 0]]))
    quadratic, earlier_adjoint = ca.substitute(
        [quadratic, earlier_adjoint], [moves], [ca.SX.zeros(moves.shape)]
    )
    known = [*range(2 * n), *range(3 * n, 3 * n + extras)]
    quadratic[known, known] += later

    gains = ca.SX(_gain_pattern(n, form))
    for i in range(n):
        column = quadratic[1:, 0]
        gain = column * (1 / quadratic[0, 0])
        gains[i + 1 :, i] = ca.densify(gain)
        quadratic = quadratic[1:, 1:] - ca.tril(gain @ column.T)
    inputs = [later, adjoint, *stored, step.covariance, damping]
    outputs = [ca.project(quadratic, later.sparsity()), ca.densify(earlier_adjoint), gains]
    return given.function("backward", inputs, outputs)


def report_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """A row of the plan, and the summary of the plan up to it."""
    given, stored = Given(arm.size), _stored_symbols(arm, 3)
    form = replace(form, torque_limited=True)
    step = Step(arm, form, given, [_recall(x, arm.size) for x in stored], given.goal)
    hand = given.axes.T @ ca.horzcat(step.knot.position, step.velocity, step.acceleration)
    hand[:, 0] += given.origin
    row = ca.vertcat(given.t, ca.vec(hand), step.knot.q, step.dq, step.torque)
    so_far = ca.SX.sym("summary", len(Summary._fields))
    before = dict(zip(Summary._fields, ca.vertsplit(so_far), strict=True))
    summary: dict[str, ca.SX] = {
        "objective": before["objective"] + given.scale * step.objective,
        "miss": ca.norm_2(step.miss),
        "miss_in_radii": ca.sqrt(ca.dot(step.miss, solve_positive(given.target, step.miss))),
        "final_speed": ca.norm_2(step.dq),
        "tilt": ca.fmax(before["tilt"], ca.norm_2(step.knot.tilt)),
    }
    for name, limit in step.limits.items():
        summary[name] = ca.fmax(before[name], ca.mmax(limit.depth()))
    outputs = [step.next_covariance, ca.vertcat(*(summary[x] for x in Summary._fields)), row]
    return given.function("report", [*stored, step.covariance, so_far], outputs)


def _store(q: ca.SX, arm: SymbolicArm, given: Given) -> ca.SX:
    symbol = ca.SX.sym("q", arm.size)
    knot = Knot.at(symbol, arm, given)
    pose = ca.vertcat(knot.position, knot.tilt)
    stored = ca.vertcat(symbol, pose, ca.vec(ca.jacobian(pose, symbol)))
    return ca.substitute(ca.densify(stored), symbol, q)


def _stored_symbols(arm: SymbolicArm, count: int) -> list[ca.SX]:
    size = _store(ca.SX.sym("q", arm.size), arm, Given(arm.size)).numel()
    return [ca.SX.sym(f"knot{i}", size) for i in range(count)]


def _recall(stored: ca.SX, n: int, move: ca.SX | None = None) -> Knot:
    """The stored knot or, to first order, the one that a move of its joints leads to."""
    q, pose_and_jacobian = stored[:n], stored[n:].reshape((-1, n + 1))
    pose = pose_and_jacobian[:, 0]
    if move is not None:
        q, pose = q + move, pose + pose_and_jacobian[:, 1:] @ move
    return Knot(q, pose[:3], pose[3:, 0])


def _gauss_newton_hessian(step: Step, adjoint: ca.SX, variables: ca.SX) -> ca.SX:
    """The cost's curvature without its negative parts, so that every step leads downhill."""
    squared = ca.SX.sym("squared", step.command.numel())
    noise_price = ca.gradient(ca.dot(adjoint, step.propagate(squared)), squared)
    terms = {name: [2 * w * ca.SX.eye(x.numel()), x] for name, (w, x) in step.squares.items()}
    terms["command"][0] += ca.diag(2 * ca.fmax(noise_price, 0))
    terms["miss"][0] += step.given.reward_weight * step.reward * step.precision()
    for name, limit in step.limits.items():
        active = limit.depth() > 0
        terms[name] = [ca.diag(2 * step.limit_weight / limit.margin**2 * active), limit.value]
    hessian = ca.SX(variables.numel(), variables.numel())
    for curvature, value in terms.values():
        jacobian = ca.jacobian(value, variables)
        hessian += jacobian.T @ (curvature @ jacobian)
    return hessian


def _extras(form: Form) -> int:
    """How many entries of z are not knots."""
    return 4 if form.free_goal else 1


def _gain_pattern(n: int, form: Form) -> ca.Sparsity:
    """Each joint's move follows from the entries of z that were eliminated after it."""
    size = 3 * n + _extras(form)
    below = [(row, column) for column in range(n) for row in range(column + 1, size)]
    return ca.Sparsity.triplet(size, n, *map(list, zip(*below, strict=True)))
