"""Beside a sourced ROS, whose paths come first. CI also runs the demo beside a real old build."""

import os
import subprocess
import sys
from pathlib import Path

from comanip.own_libraries import PINOCCHIO_LIBRARIES, PINOCCHIO_MODULES

PROGRAM = """
import os, comanip
print(comanip.Config().load_arm().tip_frame, os.environ["PYTHONPATH"])
"""


def run_beside(folder, *arguments):
    paths = {
        name: os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
        for name in ("PYTHONPATH", "LD_LIBRARY_PATH")
    }
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | paths, capture_output=True, text=True
    )


def test_another_pinocchio_and_numpy_are_passed_over_and_stay_on_the_paths(tmp_path):
    for module in (*PINOCCHIO_MODULES, "numpy"):
        (tmp_path / f"{module}.py").write_text("raise SystemError('the wrong build')")
    for library in PINOCCHIO_LIBRARIES:
        (tmp_path / f"lib{library}.so").write_text("the wrong build")
    result = run_beside(tmp_path, "-c", PROGRAM)
    assert result.stdout.startswith(f"fr3_hand_tcp {tmp_path}"), result.stderr


def test_the_tests_run_beside_a_plugin_that_pytest_refuses(tmp_path):
    (tmp_path / "ros_plugin.py").write_text("def pytest_launch_collect_makemodule(path): ...")
    (record := tmp_path / "ros_plugin-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: ros_plugin\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[pytest11]\nlaunch_ros = ros_plugin\n")
    tests = Path(__file__).with_name("test_arrays.py")
    result = run_beside(tmp_path, "-m", "pytest", "--collect-only", str(tests))
    assert result.returncode == 0, result.stdout + result.stderr
