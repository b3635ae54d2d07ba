"""hardware.launch.py under the real `ros2 launch`, with stand-ins where the robot would be."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from franka_types import provide_franka_msgs
from live import PATIENCE

from comanip.ros.bringup.isolation import private_domain
from comanip.settings.controller import CONTROLLERS

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not there")
TESTS = Path(__file__).parents[2]
NO_ROBOT = "robot_ip:=127.0.0.1"


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Runs the launch until it prints `until`, or ends. Gives status, output and journal."""
    provide_franka_msgs(monkeypatch)
    prefix, journal, log = tmp_path / "prefix", tmp_path / "journal", tmp_path / "log"
    index = prefix / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    controllers = [controller.plugin.partition("/")[0] for controller in CONTROLLERS.values()]
    for package in ("franka_bringup", "controller_manager", "rviz2", *controllers):
        (index / package).touch()
        (prefix / "share" / package / "launch").mkdir(parents=True)
    bringup = prefix / "share/franka_bringup/launch/franka.launch.py"
    bringup.symlink_to(TESTS / "stand_ins/franka.launch.py")
    spawner = prefix / "lib/controller_manager/spawner"
    spawner.parent.mkdir(parents=True)
    spawner.write_text(f"#!{sys.executable}\n" + (TESTS / "stand_ins/spawner.py").read_text())
    spawner.chmod(0o755)
    (prefix / "lib/rviz2").mkdir()
    (prefix / "lib/rviz2/rviz2").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/rviz"\n')
    (prefix / "lib/rviz2/rviz2").chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)
    monkeypatch.setenv("STAND_IN_JOURNAL", str(journal))
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    journal.touch()

    def run(*arguments, until=None):
        command = ["ros2", "launch", str(TESTS.parent / "launch/hardware.launch.py"), *arguments]
        with private_domain() as environment, log.open("w") as output:
            process = subprocess.Popen(
                command, env=environment, cwd=tmp_path, stdout=output, stderr=output,
                stdin=subprocess.DEVNULL, start_new_session=True,
            )  # fmt: skip
            deadline = time.monotonic() + PATIENCE
            while process.poll() is None and time.monotonic() < deadline:
                if until and all(words in log.read_text() for words in until):
                    break
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            process.wait(PATIENCE)
        entries = [json.loads(line) for line in journal.read_text().splitlines()]
        return process.returncode, log.read_text(), entries

    return run


def test_there_is_no_default_address(launch, tmp_path):
    status, output, journal = launch()
    assert status != 0
    assert "robot_ip:=" in output
    assert not journal
    assert not (tmp_path / "runs").exists()


def test_payload_and_thresholds_come_before_the_controller(launch, tmp_path):
    arguments = (NO_ROBOT, "namespace:=cell", "arm_prefix:=left", "payload:=0.7", "out:=run")
    status, output, journal = launch(
        *arguments, "rviz:=true", until=["The arm is disarmed", "Recording into"]
    )
    assert status == 0, output
    bringup, load, thresholds, spawner = journal
    manager = bringup.pop("controllers")["/**"]["controller_manager"]["ros__parameters"]
    assert bringup == {
        "robot_ip": "127.0.0.1",
        "robot_type": "fr3",
        "arm_prefix": "left",
        "namespace": "cell",
        "load_gripper": "true",
    }
    assert manager["update_rate"] == 1000
    assert {"joint_state_broadcaster", "franka_robot_state_broadcaster"} < manager.keys()
    assert load["mass"] == 0.7
    assert "upper_force_thresholds_nominal" in thresholds
    assert "--inactive" not in spawner["spawner"]
    assert "__ns:=/cell" in spawner["spawner"]
    parameters = spawner["file"]["/**"][spawner["spawner"][0]]["ros__parameters"]
    assert parameters["end_effector_frame"] == "left_fr3_hand_tcp"
    assert "comanip.rviz -f left_fr3_link0" in (tmp_path / "rviz").read_text()
    assert (tmp_path / "run/bag/metadata.yaml").exists()


def test_a_refused_load_ends_the_launch_with_the_robots_message(launch):
    status, output, journal = launch(NO_ROBOT, "payload:=4", "record:=false")
    assert status != 0
    assert "Set Load command rejected" in output
    assert not any("spawner" in entry for entry in journal)


def test_frankas_example_is_never_activated(launch):
    arguments = (NO_ROBOT, "controller:=franka_example", "arm_prefix:=left", "record:=false")
    _, output, journal = launch(*arguments, until=["NOT active"])
    example = journal[-1]["file"]["/**"]["cartesian_impedance_example_controller"]
    assert example["ros__parameters"]["arm_id"] == "left_fr3"
    assert "--inactive" in journal[-1]["spawner"], output


def test_mayrs_controller_is_spawned_with_its_filters_off_but_never_in_a_namespace(launch):
    arguments = (NO_ROBOT, "controller:=mayr", "load_gripper:=false", "record:=false")
    status, output, journal = launch(*arguments, "namespace:=cell")
    assert (status, journal) == (1, [])
    assert "Drop namespace:=" in output
    _, output, journal = launch(*arguments, until=["The arm is disarmed"])
    mayr = journal[-1]["file"]["/**"]["cartesian_impedance_controller"]["ros__parameters"]
    assert (mayr["filtering.pose"], mayr["end_effector"]) == (1.0, "fr3_link8"), output


def test_attaching_starts_neither_the_driver_nor_a_controller(launch):
    status, output, journal = launch("bringup:=false", until=["Recording into"])
    assert status == 0, output
    assert not journal
    assert "preparation" not in output
