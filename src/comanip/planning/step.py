"""One step of the planning problem, as CasADi expressions. Every solver starts from here.

The state is the joints' position and speed, and the control is their acceleration. That is the
paper's problem after a change of variables, and it makes the mean's dynamics linear.
"""

from dataclasses import dataclass
from types import SimpleNamespace

import casadi as ca
import numpy as np

from comanip.model.symbolic import INERTIAS_PER_JOINT, HandMotion, SymbolicArm
from comanip.planning.uncertainty import (
    ErrorDynamics,
    expected_reward,
    hand_error_dynamics,
    joint_error_dynamics,
    propagate_covariance,
    solve_positive,
)


@dataclass(frozen=True)
class Form:
    """The choices that change the expressions. Everything else is a number given at run time."""

    space: str  # the motor model's
    torque_limited: bool = False
    free_goal: bool = False  # the goal is part of the state, for the paper's estimator


def parameter_layout(joints: int) -> np.dtype:
    """The numbers that one step depends on. A weight multiplies a square in that step's cost."""
    scalars = (
        "step damping noise sideways_noise kept reward_weight effort_weight smooth_weight "
        "tilt_weight goal_weight q_weight dq_weight limit_weight max_hand_speed"
    )
    per_joint = "q_wanted dq_wanted lower upper max_speed max_torque"
    return np.dtype(
        [(name, float) for name in scalars.split()]
        + [(name, float, (joints,)) for name in per_joint.split()]
        + [("goal", float, (3,))]
        + [(name, float, (3, 3)) for name in ("target", "axes", "held_axes")]
    )


@dataclass(frozen=True)
class Limit:
    """A quantity that must stay between two bounds. `scale` is its typical size."""

    value: ca.SX
    lower: ca.SX
    upper: ca.SX
    scale: ca.SX | float

    def excess(self) -> ca.SX:
        """How far the quantity is out of bounds, in units of `scale`."""
        return (
            ca.fmax(self.value - self.upper, 0) + ca.fmin(self.value - self.lower, 0)
        ) / self.scale


class Step:
    """The symbols of one step, what follows from them, and what it costs."""

    def __init__(self, arm: SymbolicArm, form: Form) -> None:
        n = arm.size
        self.parameters, given = _parameter_symbols(n)
        self.given = given
        self.inertias = ca.SX.sym("inertias", n * INERTIAS_PER_JOINT)
        self.q, self.dq, self.control = (ca.SX.sym(name, n) for name in ("q", "dq", "ddq"))
        q, dq, ddq, h = self.q, self.dq, self.control, given.step
        goal = ca.SX.sym("goal", 3) if form.free_goal else given.goal
        carried = [goal] if form.free_goal else []
        self.state = ca.vertcat(q, dq, *carried)
        self.hand = hand = arm.hand_motion(q, dq, ddq)

        # The miss, the hand's command and its noise are all along the rows of `axes`.
        if form.space == "hand":
            q_next = q + h * (dq + h / 2 * ddq)
            # Taken at the step's start, the command would miss what a swinging elbow adds to the
            # hand's speed by the step's end, and the solver would ride on that for free.
            midway = arm.hand_motion(q + h / 2 * (dq + h / 4 * ddq), dq + h / 2 * ddq, ddq)
            self.acceleration = midway.acceleration
            self.command = given.axes @ (midway.acceleration + given.damping * midway.velocity)
            self.torque = arm.torque(q, dq, ddq, self.inertias)
            errors = hand_error_dynamics(h, given.damping, given.sideways_noise)
        else:
            q_next = q + h * dq
            self.acceleration = hand.acceleration
            mass = arm.mass_matrix(q, self.inertias)
            self.command = self.torque = mass @ ddq + given.damping * dq
            jacobian = given.axes @ ca.jacobian(hand.position, q)
            errors = joint_error_dynamics(h, given.damping, mass, jacobian)
        self.next_state = ca.vertcat(q_next, dq + h * ddq, *carried)

        self.covariance, matrix = _covariance_symbols(errors)
        self._errors, self._matrix = errors, matrix
        self.next_covariance = self.propagate(self.command**2)
        self.miss = given.axes @ (hand.position - goal)
        self.spread = errors.to_hand @ matrix @ errors.to_hand.T
        self.reward = expected_reward(self.miss, self.spread, given.target)
        self.tilt = _tilt(hand, given.held_axes) if n >= 6 else ca.SX.zeros(3)

        self.squares = [
            (given.effort_weight, self.command),
            (given.smooth_weight, ddq),
            (given.tilt_weight, self.tilt),
            (given.goal_weight, self.miss),
            (given.q_weight, q - given.q_wanted),
            (given.dq_weight, dq - given.dq_wanted),
        ]
        self.hand_speed = ca.sqrt(ca.sumsqr(hand.velocity) + 1e-12)
        self.limits = [
            Limit(q, given.lower, given.upper, 1.0),
            Limit(dq, -given.max_speed, given.max_speed, given.max_speed),
            Limit(
                self.hand_speed, -given.max_hand_speed, given.max_hand_speed, given.max_hand_speed
            ),
        ]
        if form.torque_limited:
            self.limits.append(
                Limit(self.torque, -given.max_torque, given.max_torque, given.max_torque)
            )
        self.objective = -given.reward_weight * self.reward + sum(
            weight * ca.sumsqr(value) for weight, value in self.squares
        )
        self.penalty = given.limit_weight * sum(ca.sumsqr(limit.excess()) for limit in self.limits)

    def propagate(self, squared_command: ca.SX) -> ca.SX:
        """The entries of the next covariance, in the order of `covariance`."""
        given = self.given
        following = propagate_covariance(
            self._errors, self._matrix, squared_command, given.noise, given.kept
        )
        return ca.vertcat(*ca.project(following, ca.tril(self._matrix).sparsity()).nonzeros())

    def precision(self) -> ca.SX:
        """C⁻¹: how sharply the expected reward falls off around the goal."""
        return solve_positive(self.spread + self.given.target, ca.SX.eye(3))


def _parameter_symbols(joints: int) -> tuple[ca.SX, SimpleNamespace]:
    layout = parameter_layout(joints)
    vector = ca.SX.sym("parameters", layout.itemsize // 8)
    places = np.arange(vector.numel(), dtype=float).view(layout)[0]
    named = {}
    for name in layout.names or ():
        entries = vector[places[name].astype(int).ravel().tolist()]
        named[name] = ca.reshape(entries, 3, 3).T if places[name].ndim == 2 else entries
    return vector, SimpleNamespace(**named)


def _covariance_symbols(errors: ErrorDynamics) -> tuple[ca.SX, ca.SX]:
    """One symbol per entry that can differ from zero, and the symmetric matrix of them."""
    a, b = ca.DM(errors.a.sparsity(), 1), ca.DM(errors.b.sparsity(), 1)
    reached = b @ b.T
    pattern = ca.tril(reached + a @ reached @ a.T).sparsity()
    entries = ca.SX.sym("covariance", pattern.nnz())
    return entries, ca.tril2symm(ca.SX(pattern, entries))


def _tilt(hand: HandMotion, held_axes: ca.SX) -> ca.SX:
    """The hand's small rotation (rad) away from the held axes, which are columns."""
    turned = held_axes.T @ hand.rotation
    return ca.vertcat(-turned[1, 2], turned[0, 2], turned[1, 0])
