"""The CasADi functions that turn a start and a goal into the rows of numbers of a problem."""

import math

import casadi as ca

from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions.layout import Given
from comanip.planning.expressions.step import Form

INSTANT = 1e-5  # s between the first two knots, which together give the start's speed
_MOVING = 0.03  # m/s, from which on a hand's force is fully built up
_RECOVERY_TIME = 0.2  # s, in which a start that is too fast must come back within the limits
_OVERSPEED_ROOM = 1.05  # keeps such a start clear of the penalty


def frame_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """Add the reach to the numbers of the arm and the motor model."""
    given, n = Given(arm.size), arm.size
    request = ca.SX.sym("request", 2 * n + 6)
    q, dq, goal, radii = ca.vertsplit(request, [0, n, 2 * n, 2 * n + 3, 2 * n + 6])
    origin, rotation = arm.hand_pose(q)
    velocity = ca.jtimes(origin, q, dq)
    distance, speed = ca.norm_2(goal - origin), ca.norm_2(velocity)
    axes = _axes_along(ca.if_else(distance > 0, goal - origin, velocity), velocity)
    # The cost is the objective over this scale, so that full reward is 1 in either case.
    peak_density = (2 * math.pi) ** -1.5 / (radii[0] * radii[1] * radii[2])
    scale = ca.if_else(given.density_reward, peak_density, 1)
    shared = given.replace(
        given.shared,
        outside=ca.mmax(ca.fmax(given.lower - q, q - given.upper)),
        start_q=q,
        start_dq=dq,
        origin=origin,
        axes=axes,
        held_axes=rotation,
        goal=ca.vertcat(distance, 0, 0),
        start_velocity=axes @ velocity,
        target=axes @ ca.diag(radii**2) @ axes.T,
        scale=scale,
        effort_weight=given.effort_weight / scale,
        resting=ca.fmax(1 - speed / _MOVING, 0) * (given.rise_time > 0),
        rise_time=ca.fmax(given.rise_time, INSTANT),
        lower=ca.fmin(given.lower, q),
        upper=ca.fmax(given.upper, q),
        overspeed=_allow_overspeed(ca.fabs(dq), given.max_speed),
        hand_overspeed=_allow_overspeed(speed, given.max_hand_speed),
    )
    return given.function("frame", [request], [shared])


def rows_kernel(arm: SymbolicArm, form: Form) -> ca.Function:
    """A step's row. `index` counts steps, and `left` those still to come."""
    given, counts = Given(arm.size), ca.SX.sym("counts", 2)
    (index, left), h = ca.vertsplit(counts), given.after
    t = index * h
    before = ca.if_else(index == 0, INSTANT, h) if form.space == "hand" else h
    row = given.replace(
        given.row,
        t=t,
        before=before,
        kept=ca.exp(-h * given.feedback_rate),
        strain=strain(given, t + ((h - before) / 4 if form.space == "hand" else h / 2)),
        grace=ca.fmax(1 - t / _RECOVERY_TIME, 0),
        reward_weight=(before + h) / 2 * ca.exp(-t / given.discount_time),
        last=left == 0,
        observed=ca.fabs(t - given.observed_t) < h / 2,
    )
    return given.function("rows", [counts], [row])


def strain(given: Given, t: ca.SX) -> ca.SX:
    """From rest only a growing share of the muscle is at work, which must work the harder."""
    return 1 / (1 - given.resting * ca.exp(-t / given.rise_time)) ** 2


def _allow_overspeed(speed: ca.SX, limit: ca.SX) -> ca.SX:
    """A start within the limit, however near it, gets no allowance."""
    return (speed > limit) * (_OVERSPEED_ROOM * speed - limit)


def _axes_along(direction: ca.SX, velocity: ca.SX) -> ca.SX:
    """Orthonormal rows: along the direction, along the velocity's other part, and across both."""

    def turn(y: ca.SX, x: ca.SX, plane: list[int]) -> ca.SX:
        """The rotation in a plane that brings (x, y) onto its first axis."""
        length, rotation = ca.hypot(x, y), ca.SX.eye(3)
        cos, sin = ca.if_else(length > 1e-100, x / length, 1), y / ca.fmax(length, 1e-100)
        rotation[plane, plane] = ca.blockcat([[cos, sin], [-sin, cos]])
        return rotation

    axes = turn(direction[1], direction[0], [0, 1])
    axes = turn(direction[2], (axes @ direction)[0], [0, 2]) @ axes
    sideways = axes @ velocity
    return turn(sideways[2], sideways[1], [1, 2]) @ axes
