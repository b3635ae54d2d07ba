"""The `trajectory_planner` node."""

from comanip.control.messages import State
from comanip.control.trajectory_planner import TrajectoryPlanner
from comanip.ros.solving_node import SolvingNode


class TrajectoryPlannerNode(SolvingNode):
    stage_class = TrajectoryPlanner
    lazy_inputs = (State,)
