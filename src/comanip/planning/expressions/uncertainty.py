"""How motor noise spreads the state, and the reward that can be expected in spite of it."""

from dataclasses import dataclass

import casadi as ca


@dataclass(frozen=True)
class ErrorDynamics:
    """An error `e` steps to `a e + b w`, and moves the hand by `to_hand e`.

    The noise `w` has one independent entry for each entry of the motor command. `mixing` turns the
    squared commands into the squared sizes that those entries grow with.
    """

    a: ca.SX
    b: ca.SX
    mixing: ca.SX
    to_hand: ca.SX


def hand_error_dynamics(
    before: ca.SX, after: ca.SX, damping: ca.SX, sideways: ca.SX
) -> ErrorDynamics:
    """A damped unit mass on three axes, by leapfrog: the speed is that of the step before."""
    eye = ca.SX.eye(3)
    slowed = 1 / (1 + damping * before / 2)
    kept, gain = (1 - damping * after / 2) * slowed, (before + after) / 2 * slowed
    a = ca.blockcat([[eye, after * kept * eye], [ca.SX(3, 3), kept * eye]])
    b = ca.vertcat(after * gain * eye, gain * eye)
    mixing = ca.SX.ones(3, 3) * sideways
    for axis in range(3):
        mixing[axis, axis] = 1
    return ErrorDynamics(a, b, mixing, ca.horzcat(eye, ca.SX(3, 3)))


def joint_error_dynamics(
    step: ca.SX, damping: ca.SX, mass: ca.SX, jacobian: ca.SX
) -> ErrorDynamics:
    """The paper's A and B, by forward Euler."""
    size = mass.size1()
    eye, zero = ca.SX.eye(size), ca.SX(size, size)
    gain = step * solve_positive(mass, eye)
    a = ca.blockcat([[eye, step * eye], [zero, eye - damping * gain]])
    return ErrorDynamics(a, ca.vertcat(zero, gain), eye, ca.horzcat(jacobian, ca.SX(3, size)))


def propagate_covariance(
    dynamics: ErrorDynamics, covariance: ca.SX, squared_command: ca.SX, noise: ca.SX, kept: ca.SX
) -> ca.SX:
    """Σ' = k² (A Σ Aᵀ + κ B diag(c²) Bᵀ), where feedback keeps the share k of an error per step."""
    variance = ca.diag(noise * (dynamics.mixing @ squared_command))
    a, b = dynamics.a, dynamics.b
    return kept**2 * (a @ covariance @ a.T + b @ variance @ b.T)


def expected_reward(miss: ca.SX, spread: ca.SX, target: ca.SX) -> ca.SX:
    """The mean of exp(−½ xᵀ W⁻¹ x) for x ~ N(miss, spread) and W = target: at most 1."""
    combined = spread + target
    exponent = ca.dot(miss, solve_positive(combined, miss))
    return ca.sqrt(_determinant(target) / _determinant(combined)) * ca.exp(-exponent / 2)


def solve_positive(matrix: ca.SX, right: ca.SX) -> ca.SX:
    """Solve a symmetric positive definite system, of which only the lower triangle is read."""
    return ca.ldl_solve(right, *_factorise(matrix))


def _determinant(matrix: ca.SX) -> ca.SX:
    pivots = _factorise(matrix)[0]
    return pivots[0] * pivots[1] * pivots[2]


def _factorise(matrix: ca.SX) -> tuple[ca.SX, ca.SX, list[int]]:
    return ca.ldl(ca.tril2symm(ca.tril(matrix)), False)
