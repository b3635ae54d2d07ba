"""Stopping and starting the controller through ros2_control's controller manager.

A Franka whose controller is stopped ends its torque control, and holds its posture by itself.
Our simulator has no manager, and offers two plain services in its place.
"""

import contextlib
import time
from typing import Any

from std_srvs.srv import SetBool, Trigger

from comanip.ros.runtime.interfaces import ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.poll import ANSWER_TIMEOUT, Poll

MANAGER = "controller_manager"
SIMULATED_SWITCH = "comanip/sim/switch_controller"  # SetBool: true starts it
SIMULATED_STATE = "comanip/sim/controller_is_active"  # Trigger
REPEAT_TIME = 0.3  # s after which a stop that is not confirmed is asked for again, at first
STOP_ATTEMPTS = 3  # that the manager may refuse; one that is silent is asked on
START_TIMEOUT = 10.0  # s
NO_MESSAGES = (
    "controller_manager_msgs is not installed, so nothing could stop the controller in an "
    "emergency. Install ros-$ROS_DISTRO-controller-manager-msgs, or source the workspace that "
    "holds it, and launch again."
)


def connect_to_manager(node: ComanipNode, service: str, type_name: str) -> Any:
    """A client of one of the manager's services. None if its types are not installed."""
    with contextlib.suppress(ImportError):
        ros_type = ros_class(f"controller_manager_msgs/srv/{type_name}")
        return node.create_client(ros_type, f"{MANAGER}/{service}")
    return None


class ControllerSwitch:
    """Never waits for an answer: call `advance` regularly."""

    def __init__(self, node: ComanipNode) -> None:
        self.refusal = ""  # why the last request failed
        self.has_stopped = False  # whether that request was to stop
        self._node = node
        self._name = node.config.controller.node_name
        self._manager = connect_to_manager(node, "switch_controller", "SwitchController")
        self._simulator = node.create_client(SetBool, SIMULATED_SWITCH)
        self._wanted: bool | None = None  # whether it is to be active; None once that is settled
        self._call: tuple[Any, Any] | None = None
        self._asked_at = 0.0
        self._patience = REPEAT_TIME
        self._refusals = 0

    @property
    def is_starting(self) -> bool:
        return self._wanted is True

    def find_problem(self) -> str:
        """Why the controller could not be stopped. Empty if it could."""
        if _choose(self._manager, self._simulator):
            return ""
        if self._manager is None:
            return NO_MESSAGES
        return (
            f"There is no service {self._node.resolve_topic_name(self._manager.srv_name)}, so "
            "nothing could stop the controller. Start the bring-up, in this namespace."
        )

    def stop(self) -> None:
        self._wanted, self.has_stopped = False, True
        self._patience, self._refusals = REPEAT_TIME, 0
        self._ask()

    def start(self) -> None:
        """It is asked for once only, since a late start would surprise people."""
        self._wanted, self.has_stopped = True, False
        self._ask()

    def advance(self) -> None:
        if self._wanted is None:
            return
        waited = time.monotonic() - self._asked_at
        if self._call and self._call[1].done():
            answer, self._call = self._call[1].result(), None
            self._take(answer)
        elif self.is_starting and waited > START_TIMEOUT:
            self._wanted, self.refusal = None, "The controller manager does not answer."
        elif not self.is_starting and waited > self._patience:
            if self._call:  # A slow manager's answer must be heard in the end.
                self._patience = min(2 * self._patience, START_TIMEOUT)
            self._ask()

    def finish(self) -> bool:
        """For a node that ends: serve it until a stop is confirmed, and say whether it was."""
        self._node.linger(self._is_settled, ANSWER_TIMEOUT)
        return self._wanted is None and not self.refusal

    def _is_settled(self) -> bool:
        self.advance()
        return self._wanted is None or self._call is None

    def _ask(self) -> None:
        if self._call:
            self._call[0].remove_pending_request(self._call[1])
        self._call, self._asked_at, self.refusal = None, time.monotonic(), ""
        if client := _choose(self._manager, self._simulator):
            self._call = client, client.call_async(self._describe(client.srv_type.Request))

    def _describe(self, request: Any) -> Any:
        if request is SetBool.Request:
            return request(data=self._wanted)
        # With BEST_EFFORT, a controller that is in that state already is no failure.
        change = "activate_controllers" if self._wanted else "deactivate_controllers"
        return request(strictness=request.BEST_EFFORT, **{change: [self._name]})

    def _take(self, answer: Any) -> None:
        if answer.success if isinstance(answer, SetBool.Response) else answer.ok:
            self._wanted = None
            return
        verb, words = "start" if self._wanted else "stop", getattr(answer, "message", "")
        self.refusal = f"The controller manager could not {verb} {self._name}. {words}".strip()
        self._refusals += 1
        if self.is_starting or self._refusals == STOP_ATTEMPTS:
            self._wanted = None
            self._node.get_logger().error(self.refusal)


class ControllerState:
    """Whether the controller is active, as the manager last said."""

    def __init__(self, node: ComanipNode) -> None:
        self.is_active: bool | None = None  # None until the manager has answered
        self.poll = Poll(self._take)
        self._name = node.config.controller.node_name
        self._manager = connect_to_manager(node, "list_controllers", "ListControllers")
        self._simulator = node.create_client(Trigger, SIMULATED_STATE)

    def ask(self) -> None:
        if client := _choose(self._manager, self._simulator):
            self.poll.ask(client, client.srv_type.Request())
        else:
            self.is_active = None

    def _take(self, _: Any, answer: Any) -> None:
        if isinstance(answer, Trigger.Response):
            self.is_active = answer.success
        else:
            states = {one.name: one.state for one in answer.controller}
            self.is_active = states.get(self._name) == "active"


def _choose(*clients: Any) -> Any:
    return next((client for client in clients if client and client.service_is_ready()), None)
