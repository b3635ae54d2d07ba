"""The `gripper` node: drives the Franka Hand through franka_gripper's actions."""

import time
from typing import Any

import rclpy
from rclpy.action import ActionClient

from comanip.messages import Grip, GripRequest
from comanip.messages.topics import JOINT_STATE, Delivery
from comanip.ros.hardware.franka import require_franka_type
from comanip.ros.hardware.franka_hand import FrankaHand
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.ros.runtime.node import LONGEST_WAIT, ComanipNode

SERVER = "franka_gripper"


class GripperNode(ComanipNode):
    """Answers each request with one `Grip`, and says so unasked when a load is lost."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        _ = self.encoder  # It may wait for the description, which a callback cannot.
        self._hand = FrankaHand(self.config.gripper)
        self._actions = {}
        for close, action in ((True, "Grasp"), (False, "Move")):
            kind = require_franka_type(f"franka_msgs/action/{action}")
            self._actions[close] = kind, ActionClient(self, kind, f"{SERVER}/{action.lower()}")
        self._awaited: Any = None  # the future of the latest action; others are ignored
        self.offer(Grip)
        self.listen(GripRequest, self._begin)
        self.create_subscription(
            ros_class(JOINT_STATE), f"{SERVER}/joint_states", self._watch, qos(Delivery.STREAM, 1)
        )

    def run(self) -> None:
        # Our own loop would look at the actions only five times a second.
        while self.running:
            rclpy.spin_once(self, timeout_sec=LONGEST_WAIT)
            if all(client.server_is_ready() for _, client in self._actions.values()):
                self.get_logger().info("The Franka Hand is ready.", once=True)
            if time.monotonic() > self._hand.deadline:
                self._finish(False, f"{SERVER} does not answer. Is the Hand plugged in and homed?")

    def _begin(self, request: GripRequest) -> None:
        kind, client = self._actions[request.close]
        fields = self._hand.begin(request.close, time.monotonic())
        if "epsilon" in fields:
            fields["epsilon"] = make_ros("franka_msgs/msg/GraspEpsilon", **fields["epsilon"])
        if client.server_is_ready():
            self._await(client.send_goal_async(kind.Goal(**fields)), self._take_acceptance)
        else:
            self._finish(False, f"{SERVER} is not running. Launch with load_gripper:=true.")

    def _await(self, future: Any, then: Any) -> None:
        self._awaited = future
        future.add_done_callback(lambda _: future is self._awaited and then(future.result()))

    def _take_acceptance(self, handle: Any) -> None:
        if handle.accepted:
            self._await(handle.get_result_async(), self._take_result)
        else:
            self._finish(False, f"{SERVER} refused the goal.")

    def _take_result(self, answer: Any) -> None:
        self._finish(answer.result.success, answer.result.error)

    def _finish(self, success: bool, error: str) -> None:
        self._awaited = None
        self._announce(self._hand.finish(success, error))

    def _watch(self, fingers: Any) -> None:
        if len(fingers.position) and (grip := self._hand.note_width(sum(fingers.position))):
            self._announce(grip)

    def _announce(self, grip: Grip) -> None:
        self.say(grip)
        if grip.problem:
            self.get_logger().warning(grip.problem)
