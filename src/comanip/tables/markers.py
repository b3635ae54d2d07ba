"""The points that a table tracks: sets of headings that differ in one letter, x, y or z."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from comanip.tables.units import LENGTH_UNITS, split_unit, strip_unit

# Vectors that are not where a marker is.
OTHER_VECTORS = re.compile(
    r"[vafqrwtmcd]|(.* )?(orientation|rot(ation)?|quat(ernion)?|euler|angles?|angular|linear|twist"
    r"|vel(ocity)?|acc(el(eration)?)?|gyro?|force|torque|wrench|std|goal|target)( .*)?"
)
FIELD_NAMES = re.compile(r"^field\.|([./](pose|position|transform|translation|point))+$")


@dataclass(frozen=True)
class Marker:
    """`places` has the columns of x, y and perhaps z."""

    name: str
    places: dict[str, int]
    is_position: bool


def find_markers(headings: Sequence[str]) -> list[Marker]:
    """`Wrist_x`, `indexXraw` and `/hand/pose/position/x` each begin one, if their y is there."""
    bare = [strip_unit(heading) for heading in headings]
    places = {heading.lower(): index for index, heading in enumerate(bare)}
    markers = []
    for index, heading in enumerate(bare):
        for letter in re.finditer("[xX]", heading):
            before, after = heading[: letter.start()], heading[letter.end() :]
            siblings = {axis: places.get(f"{before}{axis}{after}".lower()) for axis in "yzw"}
            if siblings["y"] is None:
                continue
            name = f"{before.rstrip(' ._/:-[(')} {after.strip(' ._/:-])')}".strip()
            is_position = (
                siblings.pop("w") is None
                and split_unit(headings[index])[1] in ("", *LENGTH_UNITS)
                and not OTHER_VECTORS.fullmatch(_spell(name))
                and not re.search(r" R$|'", name)  # Vicon's rotations and derivatives
            )
            found = {"x": index} | {axis: i for axis, i in siblings.items() if i is not None}
            markers.append(Marker(FIELD_NAMES.sub("", name) or name, found, is_position))
    return markers


def match_names(wanted: str, names: Sequence[str]) -> list[int]:
    """The names that are the wanted one or, failing that, hold it as whole words."""
    words = _spell(FIELD_NAMES.sub("", wanted) or wanted)
    spelt = [_spell(name) for name in names]
    return (
        [i for i, name in enumerate(names) if name == wanted]
        or [i for i, name in enumerate(spelt) if name.replace(" ", "") == words.replace(" ", "")]
        or [i for i, name in enumerate(spelt) if f" {words} " in f" {name} "]
    )


def _spell(name: str) -> str:
    return " ".join(
        re.findall(
            r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
        )
    )
