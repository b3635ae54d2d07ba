"""What the launch files share. Only `ros2 launch` imports this."""

import contextlib
import difflib
import functools
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
    Shutdown,
    UnsetEnvironmentVariable,
)
from launch.event_handlers import OnShutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from comanip.config import Config, load_config, read_parameter_file
from comanip.default_file import find_default_file
from comanip.errors import InputError, SetupError
from comanip.folders import make_result_folder
from comanip.ros.bringup.isolation import ROUTES_OUT, list_way_in, private_domain
from comanip.ros.bringup.preflight import check_config, check_simulation
from comanip.ros.bringup.system import NodeSpec, describe_simulation
from comanip.ros.bringup.viewing import PACKAGES, start_rviz, start_transforms
from comanip.yaml_files import parse_yaml

if TYPE_CHECKING:
    from comanip.model.arm import Arm

# Launch arguments that set one parameter each. An empty one leaves the parameter as it is.
COMMON_PARAMETERS = {
    "task": "task.name",
    "strategy": "task.strategy",
    "robot": "robot.name",
    "profile": "profile",
}
SIMULATION_PARAMETERS = COMMON_PARAMETERS | {
    "controller": "controller.name",
    "trials": "sim.trials",
    "reaches": "sim.reaches",
    "experimenter": "sim.experimenter",
    "view": "sim.view",
}


def describe_launch(
    build: Callable[[LaunchContext, Config], list[Any]],
    arguments: Iterable[DeclareLaunchArgument] = (),
    parameters: Mapping[str, str] = COMMON_PARAMETERS,
) -> LaunchDescription:
    """Declare the arguments, check the configuration, and only then `build` the actions."""

    declared = [
        argument("config", "", "A parameter file, read after config/default.yaml."),
        *(argument(key, "", f"Sets the parameter {name}.") for key, name in parameters.items()),
        *arguments,
    ]

    def configure(context: LaunchContext) -> list[Any]:
        _refuse_unknown(context, [declaration.name for declaration in declared])
        config = load_config(find_default_file(), overrides=read_changes(context, parameters))
        check_config(config)
        return build(context, config)

    return LaunchDescription([*declared, OpaqueFunction(function=configure)])


def _refuse_unknown(context: LaunchContext, known: list[str]) -> None:
    """`ros2 launch` ignores a misspelt argument. A file that includes ours has its own."""
    if Path(context.locals.current_launch_file_path).name not in (Path(w).name for w in sys.argv):
        return
    for name in (word.partition(":=")[0] for word in context.argv):
        if name not in known and "." not in name:
            choices = difflib.get_close_matches(name, known, n=1) or known
            raise InputError(f"There is no launch argument {name}. Try: {', '.join(choices)}.")


def read_changes(
    context: LaunchContext, parameters: Mapping[str, str] = COMMON_PARAMETERS
) -> dict[str, Any]:
    """The parameters that `config:=` and the other arguments set, by dotted name."""
    given = context.launch_configurations
    filed = read_parameter_file(Path(given["config"]).expanduser()) if given["config"] else {}
    dotted = {name: parse_yaml(given[name], f"{name}:=") for name in given if "." in name}
    return filed | dotted | {name: given[key] for key, name in parameters.items() if given[key]}


def find_package(name: str, way_out: str = "docs/hardware.md lists what is needed.") -> Path:
    """The share folder of a ROS package."""
    try:
        return Path(get_package_share_directory(name))
    except PackageNotFoundError:
        raise SetupError(
            f"The package {name} is not installed. Source the workspace that holds it. {way_out}"
        ) from None


def argument(name: str, default: str | None, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def switch(name: str, default: bool, description: str) -> DeclareLaunchArgument:
    """An argument that `is_on` reads."""
    return DeclareLaunchArgument(
        name,
        default_value=str(default).lower(),
        description=description,
        choices=["true", "false", "True", "False"],
    )


def is_on(context: LaunchContext, name: str) -> bool:
    return context.launch_configurations[name].lower() == "true"


def recording_arguments() -> list[DeclareLaunchArgument]:
    return [
        switch("record", True, "Whether to record a bag."),
        argument("out", "", "A new or empty folder for the bag. Default: a new one under runs/."),
    ]


def choose_bag(context: LaunchContext, kind: str) -> str:
    """Where `recording_arguments` ask for the bag; empty for no recording."""
    out = context.launch_configurations["out"]
    if is_on(context, "record"):
        return str(make_result_folder(Path(out) if out else None, kind).resolve() / "bag")
    if out:
        raise InputError("out:= names a folder for the bag, but record:=false. Drop one of them.")
    return ""


def simulation_arguments() -> list[DeclareLaunchArgument]:
    return [switch("rviz", False, "Open RViz."), *recording_arguments()]


def start_simulation(context: LaunchContext, config: Config, kind: str) -> list[Any]:
    """The nodes around a simulated robot, as `simulation_arguments` ask."""
    check_simulation(config)
    rviz = is_on(context, "rviz")
    viewer = []
    if rviz:
        from comanip.sim.arms.scene import describe_robot

        viewer = start_viewer(config.load_arm(describe_robot(config)))
    extra = ("experiment", "markers") if rviz else ("experiment",)
    nodes = describe_simulation(config, choose_bag(context, kind), extra)
    return [*viewer, *start_nodes(nodes)]


def start_viewer(arm: "Arm") -> list[Node]:
    """RViz for a simulated or replayed arm."""
    for package in PACKAGES:
        find_package(package, "Or leave out rviz:=true.")
    return [start_transforms(arm.urdf), start_rviz(arm.root_frame, sim_time=True)]


def start_nodes(
    specs: Iterable[NodeSpec], namespace: str = "", may_end: Iterable[str] = ("markers",)
) -> list[Node]:
    """One action per node. When a node ends the launch does, unless it is in `may_end`."""
    return [
        Node(
            executable=spec.command[0],
            arguments=spec.command[1:],
            exec_name=spec.name,
            namespace=namespace or None,
            output="screen",
            on_exit=None if spec.name in may_end else functools.partial(_end_launch, spec.name),
        )
        for spec in specs
    ]


def _end_launch(name: str, exit_event: Any, context: LaunchContext) -> list[Any]:
    if context.is_shutdown:
        return []
    if exit_event.returncode:
        # Only an exception makes `ros2 launch` itself end with a status that is not zero.
        raise SetupError(f"The node {name} ended with status {exit_event.returncode}: see above.")
    return [Shutdown(reason=f"{name} ended")]


def make_scratch() -> tuple[Path, RegisterEventHandler]:
    """A temporary folder, and the action that keeps it until the launch ends."""
    folder = tempfile.TemporaryDirectory(prefix="comanip-")
    return Path(folder.name), RegisterEventHandler(
        OnShutdown(on_shutdown=lambda *_: folder.cleanup())
    )


def isolate() -> list[Any]:
    """Actions that confine every later process to this machine and to a ROS domain of its own."""
    held = contextlib.ExitStack()
    environment = held.enter_context(private_domain())
    needed = " ".join(f"{name}={value}" for name, value in list_way_in(environment).items())
    return [
        *(UnsetEnvironmentVariable(name) for name in ROUTES_OUT),
        *(SetEnvironmentVariable(name, value) for name, value in environment.items()),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: held.close())),
        LogInfo(msg=f"To look in from this machine: export {needed}"),
    ]
