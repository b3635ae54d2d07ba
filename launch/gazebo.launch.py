"""The nodes with an arm in Gazebo Harmonic, out of any real robot's reach."""

from comanip.config import Config
from comanip.ros.bringup import launching
from comanip.ros.bringup.franka_gazebo import start_franka_gazebo
from launch import LaunchContext, LaunchDescription


def build(context: LaunchContext, config: Config) -> list:
    if launching.is_on(context, "franka"):
        actions = start_franka_gazebo(context, config)
    else:
        config = config.with_values({"sim.physics": "gazebo"})
        actions = launching.start_simulation(context, config, "gazebo")
    return [*launching.isolate(), *actions]


def generate_launch_description() -> LaunchDescription:
    franka = launching.switch(
        "franka", False, "Use franka_gazebo_bringup and the real controller, with no person."
    )
    return launching.describe_launch(
        build, [franka, *launching.simulation_arguments()], launching.SIMULATION_PARAMETERS
    )
