"""The `goal_inference` node."""

from comanip.control.goal_inference import GoalInference
from comanip.ros.solving_node import SolvingNode


class GoalInferenceNode(SolvingNode):
    stage_class = GoalInference
