"""The four stages in lockstep, without ROS."""

from collections import defaultdict

from comanip.config import Config
from comanip.control.authority import Authority
from comanip.control.goal_inference import GoalInference
from comanip.control.liveness import WATCHED_NODES
from comanip.control.messages import Heartbeat, Tick
from comanip.control.stage import Stage
from comanip.control.state_estimator import StateEstimator
from comanip.control.trajectory_planner import TrajectoryPlanner
from comanip.inference.profile import Profile
from comanip.model.arm import Arm


class Bus:
    """Delivers each message to the stages that take it, at once and in order."""

    def __init__(self, *stages: Stage) -> None:
        self._readers: dict[type, list[Stage]] = defaultdict(list)
        for stage in stages:
            for kind in stage.inputs:
                self._readers[kind].append(stage)

    def send(self, message: object) -> list[object]:
        """Deliver one message, and return all that follows from it."""
        queue = [message]
        for waiting in queue:  # the queue grows while it is read
            for stage in self._readers[type(waiting)]:
                queue += stage.handle(waiting)
        return queue[1:]


class Pipeline(Bus):
    """Send it `JointSample`s, `Request`s and a `Tick` per command period."""

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self.authority = Authority(arm, config, profile)
        super().__init__(
            StateEstimator(arm, config, profile),
            GoalInference(arm, config, profile),
            TrajectoryPlanner(arm, config, profile, timed=False),
            self.authority,
        )

    def send(self, message: object) -> list[object]:
        if isinstance(message, Tick):
            # Stages in one process live and die together.
            for node in WATCHED_NODES:
                self.authority.handle(Heartbeat(node))
        return super().send(message)
