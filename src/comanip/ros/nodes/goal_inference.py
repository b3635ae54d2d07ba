"""The `goal_inference` node."""

import time

from comanip.control.stages.goal_inference import GoalInference
from comanip.messages import PLANNING_PHASES, Goal, Phase, State
from comanip.ros.runtime.solving_node import SolvingNode

NAP = 0.6  # of the time from one goal to the next


class GoalInferenceNode(SolvingNode):
    """State wakes it only in the phases in which it may have to answer, and not just after."""

    stage_class = GoalInference

    def __init__(self, name: str) -> None:
        self._has_answered = False
        super().__init__(name)

    def turn(self, timeout: float) -> None:
        super().turn(timeout)
        if self._has_answered:
            self._has_answered = False
            time.sleep(NAP / self.config.task.replan_rate)

    def emit(self, message: object) -> None:
        self._has_answered |= isinstance(message, Goal)
        super().emit(message)

    def deliver(self, message: object) -> None:
        if isinstance(message, Phase):
            self.loop.set_lazy(self.inputs[State], message not in PLANNING_PHASES)
        super().deliver(message)
