"""What franka_ros2 calls things, what its services take, and how it recovers from a reflex."""

import shlex
from typing import Any

import numpy as np

from comanip.config import Config
from comanip.errors import SetupError
from comanip.model.arm import Arm
from comanip.ros.runtime.interfaces import ros_class
from comanip.ros.runtime.node import ComanipNode

BROADCASTERS = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
LONGEST_LEVER = 0.875  # m, from a force on the hand to one of the four large joints
WRIST_TORQUES = (29.0, 27.0, 24.0)  # N·m; these and the next are those of Franka's examples
HAND_TORQUE = 35.0  # N·m
CONTACT_SHARE = 0.75  # of a collision threshold; beyond it the robot only reports contact
# By robot_mode: what the robot is, and the way out. That is None if all is well, and empty where
# it takes the whole recovery.
ROBOT_MODES: dict[int, tuple[str, str | None]] = {
    1: ("idle", None),  # as it is while the controller is stopped
    2: ("under control", None),
    3: ("being guided", "Let go of the guiding buttons."),
    4: ("stopped by a reflex", ""),
    5: ("stopped by its user", "Release the stop button, then recover as docs/hardware.md says."),
    6: ("recovering from an error", "Wait."),
}


def find_server_namespace(node: ComanipNode) -> str:
    """Where the robot's `service_server` and `action_server` are, ending in a slash.

    They put themselves under the arm's prefix, unless their process is given a namespace, as
    franka_bringup gives it even when that is the root.
    """
    own = node.get_namespace().rstrip("/") + "/"
    prefixed = f"/{node.config.robot.joint_prefix.removesuffix('_')}/"
    services = dict(node.get_service_names_and_types())
    return prefixed if own == "/" and f"{prefixed}service_server/set_load" in services else own


def describe_load(arm: Arm) -> dict[str, Any]:
    """The fields of SetLoad: in the flange's frame, and without the hand, which Desk knows of."""
    turn, shift = arm.tip_in_flange[:3, :3], arm.tip_in_flange[:3, 3]
    return {
        "mass": arm.payload.mass,
        "center_of_mass": turn @ arm.payload.centre + shift,
        "load_inertia": (turn @ arm.payload.inertia @ turn.T).ravel(order="F"),
    }


def describe_thresholds(arm: Arm, config: Config) -> dict[str, Any]:
    """The fields of SetFullCollisionBehavior, for a reflex at `controller.reflex_force`."""
    force, _, vertical = config.reflex_forces
    large_joints = LONGEST_LEVER * np.array([force, *[vertical] * 3])  # The first one is upright.
    upper = {
        "torque": np.append(np.minimum(large_joints, arm.max_torque[:4]), WRIST_TORQUES),
        "force": np.array([force, force, vertical, *[HAND_TORQUE] * 3]),
    }
    return {
        f"{bound}_{kind}_thresholds_{motion}": share * values
        for kind, values in upper.items()
        for bound, share in (("lower", CONTACT_SHARE), ("upper", 1.0))
        for motion in ("acceleration", "nominal")
    }


def explain_activation(node: ComanipNode, *others: str) -> str:
    """The command that activates the controller, and these with it."""
    controllers = shlex.join((*others, node.config.controller.node_name))
    return f"ros2 control switch_controllers{_name_manager(node)} --activate {controllers}"


def explain_recovery(node: ComanipNode) -> str:
    hardware = shlex.quote(f"{node.config.robot.joint_prefix}FrankaHardwareInterface")
    action = f"{find_server_namespace(node)}action_server/error_recovery"
    return (
        "To recover, clear what the arm met, then run in turn: "
        f"`ros2 action send_goal {action} franka_msgs/action/ErrorRecovery {{}}`, "
        f"`ros2 control set_hardware_component_state {hardware} active{_name_manager(node)}`, "
        f"`{explain_activation(node, *BROADCASTERS)}`. Then arm again."
    )


def _name_manager(node: ComanipNode) -> str:
    namespace = node.get_namespace()
    return f" -c {namespace}/controller_manager" if namespace.strip("/") else ""


def require_franka_type(ros_type: str) -> Any:
    try:
        return ros_class(ros_type)
    except (ImportError, AttributeError) as error:
        raise SetupError(
            f"{ros_type} is not installed. Source the workspace that holds franka_msgs, "
            "from the same franka_ros2 as the robot's."
        ) from error
