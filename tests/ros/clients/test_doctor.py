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


@pytest.fixture
def states(lab):
    """The states from now on. Time runs freely again afterwards."""
    heard = []
    subscription = lab.node.listen(m.State, heard.append)
    lab.system.wait(heard.__len__)
    yield heard
    lab.node.destroy_subscription(subscription)
    lab.system.limit_time(math.inf)


def run_for(lab, states, duration):
    end = states[-1].stamp + duration
    lab.system.wait(lambda: states[-1].stamp > end)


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
    assert checks.keys() >= {f.STATE_GAPS, f.MANAGER, f.ACTIVE, f.RECORDER}
    assert [name for name, (level, _) in checks.items() if level != "ok"] == [f.CALIBRATION]
    assert float(checks[f.STATE_RATE][1].split()[-2]) == pytest.approx(1000, rel=0.15)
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
    lab.wait_until_stopped()
    lab.set_parameter(CONTROLLER, "end_effector_frame", "left_fr3_hand_tcp")


def test_a_rival_publisher_is_the_one_finding_and_ends_our_stream(lab):
    from geometry_msgs.msg import PoseStamped

    from comanip.messages.topics import NUMBERS
    from comanip.ros.runtime.sampler import Sampler

    lab.system.arm()
    stiffness = Sampler(lab.node, "target_stiffness", NUMBERS)
    lab.system.wait(stiffness.read)
    rival = lab.node.create_publisher(PoseStamped, "target_pose", 1)
    lab.system.wait_for(m.Phase.DISARMED)
    lab.wait_until_stopped()
    lab.system.wait(lambda: stiffness.silence > 0.5)
    assert "/observer publishes on /target_pose" in refusal(lab, "/observer")
    lab.wait_for_checks()
    assert [one.check for one in lab.checks if one.level is Level.ERROR] == [f.RIVAL]
    lab.node.destroy_publisher(rival)


def test_a_controller_that_ignores_targets_is_not_armed(lab):
    lab.disturb(ignores_targets=True)
    lab.wait_until_armable()
    assert "ignores its targets" in refusal(lab)


@pytest.mark.parametrize("asked", [m.Request.STOP, m.Request.DISARM])
def test_the_operator_ends_the_probe(lab, states, asked):
    from std_srvs.srv import Trigger

    system = lab.system
    lab.stop_time(states)  # so that the probe cannot end by itself
    arming = system.connect(Trigger, "comanip/arm").call_async(Trigger.Request())
    system.wait(lambda: "being tried" in system.readiness.obstacle)
    assert system.request(asked).success
    system.wait(arming.done)
    assert f"asked to {asked.value}" in arming.result().message
    assert system.of(m.Phase)[-1] is m.Phase.DISARMED


def test_a_wrong_load_is_not_judged_in_motion_then_named_and_weighed(lab, states):
    for number in range(8):
        lab.disturb(push=[0, 0, 15], after=0.5 * number, duration=0.25)
    lab.disturb(load_error=1.0)
    lab.wait_for_report(f.PAYLOAD, Level.UNJUDGED, "not at rest")
    run_for(lab, states, 5.0)
    lab.wait_for_report(f.PAYLOAD, Level.WARN, "kg more than the declared")
    lab.system.arm()
    lab.system.request(m.Request.DISARM)
    lab.wait_for_report(f.PAYLOAD, Level.OK, "kg that were weighed")


def test_a_frozen_authority_leaves_a_limp_arm_in_place_when_its_load_is_set_down(lab, states):
    system = lab.system
    lab.disturb(load_error=1.5)
    run_for(lab, states, 2.0)
    system.arm()
    now = lab.stop_time(states)
    del states[:-1]
    system.freeze("authority")
    lab.disturb(load_error=0.0)
    # The watchdog gets its turn at each step, as it does on a computer that keeps up.
    while lab.controller_is_active:
        system.limit_time(now := now + 0.04)
        system.wait(lambda now=now: states[-1].stamp > now - 0.02)
        lab.wait_for_checks()
    system.limit_time(math.inf)
    lab.wait_for_report(f.LAST_RELEASE, Level.ERROR, "watchdog stopped the controller")
    run_for(lab, states, 1.0)
    assert 0.005 < max(math.dist(state.position, states[0].position) for state in states) < 0.1

    system.thaw("authority")
    system.wait_for(m.Phase.DISARMED)
    system.wait_again_for("authority")
    assert not lab.controller_is_active
    lab.wait_until_armable()
    system.arm()
    assert lab.controller_is_active


def test_the_worst_gap_counts_although_the_rate_is_right(lab):
    for number in range(6):
        lab.disturb(state_lost=True, after=0.6 * number, duration=0.3)
    lab.wait_for_report(f.STATE_GAPS, Level.ERROR, "dropped out")
    assert lab.reports[f.STATE_RATE].level is Level.OK


def test_a_dead_recorder_ends_the_trial_and_ctrl_c_then_leaves_the_hold(lab):
    from comanip.messages.topics import NUMBERS
    from comanip.ros.runtime.sampler import Sampler

    system, stiffness = lab.system, Sampler(lab.node, "target_stiffness", NUMBERS)
    system.arm()
    system.kill("recorder")
    system.wait_for(m.Phase.DISARMED)
    assert "recorder" in system.of(m.Release)[-1].cause
    system.wait(lambda: "recorder" in system.readiness.obstacle)
    system.freeze("watchdog")  # If it missed the parting words, it would stop the controller.
    assert system.end("authority") == 0
    assert lab.controller_is_active
    assert stiffness.read().data[2] > 300
