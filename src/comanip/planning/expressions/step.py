"""One step of the planning problem, as CasADi expressions. Every solver starts from here.

The unknowns are the joint positions at evenly spaced times, the knots. Speeds, accelerations and
the motor command follow from three knots in a row, so the mean needs no constraint of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import casadi as ca

from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions.layout import Given
from comanip.planning.expressions.uncertainty import (
    ErrorDynamics,
    expected_reward,
    hand_error_dynamics,
    joint_error_dynamics,
    propagate_covariance,
    solve_positive,
)

LIMIT_MARGIN = 0.02  # the share of a speed or torque limit over which its penalty builds up

# Costs are in seconds of full reward.
GOAL_WEIGHT = 1e5  # per m², at the end
REST_WEIGHT = 1e2  # per (rad/s)², at the end
OBSERVED_WEIGHT = 1e7  # per rad², which makes the measured state a constraint


@dataclass(frozen=True)
class Form:
    """The choices that change the expressions. Everything else is a number given at run time."""

    space: str  # the motor model's
    torque_limited: bool = False
    free_goal: bool = False  # the goal is an unknown too, for the paper's estimator

    @property
    def suffix(self) -> str:
        """Tells the compiled functions of one arm's forms apart."""
        return "_torque" * self.torque_limited + "_free" * self.free_goal


@dataclass(frozen=True)
class Knot:
    """Joint positions, the hand's position, and its small turn (rad) from the held orientation."""

    q: ca.SX
    position: ca.SX
    tilt: ca.SX

    @classmethod
    def at(cls, q: ca.SX, arm: SymbolicArm, given: Given) -> "Knot":
        """By forward kinematics. With under six joints the orientation cannot be held."""
        position, rotation = arm.hand_pose(q)
        turned = given.held_axes.T @ rotation
        tilt = ca.vertcat(-turned[1, 2], turned[0, 2], turned[1, 0])
        return cls(
            q, given.axes @ (position - given.origin), tilt if arm.size >= 6 else ca.SX(0, 1)
        )


@dataclass(frozen=True)
class Limit:
    """Two bounds on a quantity. Its penalty begins `margin` inside them."""

    value: ca.SX
    lower: ca.SX
    upper: ca.SX
    margin: ca.SX

    def depth(self) -> ca.SX:
        """How far into the margin the quantity is: 0 before it, and 1 at the bound."""
        beyond = ca.fmax(self.value - self.upper, self.lower - self.value)
        return ca.fmax(beyond / self.margin + 1, 0)


def differentiate(values: Sequence[ca.SX], before: ca.SX, after: ca.SX) -> tuple[ca.SX, ca.SX]:
    """The speed and the acceleration at the middle one of three values."""
    arriving = (values[1] - values[0]) * (1 / before)
    acceleration = ((values[2] - values[1]) * (1 / after) - arriving) * (2 / (before + after))
    return arriving + before / 2 * acceleration, acceleration


class Step:
    """What follows from three knots and the covariance, and what it costs."""

    def __init__(
        self, arm: SymbolicArm, form: Form, given: Given, knots: Sequence[Knot], goal: ca.SX
    ) -> None:
        self.given, before, after = given, given.before, given.after
        self.span = span = (before + after) / 2
        self.dq, ddq = differentiate([knot.q for knot in knots], before, after)
        self.velocity, self.acceleration = differentiate([k.position for k in knots], before, after)
        if form.space == "hand":  # leapfrog
            self.knot = knot = knots[1]
            self.command = self.acceleration + given.damping * self.velocity
            self.torque = arm.torque(knot.q, self.dq, ddq, given.inertias)
            errors = hand_error_dynamics(before, after, given.damping, given.sideways_noise)
        else:  # the paper's forward Euler
            self.knot = knot = knots[0]
            self.dq = (knots[1].q - knot.q) / before
            q = ca.SX.sym("q", arm.size)
            jacobian = ca.substitute(ca.jacobian(Knot.at(q, arm, given).position, q), q, knot.q)
            mass = arm.mass_matrix(knot.q, given.inertias)
            self.velocity = (knots[1].position - knot.position) / before
            self.command = self.torque = mass @ ddq + given.damping * self.dq
            errors = joint_error_dynamics(after, given.damping, mass, jacobian)

        self._errors = errors
        self.covariance, self._matrix = _covariance_symbols(errors)
        self.next_covariance = self.propagate(self.command**2)
        self.miss = knot.position - goal
        self.spread = errors.to_hand @ self._matrix @ errors.to_hand.T
        self.reward = expected_reward(self.miss, self.spread, given.target)

        self.squares = {
            "command": (span * given.strain * given.effort_weight, self.command),
            "ddq": (span * given.smooth_weight, ddq),
            "tilt": (span * given.tilt_weight, knot.tilt),
            "posture": (span * given.posture_weight, knot.q - given.start_q),
            "miss": (given.last * GOAL_WEIGHT, self.miss),
            "rest": (given.last * REST_WEIGHT, self.dq),
        }
        if form.free_goal:
            unexplained = ca.vertcat(
                knot.q - given.observed_q, span * (self.dq - given.observed_dq)
            )
            self.squares["observed"] = (given.observed * OBSERVED_WEIGHT, unexplained)
        self.objective = -given.reward_weight * self.reward + sum(
            weight * ca.sumsqr(value) for weight, value in self.squares.values()
        )

        def within(value: ca.SX, bound: ca.SX, overrun: ca.SX | float = 0.0) -> Limit:
            allowed = bound + given.grace * overrun
            return Limit(value, -allowed, allowed, LIMIT_MARGIN * bound)

        here, there = knots[1:]
        hand_speed = ca.sqrt(ca.sumsqr(there.position - here.position) * (1 / after) ** 2 + 1e-12)
        speed = (there.q - here.q) * (1 / after)
        # A joint's speed limit shrinks towards each end, as if it had to stop there by braking.
        stop = there.q + given.braking * speed * (ca.fabs(speed) + 2 * given.speed_offset)
        self.limits = {
            "range": Limit(stop, given.lower, given.upper, given.range_margin),
            "speed": within(speed, given.max_speed, given.overspeed),
            "hand_speed": within(hand_speed, given.max_hand_speed, given.hand_overspeed),
        }
        if form.torque_limited:
            self.limits["torque"] = within(self.torque, given.max_torque)
        self.limit_weight = after * given.limit_weight
        self.penalty = self.limit_weight * sum(ca.sumsqr(x.depth()) for x in self.limits.values())

    def propagate(self, squared_command: ca.SX) -> ca.SX:
        """The entries of the next covariance, in the order of `covariance`."""
        noise = self.given.strain * self.given.noise / self.span
        following = propagate_covariance(
            self._errors, self._matrix, squared_command, noise, self.given.kept
        )
        return ca.vec(ca.project(following, ca.tril(self._matrix).sparsity()).nz[:])

    def precision(self) -> ca.SX:
        """C⁻¹: how sharply the expected reward falls off around the goal."""
        return solve_positive(self.spread + self.given.target, ca.SX.eye(3))


def exact_step(arm: SymbolicArm, form: Form) -> tuple[list[ca.SX], Step]:
    """Symbols for the joint positions of three knots, and the step that they make."""
    given = Given(arm.size)
    qs = [ca.SX.sym(f"q{i}", arm.size) for i in range(3)]
    return qs, Step(arm, form, given, [Knot.at(q, arm, given) for q in qs], given.goal)


def _covariance_symbols(errors: ErrorDynamics) -> tuple[ca.SX, ca.SX]:
    """One symbol per entry that can differ from zero, and the symmetric matrix of them."""
    a, b = ca.DM(errors.a.sparsity(), 1), ca.DM(errors.b.sparsity(), 1)
    reached = b @ b.T
    pattern = ca.tril(reached + a @ reached @ a.T).sparsity()
    entries = ca.SX.sym("covariance", pattern.nnz())
    return entries, ca.tril2symm(ca.SX(pattern, entries))
