"""The way by which a stiffness reaches the controller: a topic, or Franka's service."""

import math
import time
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.messages import Command
from comanip.messages.topics import NUMBERS, Delivery
from comanip.ros.hardware.franka import require_franka_type
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.template import MessageTemplate

REPEAT_PERIOD = 0.25  # s; a controller that was restarted or released must hear it again
TOPIC_REPEAT_PERIOD = 0.04  # s
ANSWER_TIMEOUT = 0.5  # s, after which a call is given up and made again
LEAST_CALL_GAP = 0.02  # s; the controller's own filter smooths over ten times as long


class StiffnessTopic:
    """Publishes each change at once, and repeats what stays: CRISP forgets it on activation."""

    held: Array | None = None
    silence = 0.0

    def __init__(self, node: ComanipNode) -> None:
        settings = node.config.controller
        self._encoder = node.encoder
        self._type = settings.description.stiffness_type
        self._template = MessageTemplate(self._build, 6)
        self._publisher = node.create_publisher(
            ros_class(self._type), settings.stiffness_topic, qos(Delivery.EVENT, 1)
        )
        self._sent: list[float] = []
        self._sent_at = -math.inf

    def send(self, command: Command, urgent: bool = False) -> None:
        stiffness = command.stiffness.tolist()
        is_due = abs(command.stamp - self._sent_at) >= TOPIC_REPEAT_PERIOD
        if urgent or is_due or stiffness != self._sent:
            self._sent, self._sent_at = stiffness, command.stamp
            stamp = None if self._type == NUMBERS else command.stamp
            self._publisher.publish(self._template.fill(stamp, stiffness))

    def _build(self, stamp: float, stiffness: Array) -> Any:
        if self._type == NUMBERS:
            return self._encoder.numbers(stiffness)
        wrench = self._encoder.wrench(stiffness[:3], stiffness[3:])
        return make_ros(self._type, header=self._encoder.header(stamp), wrench=wrench)


class StiffnessService:
    """Calls without ever waiting, one call at a time, and knows what may still be in force."""

    def __init__(self, node: ComanipNode) -> None:
        settings = node.config.controller
        self._type = require_franka_type(settings.description.stiffness_type)
        # The controller's own. The robot's `service_server` has one of the same name and type,
        # which has no effect on torque control.
        self._client = node.create_client(self._type, settings.stiffness_topic)
        self.held: Array | None = None  # the most that was confirmed, or asked for since
        self._asked = np.full(6, math.nan)
        self._asked_at = self._stamp = -math.inf
        self._unanswered_since = math.inf
        self._call: Any = None

    @property
    def silence(self) -> float:
        """For how long, in seconds on the robot's clock, calls have had no good answer."""
        self._collect_answer()
        return max(self._stamp - self._unanswered_since, 0.0)

    def send(self, command: Command, urgent: bool = False) -> None:
        now, self._stamp = time.monotonic(), command.stamp
        self._collect_answer()
        changed = not np.array_equal(command.stiffness, self._asked)
        if self._call is not None:
            wait = ANSWER_TIMEOUT
        else:
            wait = LEAST_CALL_GAP if changed else REPEAT_PERIOD
        if now - self._asked_at >= wait or (urgent and changed):
            self._ask(command.stiffness, now)

    def _collect_answer(self) -> None:
        if self._call is not None and self._call.done():
            if self._call.result().success:
                self.held, self._unanswered_since = self._asked[:3], math.inf
            self._call = None

    def _ask(self, stiffness: Array, now: float) -> None:
        if self._call is not None:
            self._client.remove_pending_request(self._call)
        self._asked, self._asked_at = stiffness, now
        self._unanswered_since = min(self._unanswered_since, self._stamp)
        self.held = stiffness[:3] if self.held is None else np.maximum(self.held, stiffness[:3])
        self._call = self._client.call_async(self._type.Request(cartesian_stiffness=stiffness))


def open_stiffness_port(node: ComanipNode) -> StiffnessTopic | StiffnessService:
    by_service = node.config.controller.description.stiffness_by_service
    return StiffnessService(node) if by_service else StiffnessTopic(node)
