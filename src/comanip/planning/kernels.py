"""The CasADi functions that the fast solver runs once per step, and that are compiled to C."""

import casadi as ca

from comanip.planning.step import Step
from comanip.planning.uncertainty import solve_positive

_INVERSE_DAMPING = 0.03  # m: keeps the first guess calm near a singularity


def rollout_kernel(step: Step) -> ca.Function:
    """Apply the control law to a state: the next state and covariance, and the step's cost."""
    n, size = step.control.numel(), step.state.numel()
    old_state, old_control = ca.SX.sym("old_state", size), ca.SX.sym("old_control", n)
    gains, stride = ca.SX.sym("gains", _gain_pattern(n, size)), ca.SX.sym("stride")
    change = ca.vertcat(ca.SX.zeros(n), step.state - old_state, stride)
    for i in reversed(range(n)):
        change[i] = -(gains[:, i].T @ change)
    control = old_control + change[:n]
    hand = step.hand
    outputs = [
        step.next_state,
        step.next_covariance,
        step.control,
        ca.vertcat(step.objective + step.penalty, step.penalty),
        ca.vertcat(hand.position, hand.velocity, step.acceleration, step.tilt),
    ]
    inputs = [step.state, step.covariance, old_state, old_control, gains, stride]
    return _function("rollout", step, inputs, ca.substitute(outputs, [step.control], [control]))


def backward_kernel(step: Step) -> ca.Function:
    """One Riccati step on the mean. The covariance enters through its adjoint.

    The cost to go is ½ [δx; 1]ᵀ V [δx; 1] + adjointᵀ δΣ. Eliminating the controls from the step's
    quadratic leaves the V of one step earlier, and the eliminated columns are the control law.
    """
    n, size = step.control.numel(), step.state.numel()
    later = ca.SX.sym("value", ca.Sparsity.lower(size + 1))
    adjoint = ca.SX.sym("adjoint", step.covariance.numel())
    damping = ca.SX.sym("damping")
    variables = ca.vertcat(step.control, step.state)

    total = step.objective + step.penalty + ca.dot(adjoint, step.next_covariance)
    slopes = ca.gradient(total, ca.vertcat(variables, step.covariance))
    gradient, earlier_adjoint = slopes[: n + size], slopes[n + size :]
    hessian = _gauss_newton_hessian(step, adjoint, variables)
    hessian[n : 2 * n, n : 2 * n] += damping * ca.SX.eye(n)

    dynamics = ca.diagcat(ca.jacobian(step.next_state, variables), ca.SX(1))
    quadratic = ca.blockcat([[hessian, gradient], [gradient.T, 0]])
    quadratic = ca.tril(quadratic + dynamics.T @ (ca.tril2symm(later) @ dynamics))
    gains = ca.SX(_gain_pattern(n, size))
    for i in range(n):
        column = quadratic[1:, 0]
        gain = column * (1 / quadratic[0, 0])
        gains[i + 1 :, i] = gain
        quadratic = quadratic[1:, 1:] - ca.tril(gain @ column.T)
    inputs = [later, adjoint, step.state, step.covariance, step.control, damping]
    outputs = [ca.project(quadratic, later.sparsity()), ca.densify(earlier_adjoint), gains]
    return _function("backward", step, inputs, outputs)


def torque_kernel(step: Step) -> ca.Function:
    """The joint torques, without gravity."""
    return _function("torque", step, [step.state, step.control], [step.torque])


def follow_kernel(step: Step) -> ca.Function:
    """Follow a hand path with the orientation held, and a joint path as far as that allows."""
    n, h = step.control.numel(), step.given.step
    hand_path, joint_path = ca.SX.sym("hand_path", 3, 3), ca.SX.sym("joint_path", n, 3)

    def catch_up(path: ca.SX, position: ca.SX, velocity: ca.SX) -> ca.SX:
        return path[:, 2] + (path[:, 1] - velocity) / h + 0.4 * (path[:, 0] - position) / h**2

    preferred = catch_up(joint_path, step.q, step.dq)
    task, path = step.hand.position, hand_path
    if n >= 6:
        task, path = ca.vertcat(task, step.tilt), ca.vertcat(path, ca.SX.zeros(3, 3))
    jacobian = ca.jacobian(task, step.q)
    wanted = catch_up(path, task, jacobian @ step.dq)
    softened = jacobian @ jacobian.T + _INVERSE_DAMPING**2 * ca.SX.eye(task.numel())
    achieved = ca.vertcat(step.acceleration, (jacobian @ step.control)[3:, :])
    control = preferred
    for _ in range(2):  # the second pass corrects for the arm's motion within the step
        lacking = wanted - ca.substitute(achieved, step.control, control)
        control = control + jacobian.T @ solve_positive(softened, lacking)
    outputs = [ca.substitute(step.next_state, step.control, control), control]
    return _function("follow", step, [step.state, hand_path, joint_path], outputs)


def _gauss_newton_hessian(step: Step, adjoint: ca.SX, variables: ca.SX) -> ca.SX:
    """The cost's curvature without its negative parts, so that every step leads downhill."""
    given = step.given
    squared = ca.SX.sym("squared", step.command.numel())
    noise_price = ca.gradient(ca.dot(adjoint, step.propagate(squared)), squared)
    curvatures = {
        id(value): 2 * weight * ca.SX.eye(value.numel()) for weight, value in step.squares
    }
    curvatures[id(step.command)] += ca.diag(2 * ca.fmax(noise_price, 0))
    curvatures[id(step.miss)] += given.reward_weight * step.reward * step.precision()
    terms = [(curvatures[id(value)], value) for _, value in step.squares]
    for limit in step.limits:
        active = limit.excess() != 0
        terms.append((ca.diag(2 * given.limit_weight / limit.scale**2 * active), limit.value))
    hessian = ca.SX(variables.numel(), variables.numel())
    for curvature, value in terms:
        jacobian = ca.jacobian(value, variables)
        hessian += jacobian.T @ (curvature @ jacobian)
    return hessian


def _gain_pattern(controls: int, states: int) -> ca.Sparsity:
    """Each control's change follows from the later controls', the state's and the stride."""
    size = controls + states + 1
    below = [(row, column) for column in range(controls) for row in range(column + 1, size)]
    return ca.Sparsity.triplet(size, controls, *map(list, zip(*below, strict=True)))


def _function(name: str, step: Step, inputs: list[ca.SX], outputs: list[ca.SX]) -> ca.Function:
    return ca.Function(name, [*inputs, step.parameters, step.inertias], outputs, {"cse": True})
