"""Known goals, taught by guiding the hand to them."""

import math

import numpy as np

from comanip.config import Config
from comanip.control.safety.workspace import Workspace
from comanip.errors import RefusedError
from comanip.messages import KnownGoals, Phase, State
from comanip.model.arm import Arm

LEAST_WIDTH, MOST_WIDTH = 0.001, 0.5  # m
NO_GOALS = KnownGoals(np.empty((0, 3)), np.empty(0))


class GoalTeacher:
    """Each method changes `goals` and says what it did, or raises RefusedError."""

    def __init__(self, arm: Arm, config: Config, goals: KnownGoals = NO_GOALS) -> None:
        self.goals = goals
        self._workspace = Workspace(arm, config.limits)
        self._rest_speed = config.onset.rest_speed

    def teach_goal(self, phase: Phase | None, state: State | None, width: float) -> str:
        """Add a goal at the hand. It replaces those that it would lie in."""
        state = self._require_rest(phase, state)
        if not self._workspace.contains(state.position) or any(
            self._workspace.compute_wall_offset(state)
        ):
            raise RefusedError(
                "The hand is in the soft walls of the working space, or beyond them: guide it "
                "inside, or widen limits.workspace_min and limits.workspace_max."
            )
        old = self.goals
        kept = np.linalg.norm(old.positions - state.position, axis=1) > old.widths / 2
        self.goals = KnownGoals(
            np.vstack((old.positions[kept], state.position)), np.append(old.widths[kept], width)
        )
        return self._describe_last() + (
            "" if kept.all() else " It replaces the one that was there."
        )

    def teach_width(self, phase: Phase | None, state: State | None) -> str:
        """Widen or narrow the last goal, so that its edge is at the hand."""
        if not len(self.goals.widths):
            raise RefusedError("There is no goal yet: teach its centre first.")
        width = 2 * math.dist(self._require_rest(phase, state).position, self.goals.positions[-1])
        if not LEAST_WIDTH <= width <= MOST_WIDTH:
            raise RefusedError(
                f"That makes the goal {width:.4f} m wide, outside {LEAST_WIDTH} to {MOST_WIDTH} m: "
                "guide the hand to the edge of the last goal."
            )
        self.goals = KnownGoals(self.goals.positions, np.append(self.goals.widths[:-1], width))
        return self._describe_last()

    def clear_goals(self, phase: Phase | None) -> str:
        _require_pause(phase)
        self.goals = NO_GOALS
        return "There are no known goals."

    def _require_rest(self, phase: Phase | None, state: State | None) -> State:
        _require_pause(phase)
        if state is None:
            raise RefusedError("The hand's position is not known: run `comanip doctor`.")
        if math.hypot(*state.velocity) > self._rest_speed:
            raise RefusedError("The hand is moving: hold it still.")
        return state

    def _describe_last(self) -> str:
        place = ", ".join(f"{value:.3f}" for value in self.goals.positions[-1])
        widths = self.goals.widths
        return f"Goal {len(widths)} is at ({place}) m, {1e3 * widths[-1]:.0f} mm wide."


def _require_pause(phase: Phase | None) -> None:
    if phase not in (None, Phase.DISARMED, Phase.READY):
        raise RefusedError(f"Goals cannot change while the arm is {phase.value}: disarm it first.")
