"""Plans a human-like reach."""

import contextlib
import functools
import logging
import math
import threading
from collections.abc import Callable
from numbers import Real
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array, check_array, check_number
from comanip.errors import InputError, PlanningError
from comanip.model.arm import Arm
from comanip.model.description import find_massless_links
from comanip.planning.carrying import plan_carry
from comanip.planning.deadline import Deadline
from comanip.planning.detour import find_end_pose, write_detour
from comanip.planning.expressions.ilqr_kernels import Summary
from comanip.planning.expressions.step import Form
from comanip.planning.first_guess import FirstGuess
from comanip.planning.ilqr import Ilqr
from comanip.planning.kernels import load_kernels, solver_recipes
from comanip.planning.plan import Plan
from comanip.planning.problem import Problem
from comanip.planning.sweep import Sweep
from comanip.settings.planner import MotorModel, PlannerSettings

__all__ = ["SOLVERS", "Plan", "Planner"]

log = logging.getLogger(__name__)

SOLVERS = ("fast", "reference")
REST_SPEED = 0.01  # rad/s
LATE_SPEED = 0.03  # m/s
MISSING_HAND = 1.0  # kg by which an arm may weigh less than it does without a payload
MAX_SOLVES = 8  # for one plan
MAX_STIFFENINGS = 3
STIFFER = 20.0  # the limits' penalty, after a solve that broke one
SLOWER = 2.0  # the horizon, after a solve that the speed or torque limits kept from settling

_LIMITS = {
    "range": "a joint's range, or the speed that is allowed near its end",
    "speed": "a joint's speed limit",
    "hand_speed": "planner.max_speed",
    "torque": "a joint's torque limit",
}


class Solver(Protocol):
    """Improves the knots of the problem that it was made for, and leaves them evaluated."""

    iterations: int

    def solve(self, deadline: Deadline) -> None: ...


class Planner:
    """Plans reaches for one arm and motor model. Threads take turns at it."""

    def __init__(
        self, arm: Arm, motor: MotorModel, settings: PlannerSettings, solver: str = "fast"
    ) -> None:
        if solver not in SOLVERS:
            raise InputError(f"There is no solver '{solver}'. Choose {' or '.join(SOLVERS)}.")
        if not (
            isinstance(arm, Arm)
            and isinstance(motor, MotorModel)
            and isinstance(settings, PlannerSettings)
        ):
            raise InputError("A Planner takes config.load_arm(), profile.motor and config.planner.")
        self._arm, self._lock = arm, threading.Lock()
        self._has_masses = _check_masses(arm, motor)
        # Where the command is not the torque itself, the torque limit triples a step's work and
        # seldom binds. So it joins the problem only after a plan has broken it.
        forms = [Form("hand")] * (motor.space == "hand") + [Form(motor.space, torque_limited=True)]
        kernels = load_kernels(
            arm, motor.space, settings.steps, solver_recipes(forms[::-1], settings.steps)
        )
        self.problem = problem = Problem(kernels, arm, motor, settings)
        self.guess = FirstGuess(kernels, problem)
        fast = [Ilqr(kernels, problem, form) for form in forms]
        self.solvers: list[Solver] = list(fast)
        self._iterations = 0

        n, stored, covariances = len(arm.ready), problem.stored, problem.covariances
        self._summaries = summaries = np.zeros((len(covariances), len(Summary._fields)))
        self._table = np.zeros((len(problem.rows), 10 + 3 * n))
        edges = np.cumsum([1, 3, 3, 3, n, n, n]).tolist()
        self._columns = list(map(slice, edges, edges[1:]))  # after the time: as in `Plan`
        self._report = Sweep(
            kernels["report"],
            [
                stored[:-2],
                stored[1:-1],
                stored[2:],
                covariances[:-1],
                summaries[:-1],
                problem.rows,
                problem.shared,
            ],
            [covariances[1:], summaries[1:], self._table],
        )
        if solver == "reference":
            from comanip.planning.reference import Reference

            references = [Reference(problem, *pair) for pair in zip(forms, fast, strict=True)]
            references[0].prepare()
            self.solvers = list(references)
        # The first call pages in the code, which a live solve should not wait for.
        with contextlib.suppress(PlanningError):
            self.plan(arm.ready, np.zeros(n), arm.hand_pose(arm.ready)[0], 0.04)

    def set_load(self, mass: float, moment: ArrayLike = (0.0, 0.0, 0.0)) -> None:
        """Plan for a load beside the arm's payload: kg, and kg·m in the frame of the tip."""
        load = (
            check_number("mass", mass, at_least=-self._arm.payload.mass - MISSING_HAND),
            check_array("moment", moment, (3,)),
        )
        with self._lock:
            self.problem.set_inertias(self._arm.carrying(*load))

    def plan(
        self,
        q: ArrayLike,
        dq: ArrayLike,
        goal: ArrayLike,
        width: ArrayLike,
        warm: Plan | None = None,
        elapsed: float = 0.0,
        deadline: float | None = None,
        clearance: float = 0.0,
    ) -> Plan:
        """From a state (rad, rad/s) to rest at a goal (m), or PlanningError.

        `width` is the target's full width (m): one number, or one for each of x, y and z. `warm`
        is an earlier plan to start from, which began `elapsed` seconds ago. `deadline` is the
        seconds that solving may take. With a `clearance` (m), the hand rises that far above the
        goal, travels there, and comes down. The result depends on the arguments and the load alone.
        """
        if deadline is not None:
            deadline = check_number("deadline", deadline, at_least=0)
        if not isinstance(clearance, float) or clearance:
            clearance = check_number("clearance", clearance, at_least=0)
        with self._lock:
            clock = Deadline(deadline)
            if not clearance:
                return self._plan(clock, q, dq, goal, width, warm, elapsed)
            problem, given = self.problem, self.problem.given
            problem.set_reach(q, dq, goal, width)
            return plan_carry(
                functools.partial(self._plan, clock),
                (problem.q.copy(), problem.dq.copy()),
                (given.origin.copy(), given.axes.T @ given.start_velocity),
                problem.goal.copy(),
                2 * problem.radii,
                clearance,
            )

    def _plan(
        self,
        clock: Deadline,
        q: ArrayLike,
        dq: ArrayLike,
        goal: ArrayLike,
        width: ArrayLike,
        warm: Plan | None = None,
        elapsed: float = 0.0,
    ) -> Plan:
        problem = self.problem
        duration, horizon = self.write_problem(q, dq, goal, width, warm, elapsed)
        self._iterations = 0
        summary, fault = self._solve(clock, self.guess.write, duration, horizon)
        if fault and (end := find_end_pose(problem.arm, problem.q, problem.goal)) is not None:
            write = functools.partial(write_detour, problem, end)
            horizon = problem.settings.horizon or SLOWER * horizon
            problem.set_horizon(horizon)
            write(duration := min(SLOWER * duration, horizon))
            summary, fault = self._solve(clock, write, duration, horizon)
        if fault:
            raise PlanningError(f"No plan reaches {problem.goal.round(4).tolist()} m: {fault}")
        table = self._table.copy()
        position, velocity, acceleration, q, dq, tau = (table[:, x] for x in self._columns)
        figures = summary.objective, 1e3 * clock.check(), self._iterations
        torque: Array | None = tau if self._has_masses else None
        return Plan(table[:, 0], position, velocity, acceleration, q, dq, torque, *figures)

    def write_problem(
        self,
        q: ArrayLike,
        dq: ArrayLike,
        goal: ArrayLike,
        width: ArrayLike,
        warm: Plan | None = None,
        elapsed: float = 0.0,
    ) -> tuple[float, float]:
        """Fill `problem` and its first guess. Returns the guess's duration and the horizon (s)."""
        self.problem.set_reach(q, dq, goal, width)
        if warm is not None and not (
            isinstance(warm, Plan)
            and warm.q.shape[1] == len(self.problem.q)
            and isinstance(elapsed, Real)
            and 0 <= elapsed < math.inf
        ):
            raise InputError("`warm` must be a plan for this arm, and `elapsed` at least 0.")
        duration, horizon = self.guess.choose_times()
        self.problem.set_horizon(horizon)
        self.guess.write(duration, warm, elapsed)
        return duration, horizon

    def _solve(
        self, clock: Deadline, write: Callable[[float], None], duration: float, horizon: float
    ) -> tuple[Summary, str | None]:
        """Solve until the limits hold. `write` makes the guess anew, for a longer duration."""
        problem, level, stiffenings = self.problem, 0, 0
        for _ in range(MAX_SOLVES):
            self.solvers[level].solve(clock)
            self._iterations += self.solvers[level].iterations
            self._report.run()
            summary = Summary(*self._summaries[-1].tolist())
            fault = self._find_fault(summary)
            depth = max(summary.speed, summary.hand_speed, summary.torque)
            brakes_late = depth > 0 and self._brakes_late()
            hurried = depth > 0.1 or brakes_late
            if fault is None and not brakes_late:
                break
            if not self._arrives(summary) and not hurried:
                break
            if summary.torque > 1 and level + 1 < len(self.solvers):
                level += 1
            elif fault and self._arrives(summary) and stiffenings < MAX_STIFFENINGS:
                problem.given.limit_weight *= STIFFER
                stiffenings += 1
            elif hurried and not problem.settings.horizon:
                duration, horizon, stiffenings = SLOWER * duration, SLOWER * horizon, 0
                problem.set_horizon(horizon)
                write(duration)
            else:
                break
        return summary, fault

    def _brakes_late(self) -> bool:
        """Whether the hand still travels one step before the end."""
        return math.hypot(*self._table[-2, self._columns[1]]) > LATE_SPEED

    def _arrives(self, summary: Summary) -> bool:
        max_tilt = self.problem.settings.max_tilt
        return summary.miss_in_radii < 1 and summary.tilt < math.sin(max_tilt)

    def _find_fault(self, summary: Summary) -> str | None:
        """What is wrong with a solution, whatever the solver thought of it."""
        settings = self.problem.settings
        later = ", or raise planner.horizon" if settings.horizon else ""
        if not math.isfinite(sum(summary)):
            return "the solve broke down. Check the robot's description and the motor model."
        if summary.miss_in_radii >= 1:
            return (
                f"it is out of reach, and the hand ends {1e3 * summary.miss:.0f} mm from it. "
                f"Choose a goal that the arm can reach{later}."
            )
        if not self._arrives(summary):
            return (
                f"the hand would have to turn by more than planner.max_tilt ({settings.max_tilt:g} "
                f"rad). Choose a goal that the arm can reach with its orientation held{later}."
            )
        if max(summary[-len(_LIMITS) :]) > 1:
            broken = _LIMITS[max(_LIMITS, key=lambda name: getattr(summary, name))]
            return f"it would break {broken}. Start more slowly or further from the limits{later}."
        if summary.final_speed > REST_SPEED:
            return f"the arm cannot come to rest in time. Start more slowly{later}."
        return None


def _check_masses(arm: Arm, motor: MotorModel) -> bool:
    """Whether torques can be known."""
    massless = find_massless_links(arm.urdf, arm.tip_frame)
    if massless:
        lack = f"The links {', '.join(massless)} have no mass: give each an <inertial> in the URDF."
        if motor.space == "joint":
            raise InputError(f"{lack} The paper's model works on torques.")
        log.warning(f"{lack} Until then, plans have no torques, and may break their limits.")
    return not massless
