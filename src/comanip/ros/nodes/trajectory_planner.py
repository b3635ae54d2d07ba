"""The `trajectory_planner` node."""

from comanip.control.stages.trajectory_planner import TrajectoryPlanner
from comanip.messages import State
from comanip.ros.runtime.solving_node import SolvingNode


class TrajectoryPlannerNode(SolvingNode):
    stage_class = TrajectoryPlanner
    lazy_inputs = (State,)
