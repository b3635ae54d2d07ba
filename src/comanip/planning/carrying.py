"""Lift, carry, lower: three reaches, each of which takes over before the one before has ended."""

import math
from collections.abc import Callable

import numpy as np

from comanip.arrays import Array
from comanip.planning.plan import Plan

# From joint positions and speeds to a point of some width.
Reach = Callable[[Array, Array, Array, Array], Plan]

HEADROOM = 1.15  # times the clearance, for the way points: the hand passes them without stopping
OVER_GOAL = 0.1  # of the clearance: so near the goal's vertical, the hand may come down
WIDEST_DESCENT = 0.015  # m, however large the clearance
FUNNEL = 2.0  # m of height for each m that is left, which is all that a hand near the goal needs
COASTING = 0.3  # s for which a lift lets the hand travel on
WAY_POINT_WIDTH = 0.04  # m


def plan_carry(
    reach: Reach,
    start: tuple[Array, Array],
    hand: tuple[Array, Array],
    goal: Array,
    width: Array,
    clearance: float,
) -> Plan:
    """`start` holds the joints' positions and speeds, and `hand` the hand's."""
    (position, velocity), (q, dq) = hand, start
    distance = math.dist(position[:2], goal[:2])
    radius = max(min(OVER_GOAL * clearance, WIDEST_DESCENT), float(width.min()) / 2)
    needed = min(clearance, max(FUNNEL * distance, position[2] - goal[2]))
    over_goal, level = goal + np.array([0.0, 0.0, HEADROOM * needed]), goal[2] + needed
    legs: list[tuple[Plan, int]] = []  # each with the row at which the next takes over

    def add_leg(point: Array, width: Array, is_done: Callable[[Array], Array]) -> None:
        nonlocal q, dq
        plan = reach(q, dq, point, width)
        last = int(np.argmax(np.r_[False, is_done(plan.position[1:-1]), True]))
        legs.append((plan, last))
        q, dq = plan.q[last], plan.dq[last]

    if distance > radius:
        if position[2] < level - radius:
            above = np.array([*(position + COASTING * velocity)[:2], over_goal[2]])
            add_leg(above, np.array(WAY_POINT_WIDTH), lambda p: p[:, 2] >= level - radius)
        add_leg(over_goal, np.array(2 * radius), lambda p: np.hypot(*(p - goal).T[:2]) < radius)
    add_leg(goal, width, lambda p: np.zeros(len(p), bool))
    return _join(legs) if len(legs) > 1 else legs[0][0]


def _join(legs: list[tuple[Plan, int]]) -> Plan:
    """One plan of even steps, no longer than the legs' own on average."""
    starts = np.cumsum([0.0, *(plan.t[last] for plan, last in legs)])
    parts = [(plan, slice(last + (plan is legs[-1][0]))) for plan, last in legs]
    known = np.concatenate(
        [plan.t[rows] + at for (plan, rows), at in zip(parts, starts, strict=False)]
    )
    t = np.linspace(0.0, starts[-1], len(known))
    index, share = np.divmod(np.interp(t, known, np.arange(len(known))), 1)
    before, after = index.astype(int), np.minimum(index.astype(int) + 1, len(known) - 1)

    def resample(name: str) -> Array:
        values = np.concatenate([getattr(plan, name)[rows] for plan, rows in parts])
        return values[before] + share[:, None] * (values[after] - values[before])

    plans = [plan for plan, _ in legs]
    position, velocity, acceleration, q, dq = map(
        resample, ("position", "velocity", "acceleration", "q", "dq")
    )
    tau = None if plans[0].tau is None else resample("tau")
    objective, solve_ms = sum(plan.objective for plan in plans), plans[-1].solve_ms
    iterations = sum(plan.iterations for plan in plans)
    return Plan(t, position, velocity, acceleration, q, dq, tau, objective, solve_ms, iterations)
