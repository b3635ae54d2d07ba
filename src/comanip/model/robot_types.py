"""The names that Franka's packages and labs give to the arms that we model."""

import re
from typing import NamedTuple

ROBOT_TYPES = {"fr3": "fr3", "panda": "fer"}  # our names, and franka_description's
_MODELS = {"fr3": "fr3", "fp3": "fr3", "fer": "panda", "panda": "panda"}
# After the type may come a revision, as in fr3v2_1, or a lab's own mark, as in panda_1.
_JOINT = re.compile(
    rf"(?P<prefix>.*[_/])?(?P<type>{'|'.join(_MODELS)})(v?\d+)?(_(?!finger)[^\W_]+){{0,2}}"
    r"_joint(?P<number>[1-7])"
)


class FrankaJoint(NamedTuple):
    """`left_fr3v2_joint3` is joint 3 of the model fr3, with the prefix `left_`."""

    prefix: str
    model: str
    number: int


def parse_franka_joint(name: str) -> FrankaJoint | None:
    """What a joint's name says, if it is that of a Franka arm."""
    match = _JOINT.fullmatch(name)
    if not match:
        return None
    return FrankaJoint(match["prefix"] or "", _MODELS[match["type"]], int(match["number"]))
