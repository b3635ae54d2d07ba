"""The nodes with a simulated arm and person in MuJoCo, out of any real robot's reach."""

from comanip.config import Config
from comanip.ros.bringup import launching
from launch import LaunchContext, LaunchDescription


def build(context: LaunchContext, config: Config) -> list:
    actions = launching.start_simulation(context, config, "sim")
    return [*launching.isolate(), *actions]


def generate_launch_description() -> LaunchDescription:
    return launching.describe_launch(
        build, launching.simulation_arguments(), launching.SIMULATION_PARAMETERS
    )
