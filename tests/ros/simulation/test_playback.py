"""Bags that are not ours, through the live nodes."""

import dataclasses

import numpy as np
from live import replayed
from rclpy.serialization import serialize_message

from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.bag import open_bag
from comanip.config import Config
from comanip.control.run_record import RunRecord
from comanip.messages.encoding import Encoder
from comanip.messages.topics import JOINT_STATE, STRING, Delivery
from comanip.ros.runtime.bag_writer import BagWriter
from comanip.ros.runtime.interfaces import make_ros
from comanip.ros.simulation.playback import Playback

ARM = Config().with_values({"robot.name": "panda"}).load_arm()
ENCODER = Encoder(ARM, make_ros)


def write_bag(path, stamps, turns, run=None):
    """The first joint turns. The names are in reverse order, and a gripper shares the topic."""
    bag = BagWriter(path)
    bag.declare("/left/joint_states", JOINT_STATE, Delivery.STREAM)
    bag.declare("/left/comanip/run", STRING, Delivery.LATCHED)
    if run:
        bag.write("/left/comanip/run", 0, serialize_message(ENCODER.text(run.to_json())))
    for index, (stamp, turn) in enumerate(zip(stamps, turns, strict=True)):
        q = ARM.ready + turn * np.eye(7)[0]
        for names, position in ((ARM.joint_names[::-1], q[::-1]), (["finger_joint1"], [0.0])):
            raw = serialize_message(ENCODER.joint_state(stamp, names, position))
            bag.write("/left/joint_states", index * 10**7, raw)
    bag.close()
    return path


def test_a_reach_at_the_very_start_of_a_slow_recording_is_planned_for(tmp_path):
    t = np.arange(0.0, 3.0, 1 / 30)
    s = np.minimum(t / 0.8, 1)
    bag = write_bag(tmp_path / "bag", 0.01 + t, 0.5 * s**3 * (10 - 15 * s + 6 * s**2))
    with replayed(tmp_path, bag) as system:
        system.wait(lambda: system.of(m.Path))
    assert system.of(m.Goal)[0].position[1] > 0.05
    assert not any(release.fault for release in system.of(m.Release))


def test_played_stamps_always_rise_and_leave_room_for_the_lead_in(tmp_path):
    stamps = [1.0, 1.004, 1.004, 1.003, 1.008, 0.5, 0.504]
    with open_bag(write_bag(tmp_path / "bag", stamps, np.zeros(7))) as bag:
        played = [sample.stamp for sample in Playback(bag, ReplayOptions()).read()]
    np.testing.assert_allclose(np.diff(played), [0.004, 0.004, 1.0, 0.004])
    assert played[0] > 3


def test_a_class_that_only_the_bag_names_is_not_run(tmp_path):
    run = RunRecord.of(Config(), Config().load_profile(), ARM.urdf)
    run = dataclasses.replace(run, parameters=run.parameters | {"task.strategy": "lab:Own"})
    with open_bag(write_bag(tmp_path / "bag", [1.0], [0.0], run)) as bag:
        config = Playback(bag, ReplayOptions()).write_config(tmp_path)
    assert config.task.strategy == "one_shot"
