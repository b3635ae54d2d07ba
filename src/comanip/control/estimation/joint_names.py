"""Finding the model's joints in a message that names, prefixes and orders them its own way."""

from collections.abc import Sequence

from comanip.errors import InputError


def locate_joints(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The index in `names` of each wanted joint."""
    return [_locate(joint, names) for joint in wanted]


def _locate(joint: str, names: Sequence[str]) -> int:
    if joint in names:
        return names.index(joint)
    matches = [i for i, name in enumerate(names) if _same_joint(_spelled(joint), _spelled(name))]
    if not matches:
        raise InputError(
            f"The joint states have no {joint}, only {', '.join(names) or 'no names'}: "
            "set robot.name to the robot that publishes them."
        )
    if len(matches) > 1:
        raise InputError(
            f"{' and '.join(names[i] for i in matches)} could each be {joint}: "
            "set robot.joint_prefix to choose one arm."
        )
    return matches[0]


def _spelled(name: str) -> str:
    # franka_ros calls the Panda `panda`, and franka_ros2 calls it `fer`.
    return name.replace("panda_", "fer_")


def _same_joint(joint: str, name: str) -> bool:
    return name == joint or name.endswith((f"_{joint}", f"/{joint}"))
