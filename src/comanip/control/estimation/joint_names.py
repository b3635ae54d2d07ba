"""Finding the model's joints in a message that names, prefixes and orders them its own way."""

from collections.abc import Sequence

from comanip.errors import InputError
from comanip.model.robot_types import parse_franka_joint


def locate_joints(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The index in `names` of each wanted joint."""
    return [_locate(joint, names) for joint in wanted]


def _locate(joint: str, names: Sequence[str]) -> int:
    if joint in names:
        return names.index(joint)
    matches = [i for i, name in enumerate(names) if _is_same_joint(joint, name)]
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


def _is_same_joint(joint: str, name: str) -> bool:
    ours, theirs = parse_franka_joint(joint), parse_franka_joint(name)
    if ours and theirs:
        is_our_arm = name.startswith(ours.prefix) or theirs.prefix.endswith(
            (f"_{ours.prefix}", f"/{ours.prefix}")
        )
        return is_our_arm and (ours.model, ours.number) == (theirs.model, theirs.number)
    return name.endswith((f"_{joint}", f"/{joint}"))
