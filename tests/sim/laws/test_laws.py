"""Each simulated controller behaves as its source says, in closed loop on the simulated arm."""

import casadi as ca
import numpy as np
import pytest

from comanip.config import load_config
from comanip.model.symbolic import SymbolicArm
from comanip.sim.disturbances import Disturbance
from comanip.sim.rig import Rig

CONTROLLERS = ("crisp", "franka_example", "mayr")


def start(controller, **sim):
    values = {f"sim.{name}": value for name, value in sim.items()}
    return Rig(load_config(overrides={"controller.name": controller, "sim.arm": "ideal", **values}))


def run(rig, seconds):
    for _ in range(round(1000 * seconds)):
        rig.step()


def aim(rig, offset, stiffness):
    position, orientation = rig.arm.hand_pose(rig.arm.ready)
    rig.send_pose(position + offset, orientation)
    rig.send_stiffness(np.array([stiffness] * 3 + [30.0] * 3))
    return position


def measure_force(rig, velocity=(0, 0, 0)):
    """What the law settles at with the hand pinned to its start, as if it moved so fast."""
    twist = np.r_[velocity, np.zeros(3)]
    rig.hand.move(rig.arm.ready, np.linalg.pinv(rig.arm.jacobian(rig.arm.ready)) @ twist)
    for _ in range(2500):
        torque = rig.law.compute_torque(rig.hand)
    return (np.linalg.pinv(rig.hand.jacobian.T) @ torque)[:3]


@pytest.mark.parametrize("robot", ["fr3", "planar", "point"])
def test_the_laws_kinematics_are_pinocchios(robot):
    arm = load_config(overrides={"robot.name": robot}).load_arm()
    q = arm.ready + np.random.default_rng(0).uniform(-0.5, 0.5, len(arm.ready))
    tip = SymbolicArm(arm).locate_tip(ca.SX(q), ca.SX(q))
    assert ca.evalf(tip.position).full().ravel() == pytest.approx(arm.hand_pose(q)[0])
    assert ca.evalf(tip.jacobian).full() == pytest.approx(arm.jacobian(q), abs=1e-9)


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_20_newtons_against_400_per_metre_move_the_hand_5_centimetres(controller):
    rig = start(controller)
    origin = aim(rig, 0.0, 400.0)
    rig.disturb(Disturbance(push=(0, 20, 0)))
    run(rig, 4.0)
    assert rig.hand.position - origin == pytest.approx([0, 0.05, 0], abs=0.004)


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_both_signs_of_a_quaternion_turn_the_hand_to_it(controller):
    for sign in (1, -1):
        rig = start(controller)
        position, orientation = rig.arm.hand_pose(rig.arm.ready + np.eye(7)[6] * 0.2)
        rig.send_pose(position, sign * orientation)
        run(rig, 2.5)
        assert 2 * np.arccos(abs(rig.arm.hand_pose(rig.hand.q)[1] @ orientation)) < 0.03


@pytest.mark.parametrize(
    ("controller", "force"), [("crisp", 30), ("franka_example", 120), ("mayr", 120)]
)
def test_only_crisp_clips_its_error(controller, force):
    rig = start(controller)
    aim(rig, np.array([0.3, 0, 0]), 400.0)
    rig.step()
    assert measure_force(rig) == pytest.approx([force, 0, 0], abs=0.1)


@pytest.mark.parametrize(
    ("controller", "limp", "stiff"), [("crisp", 15, 15), ("franka_example", 0, 40), ("mayr", 0, 40)]
)
def test_only_crisps_damping_stays_at_zero_stiffness(controller, limp, stiff):
    for stiffness, damping in ((0.0, limp), (400.0, stiff)):
        rig = start(controller)
        rig.law.configure(
            {
                "nullspace_stiffness": 0.0,
                "stiffness.nullspace_stiffness": 0.0,
                "stiffness.update_stiffness": True,
            }
        )
        aim(rig, 0.0, stiffness)
        rig.step()
        assert -measure_force(rig, (0, 0.01, 0))[1] / 0.01 == pytest.approx(damping, abs=0.3)


def test_crisps_automatic_damping_follows_its_parameter_and_not_the_topic():
    rig = start("crisp")
    rig.law.configure({"task.d_pos_y": 0.0, "task.k_pos_y": 500.0})
    aim(rig, 0.0, 0.0)
    rig.step()
    assert -measure_force(rig, (0, 0.01, 0))[1] / 0.01 == pytest.approx(44.7, abs=0.1)


def test_crisp_caps_stiffness_by_parameter_and_forgets_the_topics_on_activation():
    rig = start("crisp")
    aim(rig, 0.0, 300.0)
    rig.step()
    rig.law.configure({"variable_max_stiffness.translational": 0.0})
    assert rig.law.stiffness[0] == 0
    rig.law.configure({"variable_max_stiffness.translational": 400.0})
    assert rig.law.stiffness[0] == 300
    rig.recover()
    assert rig.law.stiffness[0] == rig.law.parameters["task.k_pos_x"]


@pytest.mark.parametrize(
    ("controller", "changes", "lag"),
    [("franka_example", {}, 0.2), ("mayr", {"filtering.pose": 0.1}, 9.5)],
)
def test_filters_lag_by_their_time_constants(controller, changes, lag):
    rig = start(controller)
    rig.law = type(rig.law)(rig.arm, rig.law.parameters | changes)
    rig.law.activate(rig.hand)
    origin = aim(rig, np.array([0.01, 0, 0]), 100.0)
    run(rig, 0.2)
    covered = (rig.law.rest_position - origin)[0] / 0.01
    assert -0.2 / np.log(1 - covered) == pytest.approx(lag, rel=0.01)


def test_frankas_unpatched_example_follows_its_arc_and_not_the_target():
    rig = start("franka_example", example_patched=False)
    origin = rig.hand.position
    for _ in range(500):
        aim(rig, np.array([0, 0.1, 0]), 400.0)
        run(rig, 0.01)
    assert rig.hand.position - origin == pytest.approx([0.1, 0, -0.1], abs=0.015)


@pytest.mark.parametrize(
    ("controller", "share"), [("crisp", 1), ("franka_example", 0), ("mayr", 1)]
)
def test_a_support_adds_to_the_spring_unclipped_where_the_controller_takes_one(controller, share):
    rig = start(controller)
    rig.send_support(np.array([0.0, 0, 50, 0, 0, 0]))
    rig.step()
    assert measure_force(rig) == pytest.approx([0, 0, 50 * share], abs=0.1)
    assert rig.spring_force == pytest.approx(np.zeros(3), abs=0.01)


def test_crisp_drops_its_support_on_activation_and_mayr_at_any_new_parameter():
    crisp, mayr = start("crisp"), start("mayr")
    for rig in (crisp, mayr):
        rig.send_support(np.ones(6))
        rig.step()
        rig.recover()
    assert not crisp.law.support.any()
    assert mayr.law.support.all()
    mayr.law.configure({"stiffness.translation.x": 50.0})
    mayr.step()
    assert not mayr.law.support.any()
    assert mayr.law.stiffness[0] != 50
    mayr.law.configure({"stiffness.update_stiffness": True})
    mayr.step()
    assert mayr.law.stiffness[0] == 50
