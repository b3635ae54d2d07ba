"""The nodes with a simulated arm and person in MuJoCo, out of any real robot's reach."""

from comanip.config import Config
from comanip.ros import launching
from comanip.ros.preflight import check_simulation
from comanip.ros.system import describe_simulation
from launch import LaunchContext, LaunchDescription


def build(context: LaunchContext, config: Config) -> list:
    check_simulation(config)
    nodes = describe_simulation(config, launching.choose_bag(context, "sim"))
    return [*launching.isolate(), *launching.start_nodes(nodes)]


def generate_launch_description() -> LaunchDescription:
    return launching.describe_launch(
        build, launching.recording_arguments(), launching.SIMULATION_PARAMETERS
    )
