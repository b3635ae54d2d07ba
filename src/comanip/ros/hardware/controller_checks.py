"""Checks of the impedance controller: that it runs, listens to us alone, and is set up well."""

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
from comanip.ros.hardware.controller_manager import ControllerState, ControllerSwitch
from comanip.ros.hardware.franka import explain_activation
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.poll import Poll
from comanip.settings.controller import CONTROLLERS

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
        self.switch = ControllerSwitch(node)
        self._state = ControllerState(node)
        self._parameters: dict[str, Any] = {}  # as the controller last told them
        self._node = node
        self._settings = settings = node.config.controller
        self._name = node.resolve_topic_name(settings.node_name)
        self._pose_topic = node.resolve_topic_name(settings.pose_topic)
        self._stiffness_topic = node.resolve_topic_name(settings.stiffness_topic)
        self._wanted = compute_controller_parameters(node.config, node.arm)
        self._lister = node.create_client(ListParameters, f"{self._name}/list_parameters")
        self._getter = node.create_client(GetParameters, f"{self._name}/get_parameters")
        self._names: list[str] = []
        self._poll = Poll(self._take)

    @property
    def is_active(self) -> bool:
        return bool(self._state.is_active)

    def run(self, may_start: bool) -> list[Finding]:
        """`may_start` says that the controller is known to stay where it is when activated."""
        self._state.ask()
        always = [self._check_rivals(), self._check_manager()]
        if problem := self._find_deafness():
            self._parameters, self._names = {}, []
        else:
            self._poll_parameters()
            if not self._parameters:
                problem = f"{self._name} has not told its parameters yet. {self._advise_listing()}"
        if problem:
            return [Finding(f.CONTROLLER, Level.ERROR, problem), *always]
        listening = f"{self._settings.description.title} listens on {self._pose_topic}."
        return [
            Finding(f.CONTROLLER, Level.OK, listening),
            self._check_activity(may_start),
            *self._check_frames(),
            *always,
            self._check_settings(),
        ]

    def _advise_listing(self) -> str:
        return f"If this lasts, see that `ros2 param list {self._name}` answers."

    def _check_manager(self) -> Finding:
        if problem := self.switch.find_problem():
            return Finding(f.MANAGER, Level.ERROR, problem)
        return Finding(f.MANAGER, Level.OK, "It is there to stop the controller.")

    def _check_activity(self, may_start: bool) -> Finding:
        if self._state.is_active is None or self._state.poll.is_old:
            return Finding(f.ACTIVE, Level.UNJUDGED, "The controller manager has not said.")
        if self._state.is_active:
            return Finding(f.ACTIVE, Level.OK, "The controller is active.")
        stopped = "The controller is stopped, so the robot holds the arm by itself."
        if may_start:
            return Finding(f.ACTIVE, Level.WARN, f"{stopped} Arming starts it again.")
        way_out = f"If it is patched as docs/hardware.md says: `{explain_activation(self._node)}`"
        return Finding(f.ACTIVE, Level.ERROR, f"{stopped} {way_out}")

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
            theirs, ours = self._parameters.get(name), self._wanted[name]
            if theirs != ours:
                problem = (
                    f"The controller's {name} is {theirs}, and ours is {ours}. Correct its "
                    "parameter and spawn it again, or set robot.tip_frame and robot.joint_prefix."
                )
                return [Finding(f.FRAMES, Level.ERROR, problem)]
        arm = self._node.arm
        return [Finding(f.FRAMES, Level.OK, f"It moves {arm.tip_frame} in {arm.root_frame}.")]

    def _check_rivals(self) -> Finding:
        settings, resolve = self._settings, self._node.resolve_topic_name
        description = settings.description
        ours = {settings.pose_topic, settings.stiffness_topic, settings.support_topic} - {""}
        others = {topic.format(node=settings.node_name) for topic in description.other_inputs}
        harm = "Its commands pass none of our limits"
        if description.sole_publisher:
            harm = "CRISP ignores a topic with two publishers"
        for topic in sorted(ours | others):
            if rivals := self._find_rivals(resolve(topic), is_ours=topic in ours):
                problem = f"{', '.join(rivals)} publishes on {resolve(topic)}"
                break
        else:
            problem = self._find_action_clients()
        if not problem:
            return Finding(f.RIVAL, Level.OK, "Nothing else commands the controller.")
        lingering = "A killed node lingers until DDS gives up on it, for about 20 s."
        return Finding(f.RIVAL, Level.ERROR, f"{problem}. {harm}: stop it. {lingering}")

    def _find_action_clients(self) -> str:
        """The graph shows an action's clients as the listeners of its status."""
        for name in self._settings.description.actions:
            action = f"{self._name}/{name}"
            if clients := self._node.get_subscriptions_info_by_topic(f"{action}/_action/status"):
                return f"{', '.join(map(_describe, clients))} can send goals to {action}"
        return ""

    def _find_rivals(self, topic: str, is_ours: bool) -> list[str]:
        publishers = self._node.get_publishers_info_by_topic(topic)
        names = [_full_name(publisher) for publisher in publishers]
        for own in (self._node.resolve_topic_name("authority"), UNKNOWN_NODE):
            if is_ours and own in names:
                del publishers[names.index(own)]
                break
        return [_describe(publisher) for publisher in publishers]

    def _check_settings(self) -> Finding:
        if self._poll.is_old:
            problem = f"{self._name} no longer tells its parameters. {self._advise_listing()}"
            return Finding(f.SETTINGS, Level.UNJUDGED, problem)
        harmful = find_harmful_parameters(self._node.config, self._wanted, self._parameters)
        if not harmful:
            return Finding(f.SETTINGS, Level.OK, "Its hold, damping and filters are sound.")
        lines = [
            f"{name} is {self._parameters[name]}, so {harm}: set it to {value}."
            for name, value, harm in harmful
        ]
        mend = "A launch with bringup:=false spawn:=true loads the controller anew with these."
        return Finding(f.SETTINGS, Level.ERROR, " ".join([*lines, mend]))

    def _poll_parameters(self) -> None:
        # One unknown name would empty the whole answer, so ask first which there are.
        if self._names:
            self._poll.ask(self._getter, GetParameters.Request(names=self._names))
        else:
            self._poll.ask(self._lister, ListParameters.Request())

    def _take(self, request: Any, answer: Any) -> None:
        if isinstance(request, ListParameters.Request):
            self._names = [name for name in answer.result.names if name in self._wanted]
            return
        self._parameters = {
            name: getattr(value, VALUE_FIELDS[value.type])
            for name, value in zip(request.names, answer.values, strict=False)
            if value.type in VALUE_FIELDS
        }


def _full_name(endpoint: Any) -> str:
    if endpoint.node_name == UNKNOWN_NODE:
        return UNKNOWN_NODE
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"


def _describe(endpoint: Any) -> str:
    return _full_name(endpoint).replace(UNKNOWN_NODE, "A node")
