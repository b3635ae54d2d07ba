"""RViz for the launch files. Only `ros2 launch` imports this."""

from launch_ros.actions import Node

from comanip.shipped import find_shipped


def start_rviz(fixed_frame: str, namespace: str = "", sim_time: bool = False) -> Node:
    """It shows the `markers` node's picture. Closing its window does not end the launch."""
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace or None,
        arguments=["-d", str(find_shipped("config/comanip.rviz")), "-f", fixed_frame],
        parameters=[{"use_sim_time": sim_time}],
    )
