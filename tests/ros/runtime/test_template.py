"""Filled templates, as rclpy and a strict reader of bags see them."""

from dataclasses import asdict

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed")

from rclpy.serialization import deserialize_message
from rosbags.typesys import Stores, get_typestore

from comanip import messages as m
from comanip.config import Config
from comanip.messages.encoding import Encoder, read_stamp
from comanip.messages.state import compute_state
from comanip.messages.topics import JOINT_STATE, TOPICS
from comanip.ros.runtime.interfaces import make_ros, ros_class
from comanip.ros.runtime.streams import READ, StreamReader
from comanip.ros.runtime.template import make_joint_template


@pytest.mark.parametrize("speeds", [True, False])
def test_joint_states_are_exact_at_every_alignment(speeds):
    encoder, types = Encoder(Config().load_arm(), make_ros), get_typestore(Stores.ROS2_JAZZY)
    for length in range(1, 10):
        names = ["j" * length, "second"]
        template = make_joint_template(encoder, names, speeds)
        numbers = np.random.default_rng(length).random(4 if speeds else 2)
        raw = template.fill(1.8e9 + 0.25, numbers)
        for ros in (
            deserialize_message(raw, ros_class(JOINT_STATE)),
            types.deserialize_cdr(raw, JOINT_STATE),
        ):
            assert (read_stamp(ros.header.stamp), ros.name) == (1.8e9 + 0.25, names)
            assert [*ros.position, *ros.velocity, *ros.effort] == numbers.tolist()
        read = template.make_reader(raw)
        assert read(raw) == (1.8e9 + 0.25, numbers.tolist())
        assert read(raw + bytes(8)) is read(raw.replace(b"second", b"others")) is None


@pytest.mark.parametrize("frame", ["", "base", "fr3_link0", "a_long_name_of_a_frame"])
@pytest.mark.parametrize("kind", READ)
def test_another_publishers_stream_is_read_as_rclpy_reads_it(kind, frame):
    arm, random, topic = Config().load_arm(), np.random.default_rng(0).random, TOPICS[kind]
    encoder = Encoder(arm, make_ros)
    reader, types = StreamReader(encoder), get_typestore(Stores.ROS2_JAZZY)
    for turn in range(3):
        sent = {
            m.JointSample: m.JointSample(1.8e9 + turn, arm.joint_names, random(7), random(7)),
            m.WrenchSample: m.WrenchSample(turn / 8, random(3), random(3)),
            m.State: compute_state(arm, turn, arm.ready + random(7) / 9, random(7)),
            m.Command: m.Command(turn, random(3), np.full(4, 0.5), random(6), random(6)),
        }[kind]
        plain = topic.encode(Encoder(arm), sent)
        plain.header.frame_id = frame
        if kind is m.JointSample:
            plain.effort = random(7)
        raw = bytes(types.serialize_cdr(plain, topic.ros_type))
        ros = deserialize_message(raw, ros_class(topic.ros_type))
        if turn == 0:
            assert reader.read(raw) is None
            reader.learn(topic.decode(ros, arm), ros, raw)
        np.testing.assert_equal(asdict(reader.read(raw)), asdict(sent))
