"""sim.launch.py and replay.launch.py under the real `ros2 launch`."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from live import PATIENCE

from comanip.analysis.replay import replay_bags

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is not there")
LAUNCH = Path(__file__).parents[3] / "launch"


def launch(folder, file, *arguments):
    return subprocess.Popen(
        ["ros2", "launch", LAUNCH / file, *arguments],
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


@pytest.mark.parametrize(
    ("file", "argument", "named"),
    [
        ("sim.launch.py", "tsk:=handover", "no launch argument tsk"),
        ("sim.launch.py", "limits.max_force:=2000", "limits.max_force is 2000"),
        ("replay.launch.py", "bag:=nowhere", "nowhere does not exist"),
    ],
)
def test_a_bad_argument_starts_nothing_and_is_named(tmp_path, file, argument, named):
    process = launch(tmp_path, file, argument)
    output = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 1
    assert named in output
    assert "process started" not in output
    assert not any(tmp_path.iterdir())


def test_a_launched_hand_over_is_recorded_and_plays_again(tmp_path):
    process = launch(tmp_path, "sim.launch.py", "task:=handover", "trials:=1", "out:=run")
    try:
        assert any("1 of 1 trials" in line for line in process.stdout)
    finally:
        os.killpg(process.pid, signal.SIGINT)
        ending = process.communicate(timeout=PATIENCE)[0]
    assert "process has died" not in ending
    (trial,) = replay_bags([tmp_path / "run" / "bag"]).trials
    assert (trial.figures["task"], trial.figures["status"]) == ("handover", "ok")

    process = launch(tmp_path, "replay.launch.py", "bag:=run/bag", "speed:=2")
    assert "The bag has ended." in process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0


def test_rviz_gets_the_transforms_of_the_arm(tmp_path, monkeypatch):
    viewer = tmp_path / "lib/rviz2/rviz2"  # Its stand-in listens as RViz would.
    index = tmp_path / "share/ament_index/resource_index/packages"
    for folder in (viewer.parent, index, tmp_path / "share/rviz2"):
        folder.mkdir(parents=True)
    (index / "rviz2").touch()
    listen = "ros2 topic echo --no-daemon --once /tf tf2_msgs/msg/TFMessage"
    viewer.write_text(f"#!/bin/sh\n{listen} > heard\n")
    viewer.chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=os.pathsep)
    process = launch(tmp_path, "sim.launch.py", "rviz:=true", "trials:=0", "record:=false")
    try:
        assert any("rviz2" in line and "finished cleanly" in line for line in process.stdout)
    finally:
        os.killpg(process.pid, signal.SIGINT)
        process.communicate(timeout=PATIENCE)
    assert "child_frame_id: fr3_link7" in (tmp_path / "heard").read_text()
