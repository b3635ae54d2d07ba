"""The faults that the rig can play."""

import numpy as np
import pytest

from comanip.config import load_config
from comanip.errors import ConfigError, SetupError
from comanip.messages import Phase
from comanip.sim.disturbances import Disturbance, parse_disturbance
from comanip.sim.rig import Rig

IDEAL = {"sim.arm": "ideal", "robot.payload_mass": 1.5}


def start(values=None, **disturbance):
    rig = Rig(load_config(overrides={**IDEAL, **(values or {})}))
    rig.disturb(Disturbance(**disturbance))
    return rig


def run(rig, seconds):
    for _ in range(round(1000 * seconds)):
        rig.step()
    return rig


def go_limp(rig):
    rig.send_stiffness(np.array([0.0, 0, 0, 30, 30, 30]))
    return rig.hand.position


@pytest.mark.parametrize(("load_error", "direction"), [(0.0, 0), (0.3, -1), (-1.5, 1)])
def test_a_limp_arm_floats_sinks_or_rises_with_its_load(load_error, direction):
    rig = start(load_error=load_error)
    height = go_limp(rig)[2]
    assert np.sign(round(run(rig, 0.5).hand.position[2] - height, 2)) == direction


def test_the_wrench_holds_a_push_and_an_undeclared_weight_about_the_base():
    values = {"robot.payload_centre": [0.05, 0, 0], "sim.base_height": 0.8}
    rig = run(start(values, push=(5, 0, 0), wrench_bias=(0, 2, 0), load_error=0.3), 1.5)
    wrench, weight = rig.read_wrench(), np.array([0, 0, -0.3 * 9.81])
    assert wrench.force == pytest.approx([5, -2, weight[2]], abs=0.02)
    tip = rig.hand.position - [0, 0, 0.8]
    moment = np.cross(tip, [5, 0, 0]) + np.cross(tip + 0.05 * rig.hand.rotation[:, 0], weight)
    assert wrench.torque == pytest.approx(moment, abs=0.02)


def test_the_wrench_is_zero_near_a_singular_pose_and_absent_if_the_robot_has_none():
    stretched = {"robot.ready": [0, 0, 0, -0.467, 0, 3.0, 0]}
    assert not run(start(stretched, push=(5, 0, 0)), 0.01).read_wrench().force.any()
    assert run(start({"sim.wrench": False}), 0.01).read_wrench() is None


@pytest.mark.parametrize("seed", range(3))
def test_the_wrench_has_a_bias_of_one_to_three_newtons_that_changes_with_the_pose(seed):
    biases = []
    for turn in (0.0, 1.0):
        ready = [turn, -0.8 + turn, 0, -2.3, 0, 1.6, 0.8]
        rig = start({"sim.arm": "identified", "sim.seed": seed, "robot.ready": ready})
        biases.append(np.mean([run(rig, 0.001).read_wrench().force for _ in range(100)], axis=0))
    assert all(0.95 < size < 3.05 for size in np.linalg.norm(biases, axis=1))
    assert np.linalg.norm(biases[0] - biases[1]) > 0.1


def test_dry_friction_sticks_and_then_slips():
    moved = []
    for push in (1.0, 6.0):
        rig = start({"sim.arm": "identified"}, push=(0, push, 0), after=0.1)
        origin = go_limp(rig)
        moved.append(np.linalg.norm(run(rig, 1.0).hand.position - origin))
    assert moved[0] < 1e-5
    assert moved[1] > 0.02


def test_the_true_arm_owes_nothing_to_what_the_stages_believe():
    belief = {"robot.rotor_inertia": 0.5, "robot.joint_friction": [2.0] * 7}
    ends = [
        run(start({"sim.arm": "random", **values}, push=(0, 8, 0)), 0.2).hand.q
        for values in ({}, belief, {"sim.seed": 1})
    ]
    assert np.array_equal(ends[0], ends[1])
    assert not np.allclose(ends[0], ends[2])


def test_an_override_needs_a_value_for_each_joint():
    assert start({"sim.joint_friction": [0.5] * 7}).true_arm.joint_friction.tolist() == [0.5] * 7
    with pytest.raises(ConfigError, match="each of the arm's 2 joints"):
        start({"robot.name": "planar", "sim.joint_friction": [0.5] * 7})


@pytest.mark.parametrize("name", ["panda", "planar", "point"])
def test_other_arms_move_too(name):
    rig = start({"robot.name": name, "sim.arm": "identified"}, push=(8, 0, 0))
    origin = rig.hand.position
    assert run(rig, 0.3).hand.position[0] > origin[0] + 0.005


def test_samples_are_as_untidy_as_a_real_log():
    rig = start({"sim.arm": "identified"})
    samples = [run(rig, 0.001).read_joints()[0] for _ in range(3000)]
    intervals = 1000 * np.diff([sample.stamp for sample in samples])
    assert 0 < intervals.min() < np.quantile(intervals, 0.1) < 0.8
    assert 1.25 < np.quantile(intervals, 0.9) < 2.5 < intervals.max() < 4.5
    repeated = ~np.diff([sample.position for sample in samples], axis=0).any(axis=1)
    assert 0.08 < repeated.mean() < 0.14
    assert 0.001 < np.std([sample.velocity for sample in samples]) < 0.002


def test_held_samples_and_a_second_publisher_give_old_positions_new_stamps():
    rig = start(push=(0, 8, 0), held_samples=10)
    assert len({run(rig, 0.001).read_joints()[0].position[0] for _ in range(99)}) == 10
    rig = start(push=(0, 8, 0), second_publisher=0.05)
    steps = [run(rig, 0.001).read_joints() for _ in range(99)]
    assert sum(map(len, steps)) == 102
    fresh, old = steps[-1]
    assert old.stamp > fresh.stamp
    assert np.array_equal(old.position, steps[-50][0].position)


def test_a_hard_push_trips_a_reflex_that_pauses_the_state_and_holds_the_arm():
    rig = run(start({"controller.reflex_force": 40}, push=(0, 45, 0), duration=0.5), 0.01)
    origin = rig.hand.position
    assert "45 N" in rig.reflex
    assert not run(rig, 1.9).read_joints()
    assert run(rig, 0.2).read_joints()
    assert rig.hand.position == pytest.approx(origin, abs=1e-3)
    rig.disturb(Disturbance(recover=True))
    assert not run(rig, 0.01).reflex


@pytest.mark.parametrize(
    ("robot", "cause"), [("fr3", "fr3_joint7 moved at"), ("panda", "joint7 reached the end")]
)
def test_a_joint_that_runs_at_its_stop_trips_a_reflex(robot, cause):
    ready = [0, -0.785, 0, -2.356, 0, 1.571, 2.6]
    rig = start({"robot.name": robot, "robot.ready": ready}, twist=(0, 0, -7))
    rig.law.configure({"variable_max_stiffness.rotational": 0.0})
    assert cause in run(rig, 0.6).reflex


def test_a_stopped_controller_leaves_the_arm_held_and_reporting_until_it_is_started():
    rig = start({"sim.arm": "smooth"}, load_error=1.0, push=(0, 10, 0))
    go_limp(rig)
    speed, stopped_at = np.linalg.norm(run(rig, 0.2).hand.velocity), rig.hand.position
    rig.stop_controller()
    assert speed > 0.2
    assert run(rig, 0.5).hand.position == pytest.approx(stopped_at, abs=0.02)
    assert np.linalg.norm(rig.hand.velocity) < 1e-3
    assert rig.read_joints()
    rig.start_controller()
    assert rig.law.rest_position == pytest.approx(rig.hand.position)
    assert np.linalg.norm(run(rig, 0.1).hand.velocity) > 0.05


def test_the_reflex_can_be_switched_off():
    assert not run(start({"sim.reflex": False}, push=(0, 200, 0)), 0.01).reflex


def test_a_command_that_is_not_finite_stops_the_robot():
    rig = start()
    rig.send_pose(np.full(3, np.nan), np.array([1.0, 0, 0, 0]))
    assert "not finite" in run(rig, 0.01).reflex


def test_untidy_joint_states_hold_the_same_positions():
    values = {"sim.arm_prefix": "left_", "sim.joint_noise": 0}
    rig = run(start(values, shuffled_names=True, fingers=True, stamp_offset=7.0), 0.001)
    [sample] = rig.read_joints()
    by_name = dict(zip(sample.names, sample.position, strict=True))
    assert len(by_name) == 9
    assert sample.names != rig.read_joints()[0].names
    assert [by_name[f"left_fr3_joint{n}"] for n in range(1, 8)] == rig.hand.q.tolist()
    assert sample.stamp == pytest.approx(7.001)


def test_commands_arrive_as_late_as_asked():
    rig = start({"sim.delay": 0.03})
    go_limp(rig)
    assert run(rig, 0.03).law.stiffness[0] > 0
    assert run(rig, 0.001).law.stiffness[0] == 0


def test_a_disturbance_waits_for_its_phase_and_then_ends():
    rig = run(start(state_lost=True, when="leading", after=0.05, duration=0.1), 0.2)
    rig.note_phase(Phase.LEADING)
    lost = [run(rig, 0.001).is_silent for _ in range(300)]
    assert lost.index(True) == pytest.approx(50, abs=1)
    assert sum(lost) == pytest.approx(100, abs=1)


@pytest.mark.parametrize("text", ['{"psuh": [1, 0, 0]}', "push", '{"push": [1, NaN, 0]}', ""])
def test_a_bad_disturbance_is_explained(text):
    with pytest.raises(ConfigError, match="The keys are push"):
        parse_disturbance(text)


def test_without_gazebo_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("COMANIP_GAZEBO", str(tmp_path))
    with pytest.raises(SetupError, match="make gazebo-env"):
        start({"sim.physics": "gazebo"})


def test_a_window_without_a_screen_is_refused(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(SetupError, match="DISPLAY"):
        start({"sim.view": True})
