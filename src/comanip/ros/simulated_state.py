"""The simulated robot's state, on franka_ros2's topics."""

import dataclasses
from array import array

import numpy as np
import pinocchio as pin

from comanip.control.messages import JointSample, PersonForce
from comanip.control.topics import NUMBERS, STRING, Delivery
from comanip.ros.controller_link import POSE
from comanip.ros.interfaces import make_ros, qos, ros_class
from comanip.ros.node import ComanipNode
from comanip.sim.rig import Rig
from comanip.sim.status import TRUTH_TOPIC

POSE_TOPIC = "franka_robot_state_broadcaster/current_pose"


class StateBroadcaster:
    def __init__(self, node: ComanipNode, rig: Rig) -> None:
        self._node, self._rig = node, rig
        delivery = Delivery.STREAM if node.config.sim.best_effort else Delivery.EVENT
        joint_topic = dataclasses.replace(node.topic(JointSample), delivery=delivery)
        self._joints = node.create_topic_publisher(joint_topic)
        self._message = make_ros(joint_topic.ros_type)  # reused: building one takes longer
        self._pose = node.create_publisher(ros_class(POSE), POSE_TOPIC, qos(Delivery.STREAM, 1))
        self._sign = 1.0
        self._truth = node.create_publisher(ros_class(NUMBERS), TRUTH_TOPIC, qos(Delivery.EVENT))
        node.offer(PersonForce)
        description = node.create_publisher(
            ros_class(STRING), "robot_description", qos(Delivery.LATCHED, 1)
        )
        description.publish(node.encoder.text(rig.arm.urdf))

    def publish_joints(self) -> None:
        rig, message = self._rig, self._message
        if sample := rig.read_joints():
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = divmod(round(max(sample.stamp, 0.0) * 1e6) * 1000, 10**9)
            if message.name != list(sample.names):
                message.name = list(sample.names)
            speeds = rig.sensors.read_speeds(sample, rig.hand.dq, rig.conditions)
            message.position = array("d", sample.position.tolist())
            message.velocity = array("d", speeds)
            self._joints.publish(message)

    def publish_hand(self) -> None:
        """The wrench and, if anyone listens, the pose."""
        rig, encoder = self._rig, self._node.encoder
        if rig.is_silent:
            return
        self._node.say(PersonForce(rig.stamp, -rig.read_wrench()))
        if self._pose.get_subscription_count():
            self._sign *= -1 if rig.conditions.flipping_quaternions else 1
            turn = self._sign * pin.Quaternion(rig.hand.rotation).coeffs()
            pose = encoder.pose(rig.hand.position, turn)
            self._pose.publish(make_ros(POSE, header=encoder.header(rig.stamp), pose=pose))

    def publish_truth(self) -> None:
        if self._truth.get_subscription_count():
            hand, law = self._rig.hand, self._rig.law
            parts = (
                [self._rig.time],
                hand.position,
                hand.velocity,
                law.rest_position,
                law.stiffness[:3],
            )
            self._truth.publish(self._node.encoder.numbers(np.concatenate(parts)))
