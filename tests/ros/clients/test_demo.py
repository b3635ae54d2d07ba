"""`comanip demo` as a user runs it, and its bag through the live nodes again."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from live import PATIENCE, replayed
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

from comanip import messages as m
from comanip.analysis.bags.bag import open_bag
from comanip.config import Config
from comanip.messages.encoding import read_quaternion, read_stamp, read_vector
from comanip.messages.topics import TOPICS
from comanip.ros.bringup.system import STAGE_NODES

DEMO = [sys.executable, "-m", "comanip", "demo"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo") / "a folder: with 'odd' words"
    command = [*DEMO, "--trials", "1", "--set", "sim.speed=2", "--out", out, "--json"]
    # Humble always checks the types of a message's fields, and Jazzy only when asked.
    environment = os.environ | {"ROS_PYTHON_CHECK_FIELDS": "1"}
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=3 * PATIENCE
    )
    assert result.returncode == 0, result.stderr
    printed = json.loads(result.stdout)
    return out, printed["trials"], printed


def read_all(path, kind):
    with open_bag(path) as bag:
        topic = f"/{TOPICS[kind].name}"
        return [TOPICS[kind].decode(ros) for _, ros in bag.peek(topic, bag.counts[topic])]


def test_both_tasks_arrive_and_are_reported(demo):
    out, trials, _ = demo
    assert [trial["task"] for trial in trials] == ["sync", "handover"]
    for trial in trials:
        assert trial["final_error"] < 0.02
        assert len(trial["goal_estimate"]) == 3
        assert min(trial["peak_force"], trial["solve_ms"], trial["latency_ms"]) > 0
    assert "<svg" in (out / "report.html").read_text()


def test_the_same_reach_is_played_limp_and_the_help_saves_effort(demo):
    out, trials, printed = demo
    (limp,), (_, *helped) = printed["limp_trials"], printed["savings"]
    for trial, row in zip(trials, helped, strict=True):
        ways = [np.subtract(each["target"], each["start"]) for each in (trial, limp)]
        np.testing.assert_allclose(*ways, atol=0.005)
        assert 0 < row["saved"]["impulse"] == pytest.approx(1 - trial["impulse"] / limp["impulse"])
        assert row["robot_impulse"] > limp["robot_impulse"]
    assert "What the help saved" in (out / "report.html").read_text()


def test_the_bag_holds_every_topic_and_the_commands(demo):
    ours = "joints hand onset start rest guess goal plan transition command phase release run"
    with AnyReader([demo[0] / "bag"]) as bag:
        assert set(bag.topics) >= {
            *(f"/comanip/{name}" for name in ours.split()),
            *("/target_pose", "/target_stiffness", "/franka/joint_states", "/robot_description"),
            *("/clock", "/diagnostics", f"/{TOPICS[m.PersonForce].name}"),
        }
        assert bag.duration < 3 * PATIENCE * 1e9
    commands = read_all(demo[0] / "bag", m.Command)
    assert np.median(np.diff([command.stamp for command in commands])) <= 1 / 200
    stiffnesses = [command.stiffness[:3].max() for command in commands]
    assert min(stiffnesses) == 0 and 100 < max(stiffnesses) <= Config().limits.max_stiffness


def test_any_reader_can_decode_the_bag_and_its_hand_follows_its_joints(demo):
    read = {}
    with AnyReader([demo[0] / "bag"]) as bag:
        for connection, _, raw in bag.messages():
            if len(messages := read.setdefault(connection.topic, [])) < 600:
                messages.append(bag.deserialize(raw, connection.msgtype))
    arm = Config().load_arm()
    hands = {read_stamp(hand.header.stamp): hand for hand in read["/comanip/hand"]}
    states = [TOPICS[m.State].decode(joints, arm) for joints in read["/comanip/state"]]
    state = max((s for s in states if s.stamp in hands), key=lambda s: np.linalg.norm(s.velocity))
    pose, twist = hands[state.stamp].pose.pose, hands[state.stamp].twist.twist
    np.testing.assert_allclose(read_vector(pose.position), state.position, atol=1e-9)
    to_base = Rotation.from_quat(read_quaternion(pose.orientation))
    np.testing.assert_allclose(to_base.apply(read_vector(twist.linear)), state.velocity, atol=1e-9)


def test_a_replay_repeats_the_changes_of_task_and_offers_no_command_to_a_controller(demo, tmp_path):
    bag, trials = demo[0] / "bag", demo[1]
    with replayed(tmp_path, bag) as system:
        system.wait_for(m.Phase.LEADING)
        topics = [name for name, _ in system.node.get_topic_names_and_types()]
        published = {name for name in topics if system.node.count_publishers(name)}
    np.testing.assert_allclose(system.of(m.Goal)[-1].position, trials[1]["goal_estimate"])
    assert {name for name in published if not name.startswith("/comanip/")} == {
        *("/franka/joint_states", "/robot_description", "/clock"),
        *("/diagnostics", "/rosout", "/parameter_events"),
        f"/{TOPICS[m.WrenchSample].name}",
    }


@pytest.mark.parametrize(
    ("stop", "news", "topics"),
    [(signal.SIGINT, "1 of 3000", {"/comanip/onset"}), (signal.SIGKILL, "0 of 3000", set())],
)
def test_an_interrupted_demo_leaves_no_process_and_a_readable_bag(tmp_path, stop, news, topics):
    lab = {"ROS_DOMAIN_ID": "7", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    command = [*DEMO, "--trials", "1000", "--set", "sim.speed=4", "--out", tmp_path / "out"]
    process = psutil.Popen(
        command, env=os.environ | lab, stderr=subprocess.PIPE, start_new_session=True
    )
    try:
        wait_for_log(process, tmp_path / "out/logs/recorder.log", "Recording into")
        wait_for_log(process, tmp_path / "out/logs/simulator.log", news)
        nodes = process.children()
        assert {node.cmdline()[3] for node in nodes} >= {*STAGE_NODES, "simulator"}
        for node in nodes:
            assert node.environ()["ROS_DOMAIN_ID"] not in ("0", "7")
            assert node.environ()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        os.killpg(process.pid, stop)
        assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1]
    finally:
        process.poll() is None and process.kill()
    deadline = time.monotonic() + (PATIENCE if stop is signal.SIGKILL else 0)
    while any(map(is_alive, nodes)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    with AnyReader([tmp_path / "out" / "bag"]) as bag:
        assert sum(1 for _ in bag.messages()) == bag.message_count
        assert topics <= set(bag.topics)


def wait_for_log(process, log, words):
    deadline = time.monotonic() + PATIENCE
    while not (log.exists() and words in log.read_text()):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--set", "limits.max_forse=20"], "limits.max_forse"),
        (["--set", "limits.max_force=2000"], "limits.max_force"),
        (["--strategy", "adaptiv"], "adaptiv"),
        (["--set", "robot.name=fr4"], "fr4"),
    ],
)
def test_bad_settings_stop_the_demo_before_it_leaves_anything(tmp_path, arguments, named):
    result = subprocess.run([*DEMO, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 1
    assert named in result.stderr
    assert "Traceback" not in result.stderr
    assert not any(tmp_path.iterdir())
