"""The streams from `authority` to the impedance controller."""

import math

from comanip.control.controllers.adapter import CommandAdapter, make_adapter
from comanip.messages import Command, State
from comanip.messages.encoding import Encoder
from comanip.messages.topics import Delivery
from comanip.ros.hardware.controller_manager import ControllerSwitch
from comanip.ros.hardware.stiffness_port import open_stiffness_port
from comanip.ros.hardware.support_port import SupportTopic
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.template import MessageTemplate

POSE = "geometry_msgs/msg/PoseStamped"
# Names on heartbeats, for the watchdog: the streams flow; they have ended with the arm safe.
LINK, PARTED = "controller_link", "controller_link parted"
POSES_FIRST = 0.1  # s
FILTER_SETTLING = 4  # time constants
STUCK_SERVICE = 0.3  # s without an answer from a stiffness service, before it is not relied on
SERVICE_SILENCE = 2.0  # s without an answer from a stiffness service, before that is a fault


def make_pose_template(encoder: Encoder) -> MessageTemplate:
    """For a PoseStamped, from a position and a quaternion."""
    return MessageTemplate(
        lambda t, x: make_ros(POSE, header=encoder.header(t), pose=encoder.pose(x[:3], x[3:])), 7
    )


class ControllerLink:
    """A controller may hold a far rest pose from before, so it first hears poses alone."""

    def __init__(self, node: ComanipNode) -> None:
        settings = node.config.controller
        self.switch = ControllerSwitch(node)
        self._node = node
        self._poses = node.create_publisher(
            ros_class(POSE), settings.pose_topic, qos(Delivery.EVENT, 1)
        )
        self._template = make_pose_template(node.encoder)
        self._stiffness = open_stiffness_port(node)
        self._support = SupportTopic(node) if settings.support_topic else None
        self._settle_time = POSES_FIRST + FILTER_SETTLING * settings.description.filter_time
        self._adapter: CommandAdapter | None = None
        self._poses_since = math.inf
        self._has_stopped = False  # for the present spell of stale state

    @property
    def connected(self) -> bool:
        """Whether the streams flow."""
        return self._adapter is not None

    def find_problem(self) -> str:
        """Why commands do not take effect. Empty if they do."""
        if self._adapter is None:
            return "The controller has only just been found: wait a moment."
        if problem := self.switch.find_problem():
            return problem
        if self._stiffness.silence > SERVICE_SILENCE:
            service = self._node.config.controller.stiffness_topic
            return f"{service} does not answer: restart the controller."
        return ""

    def send(self, command: Command, state: State, allowed: bool) -> None:
        """`allowed` says that the controller is there, and reads a pose as we mean it."""
        if not allowed:
            if self._adapter:
                self.switch.stop()
                self._stiffness.send(self._adapter.part(command), urgent=True)
            self._adapter, self._poses_since = None, math.inf
        elif self._adapter:
            self._adapter.is_stuck = self._stiffness.silence > STUCK_SERVICE
            target = self._adapter.adapt(command, state, self._stiffness.held)
            self._stop_if_needed(self._adapter.must_stop)
            self._send(target, urgent=self._adapter.must_stop)
        else:
            self._send_pose(command)
            self._poses_since = min(self._poses_since, command.stamp)
            if command.stamp - self._poses_since >= self._settle_time:
                self._adapter = make_adapter(self._node.config)

    def part(self, hold: Command) -> Command | None:
        """Leave this hold behind, or else a stopped controller. Returns what was sent."""
        if self._adapter is None:
            return None
        target = self._adapter.part(hold)
        if self._adapter.must_stop or self.switch.is_starting:
            self._stop_once()
        self._send(target, urgent=True)
        return target

    def _stop_if_needed(self, must_stop: bool) -> None:
        if not must_stop:
            self._has_stopped = False
        elif not self.switch.is_starting:  # The driver's loop waits for the robot meanwhile.
            self._stop_once()

    def _stop_once(self) -> None:
        if not self._has_stopped or self.switch.is_starting:
            self._has_stopped = True
            self.switch.stop()

    def _send(self, target: Command, urgent: bool = False) -> None:
        self._send_pose(target)
        self._stiffness.send(target, urgent)
        if self._support:
            self._support.send(target, urgent)

    def _send_pose(self, command: Command) -> None:
        pose = command.position.tolist() + command.orientation.tolist()
        self._poses.publish(self._template.fill(command.stamp, pose))
