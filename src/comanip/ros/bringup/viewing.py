"""RViz for the launch files. Only `ros2 launch` imports this."""

from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from comanip.messages.topics import JOINTS
from comanip.shipped import find_shipped

PACKAGES = ("rviz2", "robot_state_publisher")


def start_rviz(fixed_frame: str, namespace: str = "", sim_time: bool = False) -> Node:
    """It shows the `markers` node's picture. Closing its window does not end the launch."""
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace or None,
        arguments=["-d", str(find_shipped("config/comanip.rviz")), "-f", fixed_frame],
        parameters=[{"use_sim_time": sim_time}],
    )


def start_transforms(urdf: str) -> Node:
    """The TF that RViz draws the arm by, where no bring-up publishes it."""
    return Node(
        package="robot_state_publisher",
        executable="robot_state_publisher",
        parameters=[
            {"robot_description": ParameterValue(urdf, value_type=str), "use_sim_time": True}
        ],
        # The simulator or the player publishes the description that counts.
        remappings=[("joint_states", JOINTS.name), ("robot_description", "~/robot_description")],
    )
