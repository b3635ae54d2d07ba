"""`comanip doctor`, arming and the watchdog, on one simulated robot that each test mends."""

import math

import pytest
from live import live

from comanip import messages as m
from comanip.messages import findings as f
from comanip.messages.findings import Level

CONTROLLER = "cartesian_impedance_controller"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    from lab_tools import Lab

    values = {"sim.trials": 0, "sim.best_effort": True, "sim.arm_prefix": "left_"}
    values |= {"sim.base_height": 0.8, "sim.speed": 2.0}
    with live(tmp_path_factory.mktemp("doctor"), values, record=True) as system:
        lab = Lab(system)
        lab.wait_until_armable()
        yield lab


@pytest.fixture
def lab(running):
    running.disturb(ignores_targets=False, load_error=0.0, state_lost=False)
    running.system.request(m.Request.DISARM)
    running.wait_until_armable()
    return running


def refusal(lab, words=""):
    """The reply to a request to arm, once `authority` knows of an obstacle with these words."""
    lab.system.wait(lambda: words in lab.system.readiness.obstacle)
    reply = lab.system.request(m.Request.ARM)
    assert not reply.success
    return reply.message


def test_a_sound_system_passes_every_check(lab):
    checks = lab.doctor()
    wanted = {f.STATE_RATE, f.STATE_QOS, f.JOINT_NAMES, f.FRAMES, f.CONTROLLER, f.RIVAL}
    assert checks.keys() >= wanted | {f.SETTINGS, f.PAYLOAD, f.FOLLOWING, "authority", "watchdog"}
    assert not [message for level, message in checks.values() if level != "ok"]
    assert "1000 Hz" in checks[f.STATE_RATE][1]
    assert "left_fr3_hand_tcp" in checks[f.FRAMES][1]


def test_a_harmful_setting_disarms_the_arm_and_is_named(lab):
    lab.system.arm()
    lab.set_parameter(CONTROLLER, "task.d_pos_y", -1.0)
    lab.system.wait_for(m.Phase.DISARMED)
    assert "task.d_pos_y is -1.0" in refusal(lab, "task.d_pos_y")
    lab.wait_for_report(f.LAST_RELEASE, Level.ERROR, "set it to 15.0")
    lab.set_parameter(CONTROLLER, "task.d_pos_y", 15.0)


def test_nothing_is_sent_to_a_controller_that_moves_another_frame(lab):
    from comanip.ros.hardware.controller_link import POSE
    from comanip.ros.runtime.sampler import Sampler

    targets = Sampler(lab.node, "target_pose", POSE)
    lab.system.wait(targets.read)
    lab.set_parameter(CONTROLLER, "end_effector_frame", "left_fr3_link8")
    lab.wait_for_report(f.FRAMES, Level.ERROR, "left_fr3_link8")
    lab.system.wait(lambda: targets.silence > 0.5)
    assert "end_effector_frame" in refusal(lab, "end_effector_frame")
    lab.set_parameter(CONTROLLER, "end_effector_frame", "left_fr3_hand_tcp")


def test_a_rival_publisher_is_named_and_the_arm_that_it_blocks_is_released(lab):
    from geometry_msgs.msg import PoseStamped

    rival = lab.node.create_publisher(PoseStamped, "target_pose", 1)
    lab.wait_for_report(f.RIVAL, Level.ERROR, "/observer")
    assert "/observer publishes on /target_pose" in refusal(lab, "/observer")
    lab.wait_for_report(f.SETTINGS, Level.ERROR, "released")
    lab.system.wait(lambda: lab.get_number(CONTROLLER, CRISP_CEILING) == 0)
    lab.node.destroy_publisher(rival)
    while (report := lab.reports[f.SETTINGS]).level is not Level.OK:
        assert "undoes that" in report.message  # and never that the controller's file is wrong
        lab.system.pause(0.05)


def test_a_controller_that_ignores_targets_is_not_armed(lab):
    lab.wait_until_armable()
    lab.disturb(ignores_targets=True)
    lab.wait_until_sound()
    assert "ignores its targets" in refusal(lab)


def test_an_undeclared_payload_is_named_before_the_arm_goes_limp(lab):
    lab.disturb(load_error=1.0)
    lab.wait_for_report(f.PAYLOAD, Level.ERROR, "kg more than the declared payload")
    assert "payload" in refusal(lab, "payload")


def test_a_frozen_authority_is_released_from_outside_and_stays_disarmed(lab):
    system = lab.system
    system.arm()
    system.freeze("authority")
    try:
        lab.wait_for_report("authority", Level.ERROR)
        lab.wait_for_report(f.LAST_RELEASE, Level.ERROR, "watchdog released")
        assert lab.get_number(CONTROLLER, CRISP_CEILING) == 0
    finally:
        system.thaw("authority")
    lab.wait_until_sound()
    system.wait_again_for("authority")
    assert "authority" in system.of(m.Release)[-1].cause
    assert lab.get_number(CONTROLLER, CRISP_CEILING) == 400
    assert system.of(m.Phase)[-1] is m.Phase.DISARMED


def test_a_reflex_comes_with_the_way_to_recover(lab):
    lab.disturb(state_lost=True)
    lab.wait_for_report(f.STATE_RATE, Level.ERROR, "/action_server/error_recovery")


def test_ctrl_c_leaves_no_stiffness_behind(lab):
    from comanip.messages.topics import NUMBERS
    from comanip.ros.runtime.sampler import Sampler

    stiffness = Sampler(lab.node, "target_stiffness", NUMBERS)
    lab.system.wait(lambda: stiffness.read() and stiffness.read().data[0] == 400)
    assert lab.system.end("authority") == 0
    lab.system.wait(lambda: list(stiffness.read().data) == [0, 0, 0, 30, 30, 30])
