"""The CasADi functions behind the first guess: how long to take, and how the joints follow."""

import casadi as ca

from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions.layout import Given
from comanip.planning.expressions.problem_kernels import INSTANT, strain
from comanip.planning.expressions.step import Form, Knot, differentiate
from comanip.planning.expressions.uncertainty import (
    expected_reward,
    hand_error_dynamics,
    propagate_covariance,
    solve_positive,
)

TRIAL_DURATIONS = tuple(0.16 * 1.5**i for i in range(10))  # s: up to 6

# The times at which a duration is tried, as multiples of it: the motion, then the wait after it.
_TRIAL_TIMES = (-INSTANT, *(i / 10 for i in range(11)), 1.2, 1.5, 2.2, 4.0)
_RISE_SHARE = 0.6  # of the motor model's rise time; it brings the guess nearest the optimum
_INVERSE_DAMPING = 0.03  # m: keeps the joints calm near a singularity
_SPARE_RATE = 3.0  # 1/s, at which motion that leaves the hand still dies away


def _path(given: Given, t: ca.SX, duration: ca.SX) -> ca.SX:
    """A quintic from the start to rest at the goal, on a clock that is slow while force builds up.

    Where the guess builds on an earlier plan, this is only what that plan lacks.
    """

    rise = _RISE_SHARE * given.rise_time

    def clock(t: ca.SX) -> ca.SX:
        return t + given.resting * rise * (ca.exp(-t / rise) - 1)

    s, r = ca.fmin(clock(ca.fmax(t, 0)) / clock(duration), 1), ca.fmin(t / duration, 1)
    travel = given.goal - given.axes @ given.earlier_travel
    velocity = given.start_velocity - given.axes @ given.earlier_velocity
    return travel * (1 - (1 - s) ** 4 * (1 + 4 * s)) + velocity * duration * r * (1 - r) ** 4


def pace_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """What a point mass loses on a path of some duration.

    The shared numbers have that mass's effort and damping. The row's `t` is when rewards end.
    """
    given, duration = Given(arm.size), ca.SX.sym("duration")
    times = [duration * multiple for multiple in _TRIAL_TIMES]
    path = [_path(given, t, duration) for t in times]
    covariance, loss, worth = ca.SX(6, 6), ca.SX(0), ca.SX(1)
    for i in range(1, len(times) - 1):
        before, after = (duration * (_TRIAL_TIMES[j + 1] - _TRIAL_TIMES[j]) for j in (i - 1, i))
        span, is_last = (before + after) / 2, i == len(times) - 2
        errors = hand_error_dynamics(before, after, given.damping, given.sideways_noise)
        spread = errors.to_hand @ covariance @ errors.to_hand.T
        lacking = 1 - expected_reward(path[i] - given.goal, spread, ca.diag(ca.diag(given.target)))
        until = given.t if is_last else ca.fmin(times[i] + after / 2, given.t)
        worth, earlier_worth = ca.exp(-until / given.discount_time), worth
        loss += lacking * given.discount_time * (earlier_worth - worth)

        velocity, acceleration = differentiate(path[i - 1 : i + 2], before, after)
        squared = (
            strain(given, times[i] + (after - before) / 4)
            * (acceleration + given.damping * velocity) ** 2
        )
        squared = squared if _TRIAL_TIMES[i] <= 1 else ca.SX.zeros(3)
        loss += span * given.effort_weight * ca.sum1(squared)
        kept = ca.exp(-given.feedback_rate * after)
        covariance = propagate_covariance(errors, covariance, squared, given.noise / span, kept)
    return given.function("pace", [duration], [loss])


def follow_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """The next knot on the guessed path, with the orientation held: a Newton step from coasting.

    `bases` are the hand's travel and the joints in an earlier plan at the three knots, or zeros.
    """
    bases = [ca.SX.sym(f"base{i}", 3 + arm.size) for i in range(3)]
    given, duration = Given(arm.size), ca.SX.sym("duration")
    earlier, latest, q = (ca.SX.sym(name, arm.size) for name in ("earlier", "latest", "q"))
    knot = Knot.at(q, arm, given)
    due = given.t + given.after * (1 if form.space == "hand" else 2)
    wanted = given.axes @ bases[2][:3] + _path(given, due, duration)
    error = ca.vertcat(knot.position - wanted, knot.tilt)
    jacobian = ca.jacobian(error, q)
    softened = jacobian @ jacobian.T + _INVERSE_DAMPING**2 * ca.SX.eye(error.numel())
    corrected = q - jacobian.T @ solve_positive(softened, error)

    span, straying = (given.before + given.after) / 2, latest - bases[1][3:]
    speed = (straying - (earlier - bases[0][3:])) / given.before
    ended = ca.fmin(due / duration, 1) ** 4  # Spare joints must come to rest with the hand.
    speed += span * _SPARE_RATE**2 * (given.start_q - straying) * (1 - ended)
    speed *= 1 - ended / 2
    coasting = bases[2][3:] + straying + given.after * speed / (1 + span * _SPARE_RATE) ** 2
    following = ca.substitute(corrected, q, coasting)
    stride = given.after * (given.max_speed + given.grace * given.overspeed)
    following = _clip(following, latest - stride, latest + stride)
    following = _clip(following, given.lower, given.upper)
    return given.function("follow", [earlier, latest, *bases, duration], [following])


def _clip(value: ca.SX, lower: ca.SX, upper: ca.SX) -> ca.SX:
    return ca.fmin(ca.fmax(value, lower), upper)
