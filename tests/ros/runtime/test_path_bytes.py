from types import SimpleNamespace

import numpy as np
import pytest

from comanip.messages import Path
from comanip.messages.encoding import Encoder, decode_path
from comanip.ros.runtime.path_bytes import deserialise_path, serialise_path

serialization = pytest.importorskip("rclpy.serialization")


def make_encoder(root, tip):
    from comanip.ros.runtime.interfaces import make_ros

    return Encoder(SimpleNamespace(root_frame=root, tip_frame=tip), make_ros)


def make_path(count):
    random = np.random.default_rng(count)
    return Path(1.8e9 + 0.25, np.arange(count) * 0.375, *random.normal(size=(3, count, 3)))


def assert_same(one, other):
    for field in Path.__slots__:
        np.testing.assert_array_equal(getattr(one, field), getattr(other, field))


@pytest.mark.parametrize("count", [1, 2, 51])
def test_our_bytes_and_rclpy_agree_at_every_alignment(count):
    path = make_path(count)
    for root, tip in np.ndindex(9, 9):
        encoder = make_encoder("r" * root, "t" * tip)
        message = encoder.path(path)
        ours = serialise_path(encoder, path)
        assert serialization.deserialize_message(ours, type(message)) == message
        assert_same(
            deserialise_path(serialization.serialize_message(message)), decode_path(message)
        )


@pytest.mark.parametrize(
    "change",
    [
        lambda ros: ros.points.clear(),
        lambda ros: ros.joint_names.clear(),
        lambda ros: ros.joint_names.append("second"),
        lambda ros: ros.points[0].transforms.clear(),
        lambda ros: ros.points[2].velocities.append(ros.points[2].accelerations.pop()),
    ],
)
def test_a_trajectory_of_another_shape_is_left_to_rclpy(change):
    message = make_encoder("base", "tip").path(make_path(5))
    change(message)
    assert deserialise_path(serialization.serialize_message(message)) is None


def test_an_empty_path_is_still_a_valid_message():
    encoder, path = make_encoder("base", "tip"), make_path(0)
    message = encoder.path(path)
    assert (
        serialization.deserialize_message(serialise_path(encoder, path), type(message)) == message
    )
