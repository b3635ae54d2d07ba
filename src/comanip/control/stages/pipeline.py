"""The four stages in lockstep, without ROS."""

import math
from collections import defaultdict
from typing import Protocol

from comanip.config import Config
from comanip.control.safety.liveness import HEARTBEAT_PERIOD, WATCHED_NODES
from comanip.control.stages.authority import Authority
from comanip.control.stages.goal_inference import GoalInference
from comanip.control.stages.state_estimator import StateEstimator
from comanip.control.stages.trajectory_planner import TrajectoryPlanner
from comanip.inference.profile import Profile
from comanip.messages import Heartbeat, Tick
from comanip.model.arm import Arm


class Stage(Protocol):
    """A node's logic, without ROS and without a clock: messages in, messages out."""

    @property
    def inputs(self) -> tuple[type, ...]: ...

    @property
    def outputs(self) -> tuple[type, ...]: ...

    def handle(self, message: object) -> list[object]:
        """Take one message of an input type, and return what follows from it, in order."""


class Bus:
    """Delivers each message to the other stages that take it, at once and in order."""

    def __init__(self, *stages: Stage) -> None:
        self._readers: dict[type, list[Stage]] = defaultdict(list)
        for stage in stages:
            for kind in stage.inputs:
                self._readers[kind].append(stage)

    def send(self, message: object) -> list[object]:
        """Deliver one message, and return all that follows from it."""
        queue = [message]
        senders: list[Stage | None] = [None]
        for waiting, sender in zip(queue, senders, strict=True):  # they grow while they are read
            for stage in self._readers[type(waiting)]:
                if stage is not sender and (said := stage.handle(waiting)):
                    queue += said
                    senders += [stage] * len(said)
        return queue[1:]


class Pipeline(Bus):
    """Send it the robot's samples and `Request`s, and let time pass."""

    def __init__(self, arm: Arm, config: Config, profile: Profile) -> None:
        self._period = 1 / config.task.rate
        self._last_beat = -math.inf
        self.authority = Authority(arm, config, profile)
        self.state_estimator = StateEstimator(arm, config, profile)
        super().__init__(
            self.state_estimator,
            GoalInference(arm, config, profile),
            TrajectoryPlanner(arm, config, profile, timed=False),
            self.authority,
        )

    def let_time_pass(self, now: float) -> list[object]:
        """Call this after each sample, and every millisecond. It sends a `Tick` if one is due."""
        is_due = now >= self.authority.liveness.schedule_tick(self._period)
        return self.send(Tick(now)) if is_due else []

    def send(self, message: object) -> list[object]:
        if isinstance(message, Tick) and abs(message.now - self._last_beat) >= HEARTBEAT_PERIOD:
            self._last_beat = message.now
            # Stages in one process live and die together.
            for node in WATCHED_NODES:
                self.authority.handle(Heartbeat(node))
        return super().send(message)
