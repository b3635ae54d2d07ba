"""A goal in; the hand's path and the transition point out."""

import time

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.expected_goals import ExpectedGoals
from comanip.control.messages import (
    PLANNING_PHASES,
    Goal,
    KnownGoals,
    Onset,
    Path,
    Phase,
    Solve,
    Start,
    State,
    Transition,
)
from comanip.control.recent_states import RecentStates
from comanip.errors import PlanningError
from comanip.inference.profile import Profile
from comanip.model.arm import Arm
from comanip.planning.planner import Planner

MEMORY = 0.5  # s; longer than any plan's deadline


class TrajectoryPlanner:
    """Plans from the state that the goal was estimated at."""

    inputs = (State, Onset, Start, Phase, Goal, KnownGoals)
    outputs = (Transition, Path, Solve)

    def __init__(self, arm: Arm, config: Config, profile: Profile, timed: bool = True) -> None:
        """Unless `timed`, a solve has no deadline, so that results repeat on any computer."""
        self._task = config.task
        self._deadline = config.task.plan_deadline if timed else None
        self._transitions = profile.transition
        self._expected = ExpectedGoals(config, profile)
        self._recent = RecentStates(round(MEMORY * config.task.rate))
        speed = min(config.planner.max_speed, config.limits.max_speed)
        settings = config.planner.model_copy(update={"max_speed": speed})
        self._planner = Planner(arm, profile.motor, settings)
        self._phase = Phase.DISARMED
        self._beginning: Onset | Start | None = None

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
            case KnownGoals():
                self._expected.note(message)
            case Goal() if self._phase in PLANNING_PHASES:
                return self._plan(message)
        return []

    def _plan(self, goal: Goal) -> list[object]:
        beginning, state = self._beginning, self._recent.get_state(goal.stamp)
        if beginning is None or state is None or goal.stamp < beginning.stamp:
            return []
        # The goal can overtake the state that it was estimated from.
        q = state.q + state.dq * min(goal.stamp - state.stamp, self._task.plan_deadline)
        width = self._expected.find_width(beginning.position, goal.position)
        began = time.perf_counter()
        try:
            plan = self._planner.plan(q, state.dq, goal.position, width, deadline=self._deadline)
        except PlanningError as error:
            return [Solve(goal.stamp, 1e3 * (time.perf_counter() - began), str(error))]
        path = Path(goal.stamp, plan.t, plan.position, plan.velocity, plan.acceleration)
        found: list[object] = [path, Solve(goal.stamp, plan.solve_ms)]
        if self._task.name == "handover":
            # First, so that the robot never leads without knowing where to let go.
            transition = self._locate_transition(beginning.position, path, width)
            found.insert(0, Transition(goal.stamp, transition))
        return found

    def _locate_transition(self, origin: Array, path: Path, width: float) -> Array:
        reach = path.position[-1] - origin
        distance = float(np.linalg.norm(reach))
        fraction, _ = self._transitions.predict(distance, width)
        progress = np.maximum.accumulate((path.position - origin) @ reach)
        return np.array([np.interp(fraction * distance**2, progress, x) for x in path.position.T])
