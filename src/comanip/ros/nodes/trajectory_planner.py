"""The `trajectory_planner` node."""

from comanip.control.stages.trajectory_planner import TrajectoryPlanner
from comanip.messages import Goal, Pace, State
from comanip.messages.encoding import peek_stamp
from comanip.ros.runtime.solving_node import SolvingNode

ROUNDING = 1e-6  # s


class TrajectoryPlannerNode(SolvingNode):
    """It decodes only the states that goals were estimated at."""

    stage_class = TrajectoryPlanner
    inputs_on_demand = (State,)
    lazy_inputs = (Pace,)  # It precedes its goal.

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._unread: list[bytes] = []

    def deliver(self, message: object) -> None:
        if isinstance(message, Goal):
            self._deliver_state(message.stamp + ROUNDING)
        super().deliver(message)

    def _deliver_state(self, stamp: float) -> None:
        states = self.inputs[State]
        waiting = self._unread + [raw for *_, raw in self.loop.take(states)]
        self._unread = []
        while waiting and peek_stamp(waiting[-1]) > stamp:
            self._unread.insert(0, waiting.pop())
        del self._unread[: -states.qos_profile.depth]
        if waiting:
            states.callback(waiting[-1])
