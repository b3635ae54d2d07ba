"""Against Crocoddyl's FDDP, on the same arm, goals and steps.

Its problem is easier: no noise, no limits, and a quadratic cost. It is also stopped at the first
iteration that arrives, which it could not know by itself, and its set-up is not timed.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.benchmarks.cases import Case, Cases
from comanip.benchmarks.planner import Replan
from comanip.benchmarks.rows import Row, Run, timed, with_progress
from comanip.errors import PlanningError, SetupError
from comanip.model.arm import Arm
from comanip.planning.planner import REST_SPEED, Plan

# The weights with which it needs the fewest iterations, from a search over powers of ten.
WEIGHTS = {"torque": 1e-3, "speed": 1e-1, "posture": 1e-2, "tilt": 1.0, "goal": 1e6, "rest": 1e3}
CLOSE_ENOUGH = 1e-4  # m: it need not match a smaller miss of ours
MAX_ITERATIONS = 50

Path = tuple[list[Array], list[Array]]  # states and torques


def measure(run: Run) -> Iterator[Row]:
    """Cold against cold, then warm against warm after the goal has moved."""
    cases = Cases(run)
    planner, peer = cases.make_planner(), _Fddp(cases.arm, cases.config.planner.steps)
    drawn = cases.draw(run.count(200, 20))
    pairs: dict[str, list[tuple[float, ...]]] = {"cold": [], "warm": []}
    for case in with_progress(drawn, "Crocoddyl"):
        with contextlib.suppress(PlanningError):
            plan, held = planner.plan(*case), cases.arm.hand_placement(case.q).rotation
            still = (
                [np.concatenate([case.q, 0 * case.dq])] * len(plan.t),
                [0 * case.q] * (len(plan.t) - 1),
            )
            theirs, (states, torques) = peer.solve(case, held, plan.t[1], plan, still)
            pairs["cold"].append((theirs, *(timed(planner.plan, *case)[0] for _ in range(2))))

            # It resumes its own path one step on, as we resume ours.
            replan = Replan.after(plan, case, cases)
            q, dq = np.split(states[1], 2)
            moved_on = [*states[1:], states[-1]], [*torques[1:], 0 * case.q]
            theirs, _ = peer.solve(
                replan.case._replace(q=q, dq=dq), held, plan.t[1], replan.solve(planner), moved_on
            )
            pairs["warm"].append((theirs, *(timed(replan.solve, planner)[0] for _ in range(2))))
    yield Row(
        "FDDP arrives, cold and warm", "%", 100 * len(pairs["warm"]) / len(drawn), None, len(drawn)
    )
    for start, times in pairs.items():
        peers, ours, again = np.reshape(times, (-1, 3)).T
        yield Row.of(f"FDDP, {start}", "ms", peers)
        yield Row.of(f"Ours on the same problems, {start}", "ms", ours)
        yield Row.of(f"Ours is faster than FDDP, {start}", "times", peers / ours, at_least=10)
        yield Row.of(f"… with our code in the processor's caches, {start}", "times", peers / again)


class _Fddp:
    """Crocoddyl's own C++ models throughout, on one thread."""

    def __init__(self, arm: Arm, steps: int) -> None:
        try:
            import crocoddyl
        except ImportError as error:
            raise SetupError('It needs Crocoddyl: pip install ".[bench]" in a clone.') from error
        self._arm, n, model = arm, len(arm.ready), arm.model.copy()
        model.gravity = pin.Motion.Zero()
        state = crocoddyl.StateMultibody(model)
        self._goal = crocoddyl.ResidualModelFrameTranslation(state, arm.tip_id, np.zeros(3))
        self._held = crocoddyl.ResidualModelFrameRotation(state, arm.tip_id, np.eye(3))
        self._posture = crocoddyl.ResidualModelState(state)

        def weigh_state(on_position: float, on_speed: float) -> Any:
            weights = crocoddyl.ActivationModelWeightedQuad(np.repeat([on_position, on_speed], n))
            return crocoddyl.CostModelResidual(state, weights, self._posture)

        costs = {
            "torque": crocoddyl.CostModelResidual(state, crocoddyl.ResidualModelControl(state)),
            "speed": weigh_state(WEIGHTS["posture"] / WEIGHTS["speed"], 1.0),
            "tilt": crocoddyl.CostModelResidual(state, self._held),
            "goal": crocoddyl.CostModelResidual(state, self._goal),
            "rest": weigh_state(0.0, 1.0),
        }

        def make_action(*names: str) -> Any:
            total = crocoddyl.CostModelSum(state)
            for name in names:
                total.addCost(name, costs[name], WEIGHTS[name])
            actuation = crocoddyl.ActuationModelFull(state)
            dynamics = crocoddyl.DifferentialActionModelFreeFwdDynamics(state, actuation, total)
            return crocoddyl.IntegratedActionModelEuler(dynamics, 0.01)

        self._running = make_action("torque", "speed", "tilt")
        last = make_action("goal", "rest", "tilt")
        self._problem = crocoddyl.ShootingProblem(np.zeros(2 * n), [self._running] * steps, last)
        self._problem.nthreads = 1  # Its own threads would hide their time, or spin.
        self._solver = crocoddyl.SolverFDDP(self._problem)
        self._solver.th_stop = 1e-30

    def solve(
        self, case: Case, held: Array, step: float, ours: Plan, guess: Path
    ) -> tuple[float, Path]:
        """The time (ms) of the fewest iterations that end at rest as near the goal as ours."""
        start, solver = np.concatenate([case.q, case.dq]), self._solver
        self._problem.x0, self._running.dt = start, float(step)
        self._goal.reference, self._held.reference = case.goal, held
        self._posture.reference = np.concatenate([case.q, 0 * case.dq])
        allowed = max(float(np.linalg.norm(ours.position[-1] - case.goal)), CLOSE_ENOUGH)
        for iterations in range(1, MAX_ITERATIONS + 1):
            milliseconds, _ = timed(solver.solve, [start, *guess[0][1:]], guess[1], iterations)
            q, dq = np.split(solver.xs[-1], 2)
            miss = np.linalg.norm(self._arm.hand_pose(q, check=False)[0] - case.goal)
            if solver.isFeasible and miss <= allowed and abs(dq).max() <= REST_SPEED:
                return milliseconds, ([x.copy() for x in solver.xs], [u.copy() for u in solver.us])
        raise PlanningError("FDDP did not arrive.")
