"""The fast solver alone: cold plans, replans, scaling with the steps, and how often it arrives."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from comanip.benchmarks.cases import Case, Cases
from comanip.benchmarks.rows import Row, Run, timed, with_progress
from comanip.errors import PlanningError
from comanip.planning.planner import Plan, Planner

SLACK = 1e-3  # rad/s
GOAL_MOVE = 0.03  # m


class Replan(NamedTuple):
    """The arguments of `Planner.plan`, from one step into a plan whose goal has moved."""

    case: Case
    warm: Plan
    elapsed: float

    @classmethod
    def after(cls, plan: Plan, case: Case, cases: Cases) -> "Replan":
        """For the plan of a case."""
        goal = cases.move_goal(case, GOAL_MOVE)
        return cls(Case(plan.q[1], plan.dq[1], goal, case.width), plan, float(plan.t[1]))

    def solve(self, planner: Planner) -> Plan:
        """Plan from the earlier plan."""
        return planner.plan(*self.case, self.warm, self.elapsed)


def measure(run: Run) -> Iterator[Row]:
    """Every plan is checked here by Pinocchio, not by the planner's own account."""
    cases = Cases(run)
    planner, drawn = cases.make_planner(), cases.draw(run.count(10_000, 200))
    times, arrived, wrong = [], 0, 0
    for case in with_progress(drawn, "Planning"):
        with contextlib.suppress(PlanningError):
            milliseconds, plan = timed(planner.plan, *case)
            times.append(milliseconds)
            is_right = _arrives_within_limits(plan, case, cases)
            arrived, wrong = arrived + is_right, wrong + (not is_right)
    count = len(drawn)
    yield Row.of("Cold plan", "ms", times, at_most=10)
    yield Row(
        "Plans that end inside the target", "%", 100 * arrived / count, None, count, at_least=99.9
    )
    yield Row("Bad plans that were not reported", "", wrong, None, count, at_most=0)

    times = []
    for case in drawn[:1000]:
        with contextlib.suppress(PlanningError):
            times.append(timed(Replan.after(planner.plan(*case), case, cases).solve, planner)[0])
    yield Row.of("Replan after the goal moves by 3 cm", "ms", times, at_most=2, p99_at_most=5)

    short, long = (cases.make_planner(steps=steps) for steps in (50, 500))
    pairs = []
    for case in drawn[: run.count(200, 20)]:
        with contextlib.suppress(PlanningError):
            solves = [timed(each.plan, *case) for each in (short, long)]
            pairs.append([milliseconds / plan.iterations for milliseconds, plan in solves])
    yield Row.of("Time per iteration, 50 steps", "ms", (a for a, _ in pairs))
    yield Row.of("Time per iteration, 500 steps", "ms", (b for _, b in pairs))
    yield Row.of("500 steps against 50", "times", (b / a for a, b in pairs), at_most=12)


def _arrives_within_limits(plan: Plan, case: Case, cases: Cases) -> bool:
    arm = cases.arm
    miss = np.linalg.norm(arm.hand_pose(plan.q[-1])[0] - case.goal)
    allowed = (arm.lower <= plan.q) & (plan.q <= arm.upper)
    lowest, highest = cases.limits.compute_speed_range(plan.q)
    allowed &= (lowest - SLACK <= plan.dq) & (plan.dq <= highest + SLACK)
    allowed &= plan.tau is not None and abs(plan.tau) <= arm.max_torque
    return bool(miss < case.width / 2 and abs(plan.dq[-1]).max() < 0.01 and allowed.all())
