"""Launch actions for franka_gazebo_bringup with the real controller in it.

Its controllers file cannot be replaced, and it always spawns a controller from that file. So it
starts with its own gravity compensation, which is then swapped for ours.
"""

from pathlib import Path
from typing import Any

from launch.actions import IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessExit
from launch.launch_context import LaunchContext
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from comanip.config import Config
from comanip.control.controllers.parameters import compute_controller_parameters
from comanip.errors import InputError, SetupError
from comanip.model.robot_types import ROBOT_TYPES
from comanip.ros.bringup import launching
from comanip.ros.bringup.system import describe_nodes
from comanip.ros.bringup.viewing import start_rviz
from comanip.ros.hardware.controllers_file import write_controller_file
from comanip.ros.runtime.options import NodeOptions

PACKAGE, LAUNCH_FILE = "franka_gazebo_bringup", "gazebo_franka_arm_example_controller.launch.py"
PLACEHOLDER = "gravity_compensation_example_controller"
WITHOUT_FRANKA = "Or leave out franka:=true, to use our own model of the arm and the controller."


def start_franka_gazebo(context: LaunchContext, config: Config) -> list[Any]:
    _check(config)
    config = config.with_values({"robot.payload_mass": 0.0})  # its arm carries nothing
    bringup = launching.find_package(PACKAGE, WITHOUT_FRANKA) / "launch" / LAUNCH_FILE
    launching.find_package(config.controller.description.plugin.partition("/")[0], WITHOUT_FRANKA)
    arguments = {
        "robot_type": ROBOT_TYPES[config.robot.name],
        "load_gripper": str(config.robot.hand).lower(),
        "controller": PLACEHOLDER,
        "namespace": "",
        "rviz": "false",
        "gz_args": "-r empty.sdf" if config.sim.view else "-r -s empty.sdf",
    }
    options = NodeOptions(
        joint_topic="joint_states",
        description_topic="robot_description",
        record=launching.choose_bag(context, "gazebo"),
    )
    rviz = launching.is_on(context, "rviz")
    extra = ("experiment", "markers") if rviz else ("experiment",)
    nodes = describe_nodes(config, options, sim_time=True, extra=extra)
    return [
        *([start_rviz("world", sim_time=True)] if rviz else []),
        *_swap_controller(config),
        IncludeLaunchDescription(
            PythonLaunchDescriptionSource(str(bringup)), launch_arguments=arguments.items()
        ),
        *launching.start_nodes(nodes),
    ]


def _check(config: Config) -> None:
    if config.controller.name == "franka_example":
        raise InputError(
            "Franka's example controller needs interfaces that only a real robot has, so it "
            "cannot run in franka_gazebo_bringup: use controller:=crisp or controller:=mayr."
        )
    if config.robot.name not in ROBOT_TYPES or config.robot.joint_prefix:
        raise InputError(f"franka:=true needs robot:={' or '.join(ROBOT_TYPES)}, with no prefix.")
    if config.sim.reaches:
        raise InputError("With franka:=true there is no simulated person: leave out reaches:=.")


def _swap_controller(config: Config) -> list[Any]:
    name = config.controller.node_name
    folder, keep_folder = launching.make_scratch()
    file = folder / "controller.yaml"
    write_controller_file(file, config, compute_controller_parameters(config, config.load_arm()))
    # franka_description has another name for the Panda than our own model does.
    ours, theirs = f"{config.robot.name}_", f"{ROBOT_TYPES[config.robot.name]}_"
    file.write_text(file.read_text().replace(ours, theirs))
    steps = {
        "spawner": ["unspawner", PLACEHOLDER],
        "unspawner": ["spawner", name, "--param-file", str(file)],
    }

    def take_next_step(ending: Any, context: LaunchContext) -> list[Any]:
        program = Path(ending.cmd[0]).name
        if program not in steps or context.is_shutdown:
            return []
        if ending.returncode:
            raise SetupError(f"`{program} {ending.cmd[1]}` failed: see its output above.")
        if PLACEHOLDER not in ending.cmd:
            return []
        executable, *words = steps[program]
        return [
            Node(
                package="controller_manager",
                executable=executable,
                arguments=words,
                output="screen",
            )
        ]

    return [RegisterEventHandler(OnProcessExit(on_exit=take_next_step)), keep_folder]
