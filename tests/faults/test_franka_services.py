"""What is said to Franka's own services, and what is read from its state."""

import numpy as np
import pytest
import yaml
from faulty import faulty
from franka_types import provide_franka_msgs
from live import live

from comanip import messages as m
from comanip.config import Config, load_config
from comanip.messages import findings as f
from comanip.messages.findings import Level
from comanip.ros.bringup.system import NodeSpec

HANDOVER = {"task.name": "handover"}
EXAMPLE = {"controller.name": "franka_example"}


@pytest.fixture(autouse=True)
def franka_msgs(monkeypatch):
    provide_franka_msgs(monkeypatch)


def prepare(folder, values, servers=""):
    """Run the `preparation` node. Gives its status, its log and its calls."""
    from stand_ins.driver import Driver

    file = {"controller_file": str(folder / "controller.yaml")}
    spec = NodeSpec("preparation", values | file | {"description_topic": "robot_description"})
    calls = []
    with live(folder, values, specs=[spec], kinds=()) as system:
        Driver(system.node, load_config(overrides=values).load_arm(), calls.append, servers)
        process = system.processes.pop("preparation")
        system.wait(lambda: process.poll() is not None)
        return process.returncode, system.run.nodes.log("preparation"), calls


def test_the_load_is_declared_in_the_flanges_frame_under_the_arms_prefix(tmp_path):
    values = {"robot.joint_prefix": "left_", "robot.payload_centre": [0.1, 0.0, 0.02]}
    values["robot.payload_mass"] = 1.5
    status, log, (load, thresholds) = prepare(tmp_path, values, servers="/left/")
    assert status == 0, log
    assert load["mass"] == 1.5
    # The hand is turned by −45° on the flange, and its centre is 103.4 mm out.
    assert load["center_of_mass"] == pytest.approx([0.0707, -0.0707, 0.1234], abs=1e-4)
    assert load["load_inertia"] == pytest.approx(0.4 * 1.5 * 0.06**2 * np.eye(3).ravel())
    nodes = yaml.safe_load((tmp_path / "controller.yaml").read_text())["/**"]
    crisp = nodes["cartesian_impedance_controller"]["ros__parameters"]
    assert crisp["joints"][0] == "left_fr3_joint1"
    most = crisp["task.error_clip.x"] * crisp["variable_max_stiffness.translational"]
    sideways, _, upright, *_ = thresholds["upper_force_thresholds_nominal"]
    assert most < sideways
    assert upright - sideways == pytest.approx(9.81 * Config().limits.max_load, abs=0.1)


def test_a_refused_load_shows_the_robots_message_and_leaves_nothing_to_spawn(tmp_path):
    from stand_ins.driver import REFUSAL

    status, log, calls = prepare(tmp_path, {"robot.payload_mass": 4.0})
    assert status == 1
    assert REFUSAL in log
    assert "Traceback" not in log
    assert len(calls) == 1
    assert not (tmp_path / "controller.yaml").exists()


def test_doctor_checks_a_bare_robot(tmp_path):
    from lab_tools import Lab
    from stand_ins.driver import Driver

    with live(tmp_path, specs=[], kinds=()) as system:
        driver = Driver(system.node, load_config().load_arm(), print, rate=30.0)
        driver.state.robot_mode = 4
        checks = Lab(system).doctor("--set", "robot.payload_mass=1.5")
    for check, words in {
        f.STATE_RATE: "30 Hz",
        f.ROBOT_MODE: "set_hardware_component_state FrankaHardwareInterface active",
        f.PAYLOAD: "told of 0 kg",
        f.CONTROLLER: "does not listen on /target_pose",
        f.MANAGER: "nothing could stop the controller",
    }.items():
        assert checks[check][0] == "error"
        assert words in checks[check][1]
    assert checks[f.JOINT_NAMES][0] == "ok"


def test_an_old_robot_mode_is_no_evidence(tmp_path):
    from lab_tools import Lab
    from stand_ins.driver import Driver

    values = {"description_topic": "robot_description"}
    with live(tmp_path, specs=[NodeSpec("watchdog", values)], kinds=()) as system:
        lab, driver = Lab(system), Driver(system.node, load_config().load_arm(), print)
        lab.wait_for_report(f.ROBOT_MODE, Level.OK, "under control")
        driver.timer.cancel()  # as after a reflex, which the driver never reports
        lab.wait_for_report(f.ROBOT_MODE, Level.UNJUDGED)
        lab.wait_for_report(f.STATE_RATE, Level.ERROR, "/action_server/error_recovery")


def test_the_unpatched_example_is_not_armed(tmp_path):
    from lab_tools import Lab

    values = EXAMPLE | {"sim.example_patched": False, "sim.trials": 1}
    with live(tmp_path, values) as system:
        Lab(system).wait_for_report(f.STILLNESS, Level.ERROR, "moves by itself")
        assert "demo arc" in system.request(m.Request.ARM).message
        assert set(system.of(m.Phase)) == {m.Phase.DISARMED}


def test_the_stream_goes_on_when_the_stiffness_service_hangs_at_hand_over(tmp_path):
    with faulty(tmp_path, EXAMPLE | HANDOVER) as rig:
        rig.disturb(service_hangs=True, when="leading", after=0.2)
        rig.begin(m.Phase.LEADING)
        fault = rig.wait_for_release(0.0)
        release = rig.of(m.Release)[0]
        limp = rig.truth("time", release.stamp + 0.3) < fault.stamp
        assert "transition" in release.cause
        assert "set_cartesian_stiffness does not answer" in fault.cause
        assert rig.truth("stiffness", release.stamp + 0.3)[limp].min() > 300
        # The rest pose stays on the hand, so that stiffness pulls no more.
        assert rig.truth("spring", release.stamp + 0.3)[limp][-100:].max() < 2
        # The robot's own service of that name complains there when it is called.
        assert "service_server" not in rig.system.run.nodes.log("simulator")

        rig.disturb(service_hangs=False)
        check_kill(rig)


def test_mayrs_controller_is_stopped_whenever_it_could_pull_past_the_limit(tmp_path):
    from lab_tools import Lab
    from std_msgs.msg import Empty

    with faulty(tmp_path, HANDOVER | {"controller.name": "mayr"}) as rig:
        lab = Lab(rig.system)
        rig.begin(m.Phase.READY)
        rig.disturb(state_lost=True, duration=0.3)
        lab.wait_until_stopped()
        lab.wait_for_report(f.ACTIVE, Level.WARN, "Arming starts it again")

        action = "cartesian_impedance_controller/follow_joint_trajectory"
        client = rig.node.create_subscription(Empty, f"{action}/_action/status", print, 1)
        rig.system.wait(lambda: f"send goals to /{action}" in rig.system.readiness.obstacle)
        rig.node.destroy_subscription(client)

        rig.begin(m.Phase.READY)
        assert lab.controller_is_active
        rig.system.freeze("watchdog")
        assert rig.system.end("authority") == 0
        assert not lab.controller_is_active


def check_kill(rig):
    with rig.caught_in(m.Phase.LEADING) as struck:
        rig.strike("authority", "kill")
    rig.system.wait(lambda: rig.now > struck + 0.1 and rig.truth("stiffness", rig.now).max() < 8)
    stiff = rig.truth("stiffness", struck).max(axis=1) >= 8
    assert rig.truth("time", struck)[stiff].max() - struck < 2.0
    assert rig.truth("spring", struck).max() < Config().controller.reflex_force
    rig.wait_for_finding(f.LAST_RELEASE, "the watchdog stopped the controller")
