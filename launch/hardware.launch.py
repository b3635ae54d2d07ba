"""The nodes on a real Franka arm. They start disarmed: `comanip operate` arms them."""

import functools
import re
import shlex
from pathlib import Path

from launch.actions import IncludeLaunchDescription, LogInfo
from launch_ros.actions import Node

from comanip.config import Config
from comanip.control.safety.liveness import ATTENDANTS
from comanip.errors import InputError, SetupError
from comanip.model.robot_types import ROBOT_TYPES
from comanip.ros.bringup import launching
from comanip.ros.bringup.system import NodeSpec, describe_nodes
from comanip.ros.bringup.viewing import start_rviz
from comanip.ros.hardware.controllers_file import write_manager_file
from comanip.ros.runtime.options import NodeOptions
from launch import LaunchContext, LaunchDescription

PARAMETERS = launching.COMMON_PARAMETERS | {
    "controller": "controller.name",
    "payload": "robot.payload_mass",
    "load_gripper": "robot.hand",
}
ARGUMENTS = [
    launching.argument("robot_ip", "", "The robot's address. Needed, unless bringup:=false."),
    launching.switch("bringup", True, "Start franka_bringup. If not, attach to a running one."),
    launching.switch("spawn", False, "With bringup:=false: still declare the payload and spawn."),
    launching.argument("namespace", "", "The robot's namespace, which our nodes share."),
    launching.argument("arm_prefix", "", "As for franka_bringup: left gives left_fr3_joint1."),
    launching.argument("robot_type", "", "As for franka_bringup. Default: fr3, or fer for panda."),
    launching.argument("joint_topic", NodeOptions().joint_topic, "The fast joint states."),
    launching.switch("rviz", False, "Open RViz."),
    *launching.recording_arguments(),
]


def build(context: LaunchContext, config: Config) -> list:
    given = context.launch_configurations
    bringup, rviz = launching.is_on(context, "bringup"), launching.is_on(context, "rviz")
    spawn = bringup or launching.is_on(context, "spawn")
    namespace = given["namespace"].strip("/")
    check_arguments(given, bringup)
    if bringup and namespace and config.controller.name == "mayr":
        raise InputError(
            "Mayr's controller reads the description from /robot_state_publisher, so it does not "
            "start in a namespace. Drop namespace:=, or choose controller:=crisp."
        )
    if prefix := given["arm_prefix"].removesuffix("_"):
        config = config.with_values({"robot.joint_prefix": f"{prefix}_"})
    robot_type = given["robot_type"] or ROBOT_TYPES.get(config.robot.name, "fr3")

    # All that can be missing is looked for before the robot is touched or a folder is made.
    for package, needed in {
        "franka_bringup": bringup,
        "controller_manager": spawn,
        config.controller.description.plugin.partition("/")[0]: bringup,
        "rviz2": rviz,
    }.items():
        if needed:
            launching.find_package(package)
    options = NodeOptions(
        joint_topic=given["joint_topic"],
        description_topic="robot_description",
        record=launching.choose_bag(context, "hardware"),
    )
    has_hand = config.robot.hand and config.gripper.name == "franka"
    extra = ["experiment", *["markers"] * rviz, *["gripper"] * has_hand]
    nodes = describe_nodes(config, options, sim_time=False, extra=extra)
    # Without one of these the watchdog ends the trial, and the arm is still held.
    actions = launching.start_nodes(nodes, namespace, may_end=[*ATTENDANTS, "gripper"])
    if rviz:
        actions.append(start_rviz(f"{config.robot.joint_prefix}{robot_type}_link0", namespace))
    if spawn:
        folder, keep_folder = launching.make_scratch()
        actions += [keep_folder, prepare(config, nodes[0], namespace, folder)]
    if bringup:
        actions.append(bring_up(config, given["robot_ip"], robot_type, namespace, folder))
    return actions


def check_arguments(given: dict[str, str], bringup: bool) -> None:
    if bringup and not given["robot_ip"].strip():
        raise InputError(
            "Give the robot's address as robot_ip:=…, or attach to a running franka_bringup "
            "with bringup:=false."
        )
    if given["robot_ip"] and not bringup:
        raise InputError("robot_ip:= has no effect with bringup:=false. Drop one of them.")
    for name in ("namespace", "arm_prefix"):
        if not re.fullmatch(r"/?([A-Za-z_]\w*(/|$))*", given[name], re.ASCII):
            raise InputError(f"{name}:={given[name]} is not a ROS name: use letters, digits and _.")


def bring_up(
    config: Config, address: str, robot_type: str, namespace: str, folder: Path
) -> IncludeLaunchDescription:
    write_manager_file(folder / "manager.yaml", config)
    arguments = {
        "robot_ip": address.strip(),
        "robot_type": robot_type,
        "arm_prefix": config.robot.joint_prefix.removesuffix("_"),
        "namespace": namespace,
        "load_gripper": str(config.robot.hand).lower(),
        "controllers_yaml": str(folder / "manager.yaml"),
    }
    source = launching.find_package("franka_bringup") / "launch" / "franka.launch.py"
    return IncludeLaunchDescription(str(source), launch_arguments=arguments.items())


def prepare(config: Config, sibling: NodeSpec, namespace: str, folder: Path) -> Node:
    """The robot takes no settings once a controller runs, so the spawner waits for this node."""
    file = folder / "controller.yaml"
    spec = NodeSpec("preparation", sibling.parameters | {"controller_file": str(file)})
    return Node(
        executable=spec.command[0],
        arguments=spec.command[1:],
        exec_name=spec.name,
        namespace=namespace or None,
        output="screen",
        on_exit=functools.partial(spawn_controller, config, namespace, file),
    )


def spawn_controller(config: Config, namespace: str, file: Path, _, context: LaunchContext) -> list:
    if context.is_shutdown:
        return []
    if not file.exists():
        raise SetupError("The robot could not be prepared, so no controller starts: see above.")
    controller = config.controller
    inactive = [] if controller.description.safe_to_activate else ["--inactive"]
    spawner = Node(
        package="controller_manager",
        executable="spawner",
        namespace=namespace or None,
        arguments=[controller.node_name, "--param-file", str(file), *inactive],
        output="screen",
        on_exit=functools.partial(report_spawning, config, namespace),
    )
    return [spawner]


def report_spawning(config: Config, namespace: str, exit_event, context: LaunchContext) -> list:
    if context.is_shutdown:
        return []
    controller = config.controller
    if exit_event.returncode:
        raise SetupError(f"{controller.node_name} could not be spawned: see above.")
    option = f" --namespace {namespace}" if namespace else ""
    advice = f"The arm is disarmed. In another terminal: comanip operate{option}"
    if not controller.description.safe_to_activate:
        manager = f" -c /{namespace}/controller_manager" if namespace else ""
        advice = (
            f"{controller.description.title} is loaded but NOT active: as shipped, it moves the "
            "arm at once. When it is patched as docs/hardware.md says, run: ros2 control "
            f"switch_controllers{manager} --activate {shlex.quote(controller.node_name)}\n{advice}"
        )
    return [LogInfo(msg=advice)]


def generate_launch_description() -> LaunchDescription:
    return launching.describe_launch(build, ARGUMENTS, PARAMETERS)
