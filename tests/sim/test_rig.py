"""The faults that the rig can play."""

import numpy as np
import pytest

from comanip.config import load_config
from comanip.errors import ConfigError, SetupError
from comanip.messages import Phase
from comanip.sim.disturbances import Disturbance, parse_disturbance
from comanip.sim.rig import Rig


def start(values=None, **disturbance):
    rig = Rig(load_config(overrides=values))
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


def test_the_wrench_has_frankas_sign_its_bias_and_an_undeclared_weight():
    rig = run(start(push=(5, 0, 0), wrench_bias=(0, 2, 0), load_error=0.3), 0.01)
    assert rig.read_wrench() == pytest.approx([-5, 2, 0.3 * 9.81])
    rig.hand.move(np.array([0, 0, 0, -0.467, 0, 3.0, 0]), np.zeros(7))  # stretched
    assert not rig.read_wrench().any()


def test_a_hard_push_trips_a_reflex_that_pauses_the_state_and_holds_the_arm():
    rig = run(start({"controller.reflex_force": 40}, push=(0, 45, 0), duration=0.5), 0.01)
    origin = rig.hand.position
    assert "45 N" in rig.reflex
    assert run(rig, 1.9).read_joints() is None
    assert run(rig, 0.2).read_joints() is not None
    assert rig.hand.position == pytest.approx(origin, abs=1e-3)
    rig.disturb(Disturbance(recover=True))
    assert not run(rig, 0.01).reflex


def test_the_reflex_can_be_switched_off():
    assert not run(start({"sim.reflex": False}, push=(0, 200, 0)), 0.01).reflex


def test_a_command_that_is_not_finite_stops_the_robot():
    rig = start()
    rig.send_pose(np.full(3, np.nan), np.array([1.0, 0, 0, 0]))
    assert "not finite" in run(rig, 0.01).reflex


def test_untidy_joint_states_hold_the_same_positions():
    values = {"sim.arm_prefix": "left_", "sim.joint_noise": 0}
    rig = run(start(values, shuffled_names=True, fingers=True, stamp_offset=7.0), 0.001)
    sample = rig.read_joints()
    by_name = dict(zip(sample.names, sample.position, strict=True))
    assert len(by_name) == 9
    assert sample.names != rig.read_joints().names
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
