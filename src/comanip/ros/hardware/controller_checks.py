"""Checks of the impedance controller: that it listens, to us alone, with harmless settings."""

import time
from typing import Any

from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy

from comanip.control.controllers.parameters import (
    TIP_PARAMETERS,
    compute_controller_parameters,
    find_harmful_parameters,
)
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.ros.runtime.node import ComanipNode
from comanip.settings.controller import CONTROLLERS, CRISP_CEILING

ANSWER_TIMEOUT = 2.0  # s
UNKNOWN_NODE = "_NODE_NAME_UNKNOWN_"  # DDS tells of an endpoint a moment before its node
VALUE_FIELDS = {
    Parameter.Type.BOOL.value: "bool_value",
    Parameter.Type.INTEGER.value: "integer_value",
    Parameter.Type.DOUBLE.value: "double_value",
    Parameter.Type.STRING.value: "string_value",
    Parameter.Type.STRING_ARRAY.value: "string_array_value",
}


class ControllerChecks:
    """Call `run` a few times a second: each call also asks for the parameters anew."""

    def __init__(self, node: ComanipNode) -> None:
        self.parameters: dict[str, Any] = {}  # as the controller last told them
        self.ceiling_lowered = False  # by the watchdog, until the controller shows it back up
        self._node = node
        self._settings = settings = node.config.controller
        self._name = node.resolve_topic_name(settings.node_name)
        self._pose_topic = node.resolve_topic_name(settings.pose_topic)
        self._stiffness_topic = node.resolve_topic_name(settings.stiffness_topic)
        self._wanted = compute_controller_parameters(node.config, node.arm)
        self._lister = node.create_client(ListParameters, f"{self._name}/list_parameters")
        self._getter = node.create_client(GetParameters, f"{self._name}/get_parameters")
        self._names: list[str] = []
        self._call: tuple[Any, Any, float] | None = None

    @property
    def blocked(self) -> bool:
        """Whether CRISP now drops our commands, by its rule against a second publisher."""
        topics = (self._pose_topic, self._stiffness_topic)
        sole = self._settings.description.sole_publisher
        return sole and any(self._node.count_publishers(topic) > 1 for topic in topics)

    def run(self) -> list[Finding]:
        if problem := self._find_deafness():
            self.parameters, self._names = {}, []
        else:
            self._poll_parameters()
            if not self.parameters:
                problem = (
                    f"{self._name} has not told its parameters yet. If this lasts, see that "
                    f"`ros2 param list {self._name}` answers."
                )
        if problem:
            return [Finding(f.CONTROLLER, Level.ERROR, problem), self._check_rivals()]
        listening = f"{self._settings.description.title} listens on {self._pose_topic}."
        return [
            Finding(f.CONTROLLER, Level.OK, listening),
            *self._check_frames(),
            self._check_rivals(),
            self._check_settings(),
        ]

    def _find_deafness(self) -> str:
        description = self._settings.description
        by_topic = not description.stiffness_by_service
        listener = self._find_listener(self._pose_topic)
        if listener is None:
            return f"{self._name} does not listen on {self._pose_topic}. {self._guess_why()}"
        if listener.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
            return f"{self._name} asks for transient-local targets: make its QoS volatile."
        if by_topic and self._find_listener(self._stiffness_topic) is None:
            return (
                f"{self._name} takes no stiffness on {self._stiffness_topic}. "
                "Update the controller: CRISP 2.1.0 has no such topic yet."
            )
        if not by_topic and self._stiffness_topic not in dict(
            self._node.get_service_names_and_types()
        ):
            return f"There is no service {self._stiffness_topic}: use franka_ros2 3.4.0 or later."
        return ""

    def _find_listener(self, topic: str) -> Any:
        listeners = self._node.get_subscriptions_info_by_topic(topic)
        return next((one for one in listeners if _full_name(one) == self._name), None)

    def _guess_why(self) -> str:
        for topic, _ in self._node.get_topic_names_and_types():
            for name, controller in CONTROLLERS.items():
                if topic.rpartition("/")[2] != controller.pose_topic.rpartition("/")[2]:
                    continue
                for listener in self._node.get_subscriptions_info_by_topic(topic):
                    if listener.node_name not in ("recorder", UNKNOWN_NODE):
                        return (
                            f"{_full_name(listener)} listens on {topic}. If that is the "
                            f"controller, set controller.name to {name} and controller.node to "
                            f"{listener.node_name}, and use the namespace "
                            f"{listener.node_namespace}."
                        )
        return "Spawn it, and see `ros2 control list_controllers`."

    def _check_frames(self) -> list[Finding]:
        """Franka's example has no frame to set, so its pose is compared with ours instead."""
        if self._settings.name not in TIP_PARAMETERS:
            return []
        for name in (TIP_PARAMETERS[self._settings.name], "joints"):
            theirs, ours = self.parameters.get(name), self._wanted[name]
            if theirs != ours:
                problem = (
                    f"The controller's {name} is {theirs}, and ours is {ours}. Correct its "
                    "parameter and spawn it again, or set robot.tip_frame and robot.joint_prefix."
                )
                return [Finding(f.FRAMES, Level.ERROR, problem)]
        arm = self._node.arm
        return [Finding(f.FRAMES, Level.OK, f"It moves {arm.tip_frame} in {arm.root_frame}.")]

    def _check_rivals(self) -> Finding:
        description = self._settings.description
        ours = {self._pose_topic: ["authority"]}
        if not description.stiffness_by_service:
            ours[self._stiffness_topic] = ["authority"]
            ours[self._stiffness_topic] += [] if description.sole_publisher else ["watchdog"]
        for topic in description.other_inputs:
            ours[self._node.resolve_topic_name(topic.format(node=self._settings.node_name))] = []
        if self._settings.support_topic:
            ours[self._node.resolve_topic_name(self._settings.support_topic)] = ["authority"]
        for topic, allowed in ours.items():
            if rivals := self._find_rivals(topic, allowed):
                harm = "CRISP ignores a topic with two publishers"
                if not (description.sole_publisher and allowed):
                    harm = "its commands pass none of our limits"
                problem = (
                    f"{', '.join(rivals)} publishes on {topic}, and {harm}: stop it. "
                    "A killed node lingers until DDS gives up on it, for about 20 s."
                )
                return Finding(f.RIVAL, Level.ERROR, problem)
        return Finding(f.RIVAL, Level.OK, "Nothing else commands the controller.")

    def _find_rivals(self, topic: str, allowed: list[str]) -> list[str]:
        publishers = self._node.get_publishers_info_by_topic(topic)
        names = [_full_name(publisher) for publisher in publishers]
        for name in allowed:
            for own in (self._node.resolve_topic_name(name), UNKNOWN_NODE):
                if own in names:
                    names.remove(own)
                    break
        return ["A node" if name == UNKNOWN_NODE else name for name in names]

    def _check_settings(self) -> Finding:
        if self.ceiling_lowered or self.parameters.get(CRISP_CEILING) == 0:
            problem = (
                f"The watchdog has released the arm, by setting {CRISP_CEILING} to 0. It undoes "
                "that within two seconds, once authority alone commands the controller."
            )
            return Finding(f.SETTINGS, Level.ERROR, problem)
        harmful = find_harmful_parameters(self._node.config, self._wanted, self.parameters)
        if not harmful:
            return Finding(f.SETTINGS, Level.OK, "Damping and filters are sound.")
        lines = [
            f"{name} is {self.parameters[name]}, so {harm}: set it to {value}."
            for name, value, harm in harmful
        ]
        mend = f"Correct the controller's file as config/controllers/{self._settings.name}.yaml "
        return Finding(f.SETTINGS, Level.ERROR, " ".join([*lines, f"{mend}has it."]))

    def _poll_parameters(self) -> None:
        if self._call:
            client, call, asked = self._call
            if not call.done() and time.monotonic() - asked < ANSWER_TIMEOUT:
                return
            client.remove_pending_request(call)
        # One unknown name would empty the whole answer, so ask first which there are.
        if self._names:
            client, request = self._getter, GetParameters.Request(names=self._names)
        else:
            client, request = self._lister, ListParameters.Request()
        self._call = None
        if client.service_is_ready():
            call = client.call_async(request)
            call.add_done_callback(lambda done: self._take(request, done.result()))
            self._call = client, call, time.monotonic()

    def _take(self, request: Any, answer: Any) -> None:
        if isinstance(request, ListParameters.Request):
            self._names = [name for name in answer.result.names if name in self._wanted]
            return
        self.parameters = {
            name: getattr(value, VALUE_FIELDS[value.type])
            for name, value in zip(request.names, answer.values, strict=False)
            if value.type in VALUE_FIELDS
        }


def _full_name(endpoint: Any) -> str:
    if endpoint.node_name == UNKNOWN_NODE:
        return UNKNOWN_NODE
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
