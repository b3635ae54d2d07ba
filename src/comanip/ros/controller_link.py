"""The two streams from `authority` to the impedance controller."""

import math

from comanip.control.command_adapter import POSE_LEAD, CommandAdapter
from comanip.control.messages import Command, State
from comanip.control.topics import Delivery
from comanip.ros.interfaces import make_ros, qos, ros_class
from comanip.ros.node import ComanipNode
from comanip.ros.stiffness_port import open_stiffness_port

POSE = "geometry_msgs/msg/PoseStamped"
FILTER_SETTLING = 4  # time constants


class ControllerLink:
    """A controller may hold a far rest pose from before, so it first hears poses alone."""

    def __init__(self, node: ComanipNode) -> None:
        settings = node.config.controller
        self._node = node
        self._poses = node.create_publisher(
            ros_class(POSE), settings.pose_topic, qos(Delivery.EVENT, 1)
        )
        self.stiffness = open_stiffness_port(node)
        self._settle_time = 5 * POSE_LEAD + FILTER_SETTLING * settings.description.filter_time
        self._adapter: CommandAdapter | None = None
        self._listeners = 0
        self._heard_since = math.inf
        self._last: tuple[Command, State] | None = None

    @property
    def connected(self) -> bool:
        """Whether both streams flow."""
        return self._adapter is not None

    def send(self, command: Command, state: State) -> None:
        self._last = command, state
        if self._adapter is None:
            self._send_pose(command)
            self._connect(command.stamp)
        else:
            target = self._adapter.adapt(command, state, self.stiffness.held)
            self._send_pose(target)
            self.stiffness.send(target)

    def release(self) -> Command | None:
        """Send the last word, and return it. None if nothing was ever sent."""
        if self._last is None or self._adapter is None:
            return None
        target = self._adapter.release(*self._last)
        self.stiffness.send(target, urgent=True)
        self._send_pose(target)
        return target

    def _connect(self, stamp: float) -> None:
        # The controller is one listener and a recorder may be another, so each new one counts.
        listeners = self._poses.get_subscription_count()
        if listeners != self._listeners or stamp < self._heard_since:
            self._listeners, self._heard_since = listeners, stamp
        if listeners and stamp - self._heard_since >= self._settle_time:
            self._adapter = CommandAdapter(self._node.config)

    def _send_pose(self, command: Command) -> None:
        encoder = self._node.encoder
        pose = encoder.pose(command.position, command.orientation)
        self._poses.publish(make_ros(POSE, header=encoder.header(command.stamp), pose=pose))
