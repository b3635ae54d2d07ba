"""Bags from elsewhere, which hold joint states and perhaps a wrench."""

from pathlib import Path

import numpy as np
import pytest
from analysis import bag_making as making
from analysis.bag_making import (
    JOINTS,
    START,
    in_order,
    joints,
    load_encoder,
    refusal,
    replay_json,
    run_replay,
    wrenches,
    write_bag,
)

from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.reaches import read_bag_reaches
from comanip.analysis.bags.recording import open_recording
from comanip.messages.topics import JOINT_STATE
from comanip.tables.reach_files import read_reaches

BAG = Path("bag")
BROADCASTER = "/franka_robot_state_broadcaster"


@pytest.fixture(autouse=True)
def _work_in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hand(t):
    return load_encoder().arm.hand_pose(making.move(t))


def cut(entries, **options):
    with open_recording(write_bag(BAG, entries), ReplayOptions(**options)) as recording:
        return recording, list(recording.read_trials())


def restamp(entries, stamps):
    for entry, stamp in zip(entries, stamps, strict=False):
        entry[3].header.stamp = load_encoder().time(stamp)
    return entries


def test_joint_states_alone_give_trials_estimates_plans_and_files():
    result = replay_json(write_bag(BAG, joints(rate=1000)), "--out", "out")
    assert result["samples"] == 3200
    ends = [hand(1.5)[0], hand(0)[0]]
    for trial, end in zip(result["trials"], ends, strict=True):
        assert trial["end"] == pytest.approx(end, abs=1e-4)
        assert trial["estimate_time"] == pytest.approx(0.2, abs=0.005)
        assert trial["estimate_error"] < 0.6 * trial["distance"]
        assert trial["solve_ms"] > 0 and not trial["solve_error"]
        assert trial["peak_force"] is None
    reaches = read_reaches("out/reaches.csv")
    assert np.allclose([reach.goal for reach in reaches], ends, atol=1e-4)
    assert np.allclose([reach.goal for reach in read_bag_reaches([BAG])], ends, atol=1e-4)


def test_the_fast_measured_topic_is_found_in_any_namespace():
    entries = in_order(
        joints(1, 30, "/lab/arm/joint_states"),
        joints(1, 250, "/lab/arm/franka/joint_states"),
        joints(1, 250, f"/lab/arm{BROADCASTER}/measured_joint_states"),
        joints(1, 500, f"/lab/arm{BROADCASTER}/desired_joint_states"),
    )
    assert cut(entries)[0].joint_topic == "/lab/arm/franka/joint_states"


def test_old_positions_under_new_stamps_are_noted(tmp_path):
    entries = joints(reaches=1)
    for index, (*_, message) in enumerate(entries):
        message.position = entries[index // 8 * 8][3].position
    result = replay_json(write_bag(tmp_path / "held", entries), "--out", tmp_path / "out")
    assert "only 31 samples a second are new" in result["bags"][0]["notes"][0]


def test_an_arm_id_that_says_nothing_needs_only_the_robot_s_name(tmp_path):
    entries = joints(reaches=1)
    for *_, message in entries:
        message.name = [name.replace("fr3", "lefty") for name in message.name]
    bag = write_bag(tmp_path / "lefty", entries)
    assert "--robot" in refusal(bag, "--out", tmp_path / "out")
    assert len(replay_json(bag, "--robot", "fr3", "--out", tmp_path / "out")["trials"]) == 1


def test_two_arms_need_a_choice():
    sides = ("left", "right")
    write_bag(BAG, in_order(*(joints(1, 100, f"/{side}{JOINTS}") for side in sides)))
    assert all(word in refusal(BAG) for word in (*sides, "--topic"))
    assert "Choose from" in refusal(BAG, "--topic", "/middle")
    assert len(replay_json(BAG, "--topic", f"right{JOINTS}")["trials"]) == 1


def test_a_panda_is_recognised_and_another_robot_is_refused():
    recording, trials = cut(joints(robot="panda", prefix="left_"))
    assert recording.setup.config.robot.name == "panda" and len(trials) == 2
    assert "--robot" in refusal(BAG, "--robot", "fr3")


def test_untidy_names_give_the_same_path():
    entries, encoder = joints(1), load_encoder()
    fingers = []
    for topic, kind, time, message in entries:
        message.name, message.position = message.name[::-1], message.position[::-1].copy()
        fingers.append((topic, kind, time, encoder.joint_state(time, ["fr3_finger_joint1"], [0])))
    _, (trial,) = cut(in_order(fingers[::16], entries))
    assert trial.position[-1] == pytest.approx(hand(1.5)[0], abs=1e-4)


def test_the_robots_own_description_is_used():
    raised = load_encoder().arm.urdf.replace('"0 0 0.333"', '"0 0 1.133"')
    _, (trial,) = cut([making.text("/robot_description", raised, START), *joints(1)])
    assert trial.position[-1] == pytest.approx(hand(1.5)[0] + [0, 0, 0.8], abs=1e-4)


def test_zero_stamps_give_no_onset_and_a_jump_back_drops_its_trial():
    entries = joints(3, start=1000.0)
    stamps = [0, 0, *(time - 1.0 * (time > 1002.45) for _, _, time, _ in entries[2:])]
    restamp(entries, stamps)
    # A recorder on simulated time logs by the same clock.
    write_bag(BAG, [(JOINTS, JOINT_STATE, t, e[3]) for t, e in zip(stamps, entries, strict=True)])
    result = replay_json(BAG)
    assert [trial["trial"] for trial in result["trials"]] == [1, 3]
    assert "jumped back" in result["dropped"][0]["reason"]
    assert "jumped back" in run_replay(BAG).stderr


def test_unstamped_joints_are_timed_by_the_recorder():
    recording, trials = cut(restamp(joints(), [0] * 1000))
    assert len(trials) == 2 and "not stamped" in recording.notes[0]


def test_a_recording_at_rest_has_a_report_and_no_trials():
    result = replay_json(write_bag(BAG, joints(0.25)))
    assert result["trials"] == [] and "No trial" in Path(result["report"]).read_text()


@pytest.mark.parametrize(
    ("topic", "frame", "sign", "turned"),
    [
        (f"{BROADCASTER}/external_wrench_in_base_frame", "base", -1, False),
        (f"{BROADCASTER}/external_wrench_in_stiffness_frame", "fr3_link2", -1, True),
        ("/franka_state_controller/F_ext", "panda_K", -1, True),
        ("/ft_sensor/wrench", "sensor", 1, True),
        ("/ft_sensor/wrench", "world", 1, False),
    ],
)
def test_the_wrench_becomes_the_persons_force_in_the_base_frame(topic, frame, sign, turned):
    _, trials = cut(in_order(joints(), wrenches(topic, [0, 0, 5.0], frame)))
    hand_points_down = -1 if turned else 1
    for trial in trials:
        assert trial.forces[0].force == pytest.approx([0, 0, 5 * sign * hand_points_down], abs=0.1)


def test_topics_written_one_after_the_other_are_read_side_by_side():
    _, trials = cut(joints() + wrenches("/ft_sensor/wrench", [0, 0, 5.0]))
    for trial in trials:
        assert trial.forces[0].stamp < trial.stamp and trial.forces[-1].stamp > trial.end - 0.02


def test_the_zeros_of_a_singularity_are_not_taken_for_no_force():
    topic = f"{BROADCASTER}/external_wrench_in_base_frame"
    forces = wrenches(topic, [3.0, 0, 4.0])[:160] + wrenches(topic, [0, 0, 0])[160:]
    trials = replay_json(write_bag(BAG, in_order(joints(), forces)))["trials"]
    assert [trial["rms_force"] for trial in trials] == [pytest.approx(5), None]


def test_settings_apply_directly_where_the_bag_has_none():
    trial = replay_json(write_bag(BAG, joints(1)), "--at", 0.4)["trials"][0]
    assert trial["estimate_time"] == pytest.approx(0.4, abs=0.005) and "other" not in trial
    assert "observation_time" in refusal(BAG, "--at", -1)


def test_a_real_pandas_log_is_read(shared_data):
    log = np.genfromtxt(shared_data / "panda_joints.csv", delimiter=",", names=True)
    encoder, names = load_encoder(), [f"panda_joint{i}" for i in range(1, 8)]
    q = np.column_stack([log[f"q{i}"] for i in range(1, 8)])
    entries = [
        ("/joint_states", JOINT_STATE, START + t, encoder.joint_state(START + t, names, row))
        for t, row in zip(log["t"], q, strict=True)
    ]
    result = replay_json(write_bag(Path("panda.bag"), entries, "ros1"))
    assert result["samples"] == len(log) and result["complete"] and not result["dropped"]
