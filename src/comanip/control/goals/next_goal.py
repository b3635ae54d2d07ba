"""Where a requested hand-over would lead, so that the operator can see it beforehand."""

import math

from comanip.config import Config
from comanip.control.goals.expected_goals import ExpectedGoals
from comanip.control.safety.clearance import explain_unreachable
from comanip.inference.profile import Profile
from comanip.messages import Guess, KnownGoals, NextGoal, Phase, State
from comanip.model.arm import Arm

GUESS_LIFE = 20.0  # s
REFRESH_TIME, REFRESH_TRAVEL = 0.5, 0.01  # s, m
NO_GOAL = (
    "It is not known where to: teach exactly one goal, publish a guess, or set inference.guess. "
    "Or let the person start it with a push."
)
OLD_GUESS = f"The guess is over {GUESS_LIFE:g} s old: publish it again, or forget the goals."


class NextGoalWatch:
    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self._arm, self._limits = arm, config.limits
        self.expected = ExpectedGoals(arm, config, profile)
        self._guessed = -math.inf
        self._shown: NextGoal | None = None
        self._judged: State | None = None

    def note(self, message: Guess | KnownGoals | Phase, now: float) -> None:
        self.expected.note(message)
        self._judged = None
        if isinstance(message, Guess):
            self._guessed = now

    def find(self, state: State) -> NextGoal:
        self._judged = None
        if self.expected.problem:
            return NextGoal(problem=self.expected.problem)
        goal = self.expected.find_only_goal(state.position)
        if goal is None:
            return NextGoal(problem=NO_GOAL)
        if self._is_guess_old(state):
            return NextGoal(problem=OLD_GUESS)
        problem = explain_unreachable(self._arm, self._limits, state.q, goal.position)
        return NextGoal(tuple(goal.position.round(3).tolist()), problem)

    def update(self, state: State) -> list[object]:
        """The next goal, if it is not the one that was last shown."""
        if self._judged and not self._may_have_changed(self._judged, state):
            return []
        shown, self._shown = self._shown, self.find(state)
        self._judged = state
        return [] if self._shown == shown else [self._shown]

    def _is_guess_old(self, state: State) -> bool:
        if self._guessed == -math.inf:  # It came before the robot's time was known.
            self._guessed = state.stamp
        return self.expected.has_guess and abs(state.stamp - self._guessed) > GUESS_LIFE

    def _may_have_changed(self, before: State, now: State) -> bool:
        if abs(now.stamp - before.stamp) < REFRESH_TIME:
            return False
        moved = math.dist(now.position, before.position) > REFRESH_TRAVEL
        return moved or self._is_guess_old(now) != self._is_guess_old(before)
