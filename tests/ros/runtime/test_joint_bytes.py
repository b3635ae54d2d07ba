"""The quick reader of joint states against rclpy's."""

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed")

from rclpy.serialization import serialize_message

from comanip.config import Config
from comanip.messages.encoding import Encoder
from comanip.ros.runtime.interfaces import make_ros
from comanip.ros.runtime.joint_bytes import JointReader


def test_a_stream_of_changing_shapes_is_read_as_it_was_sent():
    encoder, reader = Encoder(Config().load_arm(), make_ros), JointReader()
    random = np.random.default_rng(0)
    for _ in range(200):
        names = tuple("é" + "j" * n for n in random.integers(0, 9, random.integers(0, 4)))
        count, speeds = random.integers(0, 4, 2)
        for stamp in (1.5, 1.75, 1.8e9):
            q = random.random(count)
            ros = encoder.joint_state(stamp, names, q, random.random(speeds))
            sample = reader.read(serialize_message(ros))
            assert (sample.stamp, sample.names) == (stamp, names)
            assert sample.position.tolist() == q.tolist()
