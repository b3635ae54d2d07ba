"""The simulated controller as a node of its own, under the real one's name and interfaces."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages.checks import LARGEST_ELEMENT
from comanip.messages.encoding import read_quaternion, read_vector
from comanip.messages.topics import NUMBERS, WRENCH, Delivery
from comanip.ros.hardware.controller_link import POSE
from comanip.ros.hardware.controller_manager import SIMULATED_STATE, SIMULATED_SWITCH
from comanip.ros.hardware.franka import require_franka_type
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.loop import Loop
from comanip.sim.rig import Rig

RECOUNT_PERIOD = 0.05  # s between looks for a second publisher
ROBOT_STIFFNESS_SERVICE = "service_server/set_cartesian_stiffness"


class SimulatedController(Node):
    """Takes targets and parameters as the real controller does, and passes them to the rig."""

    def __init__(self, simulator: Node, config: Config, rig: Rig) -> None:
        settings = config.controller
        super().__init__(
            settings.node_name, namespace=simulator.get_namespace(), use_global_arguments=False
        )
        self.loop = Loop(self)
        self._rig, self._description = rig, settings.description
        self._checks_frame = settings.name == "mayr"
        self._rivals: dict[str, tuple[float, bool]] = {}
        self.declare_parameters("", list(rig.law.parameters.items()))
        self.add_on_set_parameters_callback(self._configure)
        self.create_service(SetBool, SIMULATED_SWITCH, self._switch)
        self.create_service(Trigger, SIMULATED_STATE, self._tell_state)
        self._subscribe(POSE, settings.pose_topic, self._take_pose)
        if settings.support_topic:
            self._subscribe(WRENCH, settings.support_topic, self._take_support)
        if self._description.stiffness_by_service:
            self._serve_stiffness(settings.stiffness_topic)
        else:
            self._subscribe(
                self._description.stiffness_type, settings.stiffness_topic, self._take_stiffness
            )

    def _switch(self, request: Any, reply: Any) -> Any:
        """Stands in for the controller manager."""
        rig = self._rig
        rig.start_controller() if request.data else rig.stop_controller()
        reply.success = rig.controller_is_active == request.data
        reply.message = rig.reflex and f"The robot is stopped by a reflex: {rig.reflex}."
        return reply

    def _tell_state(self, _: Any, reply: Any) -> Any:
        reply.success = self._rig.controller_is_active
        return reply

    def _subscribe(self, ros_type: str, topic: str, take: Any) -> None:
        def receive(ros: Any) -> None:
            if not (self._description.sole_publisher and self._has_rival(topic)):
                take(ros)

        self.create_subscription(ros_class(ros_type), topic, receive, qos(Delivery.EVENT, 1))

    def _has_rival(self, topic: str) -> bool:
        now = time.monotonic()
        if topic not in self._rivals or now - self._rivals[topic][0] > RECOUNT_PERIOD:
            self._rivals[topic] = now, self.count_publishers(topic) > 1
        return self._rivals[topic][1]

    def _is_in_frame(self, ros: Any) -> bool:
        return not self._checks_frame or ros.header.frame_id == self._rig.arm.root_frame

    def _take_support(self, ros: Any) -> None:
        if self._is_in_frame(ros):
            self._pass_on(self._rig.send_support, _read_wrench(ros))

    def _take_pose(self, ros: Any) -> None:
        if self._is_in_frame(ros):
            pose = ros.pose
            parts = read_vector(pose.position), read_quaternion(pose.orientation)
            self._pass_on(self._rig.send_pose, *parts)

    def _take_stiffness(self, ros: Any) -> None:
        is_list = self._description.stiffness_type == NUMBERS
        if len(stiffness := np.array(ros.data) if is_list else _read_wrench(ros)) == 6:
            self._pass_on(self._rig.send_stiffness, stiffness)

    def _pass_on(self, send: Callable[..., None], *parts: Array) -> None:
        """The physics would not survive every number that can be published."""
        if all(abs(number) <= LARGEST_ELEMENT for part in parts for number in part.tolist()):
            send(*parts)

    def _serve_stiffness(self, name: str) -> None:
        service_type = require_franka_type(self._description.stiffness_type)
        service: Any = self.create_service(service_type, name, self._answer_stiffness)
        respond = service.send_response

        def respond_unless_hung(*reply: Any) -> None:
            if not self._rig.conditions.service_hangs:
                respond(*reply)

        service.send_response = respond_unless_hung
        self.create_service(service_type, ROBOT_STIFFNESS_SERVICE, self._refuse_stiffness)

    def _answer_stiffness(self, request: Any, reply: Any) -> Any:
        stiffness = np.array(request.cartesian_stiffness)
        reply.success = bool(np.isfinite(stiffness).all() and (stiffness >= 0).all())
        if reply.success:
            self._rig.send_stiffness(stiffness)
        else:
            reply.error = "Each stiffness must be finite, and zero or more."
        return reply

    def _refuse_stiffness(self, _: Any, reply: Any) -> Any:
        """The robot's namesake sets its internal controller, and not while another one runs."""
        reply.error = "The robot takes no settings while a controller is active."
        self.get_logger().error(f"{ROBOT_STIFFNESS_SERVICE} was called. {reply.error}")
        return reply

    def _configure(self, parameters: list[Any]) -> SetParametersResult:
        changes = {parameter.name: parameter.value for parameter in parameters}
        for name, value in changes.items():
            least = -1.0 if self._rig.law.defaults.get(name) == -1 else 0.0  # −1 means automatic
            if isinstance(value, float) and not least <= value < math.inf:
                return SetParametersResult(successful=False, reason=f"{name} is out of range.")
        self._rig.law.configure(changes)
        return SetParametersResult(successful=True)


def _read_wrench(ros: Any) -> Array:
    return np.concatenate((read_vector(ros.wrench.force), read_vector(ros.wrench.torque)))
