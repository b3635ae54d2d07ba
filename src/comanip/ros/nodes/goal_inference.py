"""The `goal_inference` node."""

from comanip.control.stages.goal_inference import GoalInference
from comanip.messages import PLANNING_PHASES, Phase, State
from comanip.ros.runtime.solving_node import SolvingNode

READING_PERIOD = 0.03  # s; well within the backlog of state, even in a fast simulation


class GoalInferenceNode(SolvingNode):
    """State wakes it only in the phases in which it may have to answer."""

    stage_class = GoalInference

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.create_timer(READING_PERIOD, lambda: None)  # Any timer has the lazy topics read.

    def deliver(self, message: object) -> None:
        if isinstance(message, Phase):
            self.loop.set_lazy(self.inputs[State], message not in PLANNING_PHASES)
        super().deliver(message)
