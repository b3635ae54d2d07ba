"""Filled templates, as rclpy and a strict reader of bags see them."""

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed")

from rclpy.serialization import deserialize_message
from rosbags.typesys import Stores, get_typestore

from comanip.config import Config
from comanip.messages.encoding import Encoder, read_stamp
from comanip.messages.topics import JOINT_STATE
from comanip.ros.runtime.interfaces import make_ros, ros_class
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
        assert template.read(raw).tolist() == numbers.tolist()
        assert template.read(raw + bytes(8)) is None
