"""The `goal_inference` node."""

from comanip.control.stages.goal_inference import GoalInference
from comanip.messages import PLANNING_PHASES, Phase, State
from comanip.ros.runtime.solving_node import SolvingNode


class GoalInferenceNode(SolvingNode):
    """State wakes it only in the phases in which it may have to answer."""

    stage_class = GoalInference

    def deliver(self, message: object) -> None:
        if isinstance(message, Phase):
            self.loop.set_lazy(self.inputs[State], message not in PLANNING_PHASES)
        super().deliver(message)
