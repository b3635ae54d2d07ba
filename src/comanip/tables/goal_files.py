"""Goal files: one named place a row. pandas is imported only when one is opened."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from comanip.arrays import Array
from comanip.errors import InputError
from comanip.tables.reach_files import LENGTH_ADVICE, check_width
from comanip.tables.units import AXES, LENGTH_UNITS, WIDTH_NAMES
from comanip.tables.writing import as_text, write_csv

if TYPE_CHECKING:
    import pandas as pd

MAX_COORDINATE = 10.0  # m; a goal file has no path to judge the unit by
MAX_GOALS = 100
NAME_HEADINGS = ("name", "goalname", "label", "goal", "target")  # the first that is there counts
QUATERNION = ("qx", "qy", "qz", "qw")


class GoalTable(NamedTuple):
    """The fields of the message `KnownGoals`, in its order."""

    positions: Array
    widths: Array
    names: tuple[str, ...]
    orientations: Array


def read_goal_file(
    path: Path | str, default_width: float = 0.02, length_unit: str = "m"
) -> GoalTable:
    """The goals in metres. One without a name is called by its number, which counts from 1."""
    from comanip.tables.columns import Column, read_table

    columns = {
        axis: Column(f"(goal|target|pos|position)?{axis}", LENGTH_UNITS, length_unit, axis != "z")
        for axis in AXES
    } | {"width": Column(WIDTH_NAMES, LENGTH_UNITS, length_unit)}
    columns |= {part: Column(part, {"": 1.0}) for part in QUATERNION}
    path = Path(path)
    table = read_table(path, columns | {heading: Column(heading) for heading in NAME_HEADINGS})
    named = [table[heading].tolist() for heading in NAME_HEADINGS if heading in table]
    table = table.reindex(columns=list(columns))
    if table["z"].isna().all():
        table["z"] = 0.0
    if not 0 < len(table) <= MAX_GOALS:
        raise InputError(f"{path} lists {len(table)} goals. List 1 to {MAX_GOALS}, one a row.")
    for line, row in table.iterrows():
        _check_row(f"{path}, line {line}", row)
    orientations = table[list(QUATERNION)].to_numpy(float)
    return GoalTable(
        table[list(AXES)].to_numpy(float),
        table["width"].fillna(default_width).to_numpy(float),
        _tell_apart(named[0] if named else [""] * len(table)),
        orientations / np.linalg.norm(orientations, axis=1, keepdims=True),
    )


def write_goal_file(path: Path, goals: GoalTable) -> None:
    rows = [
        {"name": name, **dict(zip(AXES, position, strict=True)), "width": width}
        | dict(zip(QUATERNION, orientation, strict=True))
        for position, width, name, orientation in zip(*goals, strict=True)
    ]
    write_csv(path, rows)


def _check_row(place: str, row: pd.Series) -> None:
    if row[list(AXES)].isna().any():
        raise InputError(f"{place}: a coordinate is missing. Fill it in.")
    if (largest := row[list(AXES)].abs().max()) > MAX_COORDINATE:
        raise InputError(f"{place}: {largest:g} cannot be in metres. {LENGTH_ADVICE}")
    check_width(place, row["width"])
    orientation = row[list(QUATERNION)]
    if orientation.notna().any() and not abs(np.linalg.norm(orientation) - 1) < 0.02:
        raise InputError(
            f"{place}: qx, qy, qz and qw are not a unit quaternion. Give all four, or none."
        )


def _tell_apart(cells: list[str]) -> tuple[str, ...]:
    names: list[str] = []
    for number, cell in enumerate(cells, start=1):
        name = cell[1:] if cell and as_text(cell[1:]) == cell else cell  # as `write_csv` guards it
        name = " ".join(name.split()) or str(number)
        while name in names:
            name = f"{name} ({number})"
        names.append(name)
    return tuple(names)
