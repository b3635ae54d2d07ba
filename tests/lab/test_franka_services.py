"""What is said to Franka's own services, and what is read from its state."""

import numpy as np
import pytest
import yaml
from franka_types import provide_franka_msgs
from live import live

from comanip.config import load_config
from comanip.control import findings as f
from comanip.control import messages as m
from comanip.control.findings import Level
from comanip.ros.system import NodeSpec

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
    assert most < thresholds["upper_force_thresholds_nominal"][0]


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
        checks = Lab(system).doctor()
    for check, words in {
        f.STATE_RATE: "30 Hz",
        f.ROBOT_MODE: "set_hardware_component_state FrankaHardwareInterface active",
        f.PAYLOAD: "told of 0 kg",
        f.CONTROLLER: "does not listen on /target_pose",
    }.items():
        assert checks[check][0] == "error"
        assert words in checks[check][1]
    assert checks[f.JOINT_NAMES][0] == "ok"


def test_the_unpatched_example_is_not_armed(tmp_path):
    from lab_tools import Lab

    values = EXAMPLE | {"sim.example_patched": False, "sim.trials": 1}
    with live(tmp_path, values) as system:
        Lab(system).wait_for_report(f.STILLNESS, Level.ERROR, "moves by itself")
        assert "demo arc" in system.request(m.Request.ARM).message
        assert set(system.of(m.Phase)) == {m.Phase.DISARMED}


def test_the_stream_goes_on_when_the_stiffness_service_hangs_at_hand_over(tmp_path):
    from comanip.control.encoding import read_stamp, read_vector
    from comanip.control.topics import Delivery
    from comanip.ros.controller_link import POSE
    from comanip.ros.interfaces import qos, ros_class

    hang = '{"service_hangs": true, "when": "leading", "after": 0.2}'
    values = EXAMPLE | {"task.name": "handover", "sim.trials": 1, "sim.disturbances": [hang]}
    with live(tmp_path, values, kinds=(m.Phase, m.Release, m.State)) as system:
        targets = []
        topic = system.node.config.controller.pose_topic
        system.node.create_subscription(ros_class(POSE), topic, targets.append, qos(Delivery.EVENT))
        system.wait_for(m.Phase.LEADING)
        system.wait_for(m.Phase.DISARMED)
        release, fault = system.of(m.Release)[0], system.of(m.Release)[-1]
        system.wait(lambda: read_stamp(targets[-1].header.stamp) > fault.stamp + 0.2)
        assert "service_server" not in system.run.nodes.log("simulator")  # the namesake
    assert "transition" in release.cause
    assert "set_cartesian_stiffness does not answer" in fault.cause
    stamps = np.array([read_stamp(target.header.stamp) for target in targets])
    assert np.diff(stamps[stamps > release.stamp]).max() < 0.1
    # The target is sent ahead of the controller's filter, by what the hand covers in its lag.
    state = next(state for state in system.of(m.State) if state.stamp > release.stamp + 0.4)
    target = read_vector(targets[np.searchsorted(stamps, state.stamp)].pose.position)
    assert np.linalg.norm(target - state.position - 0.26 * state.velocity) < 0.015
