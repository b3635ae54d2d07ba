"""Stands in for franka_bringup's launch file. It notes its arguments, and reaches no robot."""

import json
import os
import sys
from pathlib import Path

import yaml
from launch.actions import OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchDescription

ARGUMENTS = ("robot_ip", "robot_type", "arm_prefix", "namespace", "load_gripper")


def start(context):
    given, journal = context.launch_configurations, os.environ["STAND_IN_JOURNAL"]
    entry = {name: given[name] for name in ARGUMENTS}
    entry["controllers"] = yaml.safe_load(Path(given["controllers_yaml"]).read_text())
    Path(journal).write_text(json.dumps(entry) + "\n")
    driver = str(Path(__file__).resolve().with_name("driver.py"))
    arguments = [driver, journal, given["arm_prefix"], given["load_gripper"]]
    return [Node(executable=sys.executable, arguments=arguments, namespace=given["namespace"])]


def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=start)])
