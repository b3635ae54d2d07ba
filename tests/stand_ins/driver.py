"""Stands in for franka_ros2's driver on an arm at rest. It reaches no robot."""

import contextlib
import json
import sys
import time
from pathlib import Path

from franka_msgs.msg import FrankaRobotState
from franka_msgs.srv import SetFullCollisionBehavior, SetLoad

from comanip.messages.encoding import Encoder
from comanip.messages.topics import JOINT_STATE, STRING, Delivery
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class

REFUSAL = "libfranka: Set Load command rejected: invalid argument"
MOST_MASS = 3.0


class Driver:
    """Adds the driver's topics and services to a node. `note` is told of each call."""

    def __init__(self, node, arm, note, servers="", rate=500.0):
        self.names = arm.joint_names
        self.state = FrankaRobotState(robot_mode=2)
        self._note, self._arm, self._encoder = note, arm, Encoder(arm, make_ros)
        self._rate = rate
        latched, stream = qos(Delivery.LATCHED, 1), qos(Delivery.STREAM)
        description = node.create_publisher(ros_class(STRING), "robot_description", latched)
        description.publish(self._encoder.text(arm.urdf))
        self._joints = node.create_publisher(ros_class(JOINT_STATE), "franka/joint_states", stream)
        self._states = node.create_publisher(
            FrankaRobotState, "franka_robot_state_broadcaster/robot_state", stream
        )
        node.create_service(SetLoad, f"{servers}service_server/set_load", self._set_load)
        node.create_service(
            SetFullCollisionBehavior,
            f"{servers}service_server/set_full_collision_behavior",
            self._answer,
        )
        self._stamp = time.time() - 5.0  # another computer's clock
        self.timer = node.create_timer(1 / rate, self._publish)

    def _publish(self):
        self._stamp += 1 / self._rate
        self._joints.publish(self._encoder.joint_state(self._stamp, self.names, self._arm.ready))
        self._states.publish(self.state)

    def _set_load(self, request, reply):
        self._answer(request, reply)
        if request.mass > MOST_MASS:
            reply.success, reply.error = False, REFUSAL
        else:
            self.state.inertia_load.inertia.m = request.mass
        return reply

    def _answer(self, request, reply):
        values = {name: getattr(request, name) for name in request.get_fields_and_field_types()}
        self._note(json.loads(json.dumps(values, default=list)))
        reply.success = True
        return reply


def main(journal, prefix, hand):
    import rclpy

    from comanip.config import load_config
    from comanip.ros.runtime.node import ComanipNode

    def note(call):
        with Path(journal).open("a") as file:
            print(json.dumps(call), file=file)

    rclpy.init()
    values = {"robot.joint_prefix": prefix and f"{prefix}_", "robot.hand": hand == "true"}
    node = ComanipNode("driver", load_config(overrides=values))
    Driver(node, node.arm, note)
    node.spin()


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main(*sys.argv[1:4])
