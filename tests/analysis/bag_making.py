"""Bags for the tests, written by rosbags."""

import functools
import json
from types import SimpleNamespace

import numpy as np
from click.testing import CliRunner
from rosbags import rosbag1, rosbag2

from comanip.analysis.bags.bag import load_typestore
from comanip.cli.main import main
from comanip.config import load_config
from comanip.control.run_record import RunRecord
from comanip.messages import JointSample, State
from comanip.messages.encoding import Encoder
from comanip.messages.topics import JOINT_STATE, RUN_TOPIC, STRING, TOPICS
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts

START = 1_700_000_000.0
PERIOD = 1.6  # s per reach: at rest, moving for MOVING, and at rest again
RESTING, MOVING = 0.5, 0.7
TURN = np.array([0.35, 0.25, 0.0, 0.3, 0.0, -0.05, 0.35])  # rad; about 17 cm, nearly level
JOINTS = "/franka/joint_states"
WRENCH = "geometry_msgs/msg/WrenchStamped"


@functools.cache
def load_encoder(robot="fr3"):
    return Encoder(load_config(overrides={"robot.name": robot}).load_arm())


def move(t):
    """The joints at time t, going to and fro with minimum jerk."""
    count, within = divmod(t, PERIOD)
    s = np.clip((within - RESTING) / MOVING, 0, 1)
    share = s**3 * (10 - 15 * s + 6 * s**2)
    return load_encoder().arm.ready + TURN * (1 - share if count % 2 else share)


def joints(reaches=2, rate=250, topic=JOINTS, robot="fr3", prefix="", start=START):
    """Entries: each a topic, a type, a log time in seconds and a message."""
    encoder = load_encoder(robot)
    names = [prefix + name for name in encoder.arm.joint_names]
    times = np.arange(round(reaches * PERIOD * rate)) / rate
    return [
        (topic, JOINT_STATE, start + t, encoder.joint_state(start + t, names, move(t)))
        for t in times
    ]


def wrenches(topic, force, frame="base", reaches=2):
    encoder, entries = load_encoder(), []
    for stamp in START + np.arange(round(reaches * PERIOD * 100)) / 100:
        header = SimpleNamespace(stamp=encoder.time(stamp), frame_id=frame)
        wrench = SimpleNamespace(header=header, wrench=encoder.wrench(force))
        entries.append((topic, WRENCH, stamp, wrench))
    return entries


def ours(message, time):
    """One of our own messages, on its topic."""
    topic = TOPICS[type(message)]
    return (f"/{topic.name}", topic.ros_type, time, topic.encode(load_encoder(), message))


def text(topic, content, time=0.0):
    return (topic, STRING, time, load_encoder().text(content))


def in_order(*lists):
    return sorted((entry for entries in lists for entry in entries), key=lambda entry: entry[2])


def record_run(values, start=0.0):
    """What the recorder would get from a run of the real stages on the simulated arm."""
    config = load_config(overrides={"sim.trials": 2, **values})
    profile = config.load_profile()
    entries = [text(f"/{RUN_TOPIC}", RunRecord.of(config, profile).to_json(), start)]
    with Lockstep(config, profile, write_scripts(config)) as run:
        for message in run.stream():
            time = start + run.rig.time
            if isinstance(message, State):
                sample = JointSample(message.stamp, run.rig.arm.joint_names, message.q)
                entries.append(ours(sample, time))
            if type(message) in TOPICS:
                entries.append(ours(message, time))
    return entries


def write_bag(path, entries, storage="mcap", compression=None, version=8):
    """`storage` is mcap, sqlite3 or ros1."""
    ros1 = storage == "ros1"
    store = load_typestore(ros1)
    if ros1:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=version, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
    connections = {}
    with writer:
        for topic, kind, time, message in entries:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if hasattr(message, "header"):
                message.header.seq = 0  # only ROS 1 has it
            writer.write(connections[topic], round(time * 1e9), serialize(message, kind))
    return path


def run_replay(*arguments):
    """The command's result. It fails on any exception that the command does not explain."""
    return CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)


def replay_json(*arguments):
    result = run_replay(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refusal(*arguments):
    result = run_replay(*arguments)
    assert result.exit_code != 0
    return result.stderr
