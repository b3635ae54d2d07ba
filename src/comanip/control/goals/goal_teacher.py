"""Known goals, taught by guiding the hand to them."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from comanip.config import Config
from comanip.control.safety.workspace import Workspace
from comanip.errors import RefusedError
from comanip.messages import Guess, KnownGoals, Phase, State
from comanip.model.arm import Arm
from comanip.tables.goal_files import MAX_GOALS

LEAST_WIDTH, MOST_WIDTH = 0.001, 0.5  # m
CHOSEN_SPREAD = 0.003  # m; how well a goal that the operator names is known
NO_GOALS = KnownGoals(np.empty((0, 3)), np.empty(0))
WIDEN = "widen limits.workspace_min and limits.workspace_max"


def find_goal(goals: KnownGoals, word: str) -> int:
    """The index of the goal with this name or else, counting from 1, this number."""
    numbers = [str(index + 1) for index in range(len(goals.names))]
    folded = [name.casefold() for name in goals.names]
    for names, wanted in ((goals.names, word), (folded, word.casefold()), (numbers, word)):
        if wanted in names:
            return names.index(wanted)
    known = f"Choose from {', '.join(goals.names)}." if goals.names else "Teach or load one first."
    raise RefusedError(f"There is no goal {word!r}. {known}")


def guess_exactly(position: ArrayLike) -> Guess:
    """The message that makes this place the goal of the next hand-over."""
    return Guess(np.array(position, float), CHOSEN_SPREAD**2 * np.eye(3))


def describe_goal(goals: KnownGoals, index: int) -> str:
    number, name = str(index + 1), goals.names[index]
    place = ", ".join(f"{value:.3f}" for value in goals.positions[index])
    title = number if name == number else f"{number}, {name},"
    return f"Goal {title} is at ({place}) m, {1e3 * goals.widths[index]:.0f} mm wide."


class GoalTeacher:
    """Each method changes `goals` and says what it did, or raises RefusedError."""

    def __init__(self, arm: Arm, config: Config, goals: KnownGoals = NO_GOALS) -> None:
        self.goals = goals
        self._workspace = Workspace(arm, config.limits)
        self._rest_speed = config.onset.rest_speed
        self._taught = ""

    def teach_goal(
        self, phase: Phase | None, state: State | None, width: float, name: str = ""
    ) -> str:
        """Add a goal with the hand's pose.

        It takes the place, and so the number, of the one with its name or that it lies in.
        """
        state = self._require_rest(phase, state)
        if not self._workspace.contains(state.position) or any(
            self._workspace.compute_wall_offset(state)
        ):
            raise RefusedError(
                "The hand is in the soft walls of the working space, or beyond them: guide it "
                f"inside, or {WIDEN}."
            )
        old, count = self.goals, len(self.goals.names)
        around = np.linalg.norm(old.positions - state.position, axis=1) <= old.widths / 2
        if name in old.names:
            index = old.names.index(name)
        else:
            index = int(around.argmax()) if around.any() else count
        if index == MAX_GOALS:
            raise RefusedError(f"There are {MAX_GOALS} goals, which is the most: `forget` them.")
        unused = (str(n) for n in range(count + 1, 2 * count + 2) if str(n) not in old.names)
        self._taught = name or (old.names[index] if index < count else next(unused))
        others = old.without([index])
        self.goals = KnownGoals(
            np.insert(others.positions, index, state.position, axis=0),
            np.insert(others.widths, index, width),
            (*others.names[:index], self._taught, *others.names[index:]),
            np.insert(others.orientations, index, state.orientation, axis=0),
        )
        replaced = " It replaces the one that had this number." if index < count else ""
        return describe_goal(self.goals, index) + replaced

    def teach_width(self, phase: Phase | None, state: State | None) -> str:
        """Widen or narrow the goal that was taught last, so that its edge is at the hand."""
        goals = self.goals
        if not goals.names:
            raise RefusedError("There is no goal yet: teach its centre first.")
        index = goals.names.index(self._taught if self._taught in goals.names else goals.names[-1])
        width = 2 * math.dist(self._require_rest(phase, state).position, goals.positions[index])
        if not LEAST_WIDTH <= width <= MOST_WIDTH:
            raise RefusedError(
                f"That makes the goal {width:.4f} m wide, outside {LEAST_WIDTH} to {MOST_WIDTH} m: "
                "guide the hand to the edge of the last goal."
            )
        widths = goals.widths.copy()
        widths[index] = width
        self.goals = replace(goals, widths=widths)
        return describe_goal(self.goals, index)

    def replace_goals(self, phase: Phase | None, goals: KnownGoals) -> str:
        _require_pause(phase)
        for name, position in zip(goals.names, goals.positions, strict=True):
            if not self._workspace.contains(position):
                raise RefusedError(
                    f"The goal {name} is outside the working space. Give goals in metres in the "
                    f"robot's base frame, or {WIDEN}."
                )
        self.goals = goals
        return f"There are {len(goals.names) or 'no'} known goals."

    def _require_rest(self, phase: Phase | None, state: State | None) -> State:
        _require_pause(phase)
        if state is None:
            raise RefusedError("The hand's position is not known: run `comanip doctor`.")
        if math.hypot(*state.velocity) > self._rest_speed:
            raise RefusedError("The hand is moving: hold it still.")
        return state


def _require_pause(phase: Phase | None) -> None:
    if phase not in (None, Phase.DISARMED, Phase.READY):
        raise RefusedError(f"Goals cannot change while the arm is {phase.value}: disarm it first.")
