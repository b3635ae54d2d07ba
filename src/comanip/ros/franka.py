"""What franka_ros2 calls things, and how a robot is brought back after a reflex."""

import shlex
from typing import Any

from comanip.config import Config
from comanip.errors import SetupError

BROADCASTERS = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
# By robot_mode: what the robot is, and the way out. That is None if all is well, and empty where
# it takes the whole recovery.
ROBOT_MODES: dict[int, tuple[str, str | None]] = {
    1: ("idle", "Activate the controller: see `ros2 control list_controllers`."),
    2: ("under control", None),
    3: ("being guided", "Let go of the guiding buttons, and activate the controller again."),
    4: ("stopped by a reflex", ""),
    5: ("stopped by its user", "Release the stop button, then recover as docs/hardware.md says."),
    6: ("recovering from an error", "Wait, then activate the controller again."),
}


def find_server_namespace(config: Config, namespace: str) -> str:
    """Where the robot's `service_server` and `action_server` are, ending in a slash.

    They put themselves under the arm's prefix, unless the whole process is given a namespace.
    """
    inner = namespace.strip("/") or config.robot.joint_prefix.removesuffix("_")
    return f"/{inner}/" if inner else "/"


def explain_recovery(config: Config, namespace: str) -> str:
    manager = f" -c {namespace}/controller_manager" if namespace.strip("/") else ""
    hardware = shlex.quote(f"{config.robot.joint_prefix}FrankaHardwareInterface")
    controllers = " ".join((*BROADCASTERS, shlex.quote(config.controller.node_name)))
    action = f"{find_server_namespace(config, namespace)}action_server/error_recovery"
    return (
        "To recover, clear what the arm met, then run in turn: "
        f"`ros2 action send_goal {action} franka_msgs/action/ErrorRecovery {{}}`, "
        f"`ros2 control set_hardware_component_state {hardware} active{manager}` and "
        f"`ros2 control switch_controllers{manager} --activate {controllers}`. Then arm again."
    )


def require_franka_type(ros_type: str) -> Any:
    from comanip.ros.interfaces import ros_class

    try:
        return ros_class(ros_type)
    except (ImportError, AttributeError) as error:
        raise SetupError(
            f"{ros_type} is not installed. Source the workspace that holds franka_msgs, "
            "from the same franka_ros2 as the robot's."
        ) from error
