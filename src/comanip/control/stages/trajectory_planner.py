"""A goal in; the hand's path and the transition point out."""

import math
import time

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.recent_states import RecentStates
from comanip.control.goals.expected_goals import ExpectedGoals
from comanip.control.safety.workspace import Workspace
from comanip.errors import InputError, PlanningError
from comanip.inference.profile import Profile
from comanip.messages import (
    PLANNING_PHASES,
    Goal,
    Grip,
    KnownGoals,
    Load,
    Onset,
    Pace,
    Path,
    Phase,
    Solve,
    Start,
    State,
    TaskChoice,
    Transition,
)
from comanip.model.arm import Arm
from comanip.planning.carrying import HEADROOM, OVER_GOAL
from comanip.planning.planner import Plan, Planner

MEMORY = 0.5  # s; longer than any plan's deadline
SHORTENINGS = (1.0, 0.75, 0.5)  # of the way to a vague goal, tried until one is within reach
SLOWEST_PACE = 0.1
SAME_GOAL, SPREAD_SHARE = 0.003, 0.2  # m, or of its spread, by which a goal may move unheeded
SAME_MASS = 0.05  # kg
PLACED = 0.04  # m of spread, under which a goal is a place to set a load down on
VAGUE, CORRECTING_SPEED = 0.03, 0.05  # m of spread, m/s; a correction needs no new plan
STRAY = 0.025  # m from the plan


class TrajectoryPlanner:
    """Plans from the state that the goal was estimated at, starting from the trial's last plan.

    A plan is followed by the hand's progress, so it stands until its goal moves or the hand strays.
    """

    inputs = (State, Onset, Start, Phase, Pace, Goal, KnownGoals, Load, Grip, TaskChoice)
    outputs = (Transition, Path, Solve)

    def __init__(self, arm: Arm, config: Config, profile: Profile, timed: bool = True) -> None:
        """Unless `timed`, a solve has no deadline, so that results repeat on any computer."""
        self._task = config.task
        self._deadline = config.task.plan_deadline if timed else None
        self._transitions = profile.transition
        self._expected = ExpectedGoals(arm, config, profile)
        self._recent = RecentStates(round(MEMORY * config.task.rate))
        self._max_speed = min(config.planner.max_speed, config.limits.max_speed)
        settings = config.planner.model_copy(update={"max_speed": self._max_speed})
        self._planner = Planner(arm, profile.motor, settings)
        self._range = arm.lower, arm.upper
        self._mass = 0.0
        self._clearance, self._is_holding = settings.clearance, False
        self._phase = Phase.DISARMED
        self._beginning: Onset | Start | None = None
        self._pace = 1.0
        self._last_plan: Plan | None = None
        self._last_stamp, self._last_goal = 0.0, np.zeros(3)
        self._was_vague = False
        self._workspace = Workspace(arm, config.limits)

    def handle(self, message: object) -> list[object]:
        match message:
            case State():
                self._recent.add(message)
            # The onset of a motion that the robot began is not a new trial.
            case Onset() if self._phase is not Phase.LEADING:
                self._beginning = message
            case Start():
                self._beginning = message
            case Phase():
                self._phase = message
                if message not in PLANNING_PHASES:
                    self._forget_trial()
            # A robot that leads sets the pace itself.
            case Pace() if self._task.name == "sync" and self._task.follow == "progress":
                self._pace = message.value
            case Load() if abs(message.mass - self._mass) > SAME_MASS:
                self._mass, self._last_plan = message.mass, None
                self._planner.set_load(message.mass, message.moment)
            case Grip():
                self._is_holding = message.holding
            case TaskChoice():
                self._task = self._task.model_copy(update={"name": message.name})
            case KnownGoals():
                self._expected.note(message)
            case Goal() if self._phase in PLANNING_PHASES:
                return self._plan(message)
        return []

    def _forget_trial(self) -> None:
        self._pace, self._last_plan = 1.0, None

    def _plan(self, goal: Goal) -> list[object]:
        beginning, state = self._beginning, self._recent.get_state(goal.stamp)
        if beginning is None or state is None or goal.stamp < beginning.stamp:
            return []
        if self._still_serves(goal, state):
            return []
        # The goal can overtake the state that it was estimated from.
        q = state.q + state.dq * min(goal.stamp - state.stamp, self._task.plan_deadline)
        q = q.clip(*self._range)
        clearance = self._choose_clearance(beginning.position, goal)
        width = self._expected.find_width(beginning.position, goal.position)
        # A slower person's plan is the model's own, played in slow motion.
        pace = min(max(self._pace, SLOWEST_PACE, math.hypot(*state.velocity) / self._max_speed), 1)
        warm, elapsed = self._last_plan, pace * max(goal.stamp - self._last_stamp, 0)
        self._last_plan, began = None, time.perf_counter()
        # A vague estimate may lie beyond where anybody could take the hand.
        end = self._workspace.pull_inside(goal.position) if _is_vague(goal) else goal.position
        for share in SHORTENINGS if _is_vague(goal) else (1.0,):
            aim = end + (1 - share) * (state.position - end)
            try:
                plan = self._planner.plan(
                    q, state.dq / pace, aim, width, warm, elapsed, self._deadline, clearance
                )
                break
            except (PlanningError, InputError) as error:
                failure = Solve(goal.stamp, 1e3 * (time.perf_counter() - began), str(error))
            if self._deadline and failure.solve_ms > 1e3 * self._deadline / 2:
                return [failure]
        else:
            return [failure]
        self._last_plan, self._last_stamp, self._last_goal = plan, goal.stamp, goal.position
        self._was_vague = _is_vague(goal)
        path = Path(
            goal.stamp,
            plan.t / pace,
            plan.position,
            plan.velocity * pace,
            plan.acceleration * pace**2,
        )
        found: list[object] = [path, Solve(goal.stamp, plan.solve_ms)]
        if self._task.name == "handover":
            # First, so that the robot never leads without knowing where to let go.
            transition = (
                _locate_descent(path, self._clearance)
                if clearance
                else self._locate_transition(beginning.position, path, width)
            )
            found.insert(0, Transition(goal.stamp, transition))
        return found

    def _still_serves(self, goal: Goal, state: State) -> bool:
        plan = self._last_plan
        if plan is None:
            return False
        if _is_vague(goal) and self._was_vague and math.hypot(*state.velocity) < CORRECTING_SPEED:
            return True
        spread = math.sqrt(abs(goal.covariance.trace()))
        if math.dist(goal.position, self._last_goal) > max(SAME_GOAL, SPREAD_SHARE * spread):
            return False
        return bool(((plan.position - state.position) ** 2).sum(axis=1).min() < STRAY**2)

    def _choose_clearance(self, origin: Array, goal: Goal) -> float:
        """Over the goal. While a load is lifted, a vague goal may itself lie in the air."""
        is_placed = self._task.name == "handover" or goal.covariance.trace() < PLACED**2
        if not (self._is_holding and self._clearance and is_placed):
            return 0.0
        return self._clearance + max(float(origin[2] - goal.position[2]), 0.0)

    def _locate_transition(self, origin: Array, path: Path, width: float) -> Array:
        reach = path.position[-1] - origin
        distance = float(np.linalg.norm(reach))
        fraction, _ = self._transitions.predict(distance, width)
        progress = np.maximum.accumulate((path.position - origin) @ reach)
        return np.array([np.interp(fraction * distance**2, progress, x) for x in path.position.T])


def _is_vague(goal: Goal) -> bool:
    return bool(goal.covariance.trace() > VAGUE**2)


def _locate_descent(path: Path, clearance: float) -> Array:
    """Where a carry first is over its goal, and no higher than its clearance asks."""
    offsets = path.position - path.position[-1]
    is_over = np.hypot(*offsets.T[:2]) <= 2 * OVER_GOAL * clearance
    return path.position[np.argmax(is_over & (offsets[:, 2] <= HEADROOM**2 * clearance))]
