"""The simulated robot's state, on franka_ros2's topics."""

import dataclasses
import functools

import numpy as np
import pinocchio as pin

from comanip.messages import JointSample, WrenchSample
from comanip.messages.topics import NUMBERS, STRING, Delivery
from comanip.ros.hardware.controller_link import POSE, make_pose_template
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.template import MessageTemplate, make_joint_template
from comanip.sim.rig import Rig
from comanip.sim.status import TRUTH_TOPIC

POSE_TOPIC = "franka_robot_state_broadcaster/current_pose"


class StateBroadcaster:
    def __init__(self, node: ComanipNode, rig: Rig) -> None:
        self._node, self._rig = node, rig
        delivery = Delivery.STREAM if node.config.sim.best_effort else Delivery.EVENT
        joint_topic = dataclasses.replace(node.topic(JointSample), delivery=delivery)
        self._joints = node.create_topic_publisher(joint_topic)
        encoder = node.encoder
        self._joint_template = functools.lru_cache(maxsize=1)(make_joint_template)
        self._pose_template = make_pose_template(encoder)
        self._wrench_template = MessageTemplate(
            lambda t, x: encoder.wrench_sample(WrenchSample(t, -x[:3], -x[3:])), 6
        )
        self._truth_template = MessageTemplate(lambda _, x: encoder.numbers(x), 13)
        self._pose = node.create_publisher(ros_class(POSE), POSE_TOPIC, qos(Delivery.STREAM, 1))
        self._sign = 1.0
        self._truth = node.create_publisher(ros_class(NUMBERS), TRUTH_TOPIC, qos(Delivery.EVENT))
        self._wrench = node.create_topic_publisher(node.topic(WrenchSample))
        description = node.create_publisher(
            ros_class(STRING), "robot_description", qos(Delivery.LATCHED, 1)
        )
        description.publish(encoder.text(rig.arm.urdf))

    def publish_samples(self) -> None:
        rig = self._rig
        if wrench := rig.read_wrench():
            reported = -np.concatenate((wrench.force, wrench.torque))
            self._wrench.publish(self._wrench_template.fill(max(wrench.stamp, 0.0), reported))
        for sample in rig.read_joints():
            speeds = sample.velocity.tolist()
            template = self._joint_template(self._node.encoder, sample.names, bool(speeds))
            numbers = sample.position.tolist() + speeds
            self._joints.publish(template.fill(round(max(sample.stamp, 0.0), 6), numbers))

    def publish_pose(self) -> None:
        rig = self._rig
        if not rig.is_silent and self._pose.get_subscription_count():
            self._sign *= -1 if rig.conditions.flipping_quaternions else 1
            turn = self._sign * pin.Quaternion(rig.hand.rotation).coeffs()
            pose = np.concatenate((rig.hand.position, turn))
            self._pose.publish(self._pose_template.fill(rig.stamp, pose))

    def publish_truth(self) -> None:
        if self._truth.get_subscription_count():
            hand, law = self._rig.hand, self._rig.law
            parts = (
                [self._rig.time],
                hand.position,
                hand.velocity,
                law.rest_position,
                law.stiffness[:3] * self._rig.controller_is_active,
            )
            self._truth.publish(self._truth_template.fill(None, np.concatenate(parts)))
