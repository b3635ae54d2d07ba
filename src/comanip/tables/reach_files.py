"""Reach files. pandas is imported only when one is opened."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from comanip.arrays import Array
from comanip.errors import InputError
from comanip.folders import new_file
from comanip.tables.reach import Reach
from comanip.tables.units import LENGTH_UNITS, TIME_UNITS

if TYPE_CHECKING:
    import pandas as pd

MAX_REACH = 2.5  # m: no arm reaches farther, so a longer path is in another unit
MIN_WIDTH, MAX_WIDTH = 2e-4, 0.5  # m
MAX_INTERVAL = 0.2  # s between samples, typically
MIN_INTERVAL = 2e-5

AXES = ("x", "y", "z")
GOAL_AXES = ("goal_x", "goal_y", "goal_z")
WIDTH_NAMES = "(goal|target)?width"
LENGTH_ADVICE = "Put the unit in the header, as in x_mm or x [cm], or give --length-unit."


def read_reaches(path: Path | str, length_unit: str = "m", time_unit: str = "s") -> list[Reach]:
    """The reaches in a file, in its order. The units apply to columns that state none."""
    from comanip.tables.columns import Column, read_table

    columns = {
        "subject": Column("(subject|subj|participant)(id|no|nr|number)?"),
        "trial": Column("trial(id|no|nr|num|number|index)?"),
        "t": Column("t|time|timestamp|stamp", TIME_UNITS, time_unit, required=True),
    }
    for axis in AXES:
        names = f"(hand|pos|position|p)?{axis}|{axis}(pos|position)"
        columns[axis] = Column(names, LENGTH_UNITS, length_unit, required=axis != "z")
    for axis in AXES:
        names = f"(goal|target){axis}|{axis}(goal|target)"
        columns[f"goal_{axis}"] = Column(names, LENGTH_UNITS, length_unit)
    columns["width"] = Column(WIDTH_NAMES, LENGTH_UNITS, length_unit)

    path = Path(path)
    table = read_table(path, columns)
    if ("goal_x" in table) != ("goal_y" in table):
        raise InputError(f"{path}: a goal needs both goal_x and goal_y. Add the other.")
    _label_rows(table)
    table = table.reindex(columns=list(columns))
    if table["z"].isna().all():
        table["z"] = 0.0
        table["goal_z"] = 0.0
    values = table[["t", *AXES, *GOAL_AXES, "width"]].to_numpy(float)
    trials = table.groupby(["subject", "trial"], sort=False).indices
    reaches = [
        _build_reach(path, str(subject), str(trial), values[rows])
        for (subject, trial), rows in sorted(trials.items(), key=lambda item: item[1][0])
        if np.isfinite(values[rows, :4]).all(axis=1).any()
    ]
    if not reaches:
        raise InputError(f"{path} has a header, but no row with a time and a position.")
    _check_units(path, reaches)
    return reaches


def write_reaches(path: Path | str, reaches: Iterable[Reach]) -> None:
    """Write reaches in the form that `read_reaches` reads, in metres and seconds."""
    import pandas as pd

    tables = [
        pd.DataFrame(
            {"subject": reach.subject, "trial": reach.trial, "t": reach.t}
            | dict(zip(AXES, reach.position.T, strict=True))
            | dict(zip(GOAL_AXES, [None] * 3 if reach.goal is None else reach.goal, strict=True))
            | {"width": reach.width}
        )
        for reach in reaches
    ]
    with new_file(path) as draft:
        pd.concat(tables).to_csv(draft, index=False, float_format="%.6f")


def _label_rows(table: pd.DataFrame) -> None:
    """Give every row a subject and a trial, in place. A blank label repeats the one above."""
    if "trial" not in table:
        table["trial"] = (1 + (table["t"].ffill().diff() < 0).cumsum()).astype(str)
    if "subject" not in table:
        table["subject"] = "1"
    for name in ("subject", "trial"):
        labels = table[name].where(table[name] != "").ffill().fillna("1")
        # Numeric exports write the label 7 as 7.0.
        whole = {label: _drop_zero_decimals(label) for label in labels.unique()}
        table[name] = labels.map(whole)


def _drop_zero_decimals(label: str) -> str:
    whole, _, decimals = label.replace(",", ".").partition(".")
    return whole if whole.isdecimal() and not decimals.strip("0") else label


def _build_reach(path: Path, subject: str, trial: str, rows: Array) -> Reach:
    place = f"{path}, subject {subject}, trial {trial}"
    samples = rows[np.isfinite(rows[:, :4]).all(axis=1), :4]
    t, first = np.unique(samples[:, 0], return_index=True)
    position = samples[first, 1:]
    if len(t) < len(samples) or (np.diff(first) < 0).any():
        _check_one_path(place, samples)
    goals = rows[np.isfinite(rows[:, 4:6]).all(axis=1), 4:7]
    goal = goals[-1].copy() if len(goals) else None
    if goal is not None and np.isnan(goal[2]):
        goal[2] = position[-1, 2]
    widths = rows[np.isfinite(rows[:, 7]), 7]
    width = float(widths[-1]) if len(widths) else None
    if width is not None:
        check_width(place, width)
    return Reach(subject, trial, t, position, goal, width)


def _check_one_path(place: str, samples: Array) -> None:
    """Rows may be out of order, but two paths under one name zigzag once sorted by time."""
    ordered = samples[np.argsort(samples[:, 0], kind="stable")]
    lengths = [np.linalg.norm(np.diff(s[:, 1:], axis=0), axis=1).sum() for s in (samples, ordered)]
    if lengths[1] > 1.5 * lengths[0]:
        raise InputError(f"{place}: time starts again. Give each reach a trial number of its own.")
    distinct = np.unique(samples, axis=0)
    if len(np.unique(distinct[:, 0])) < 0.5 * len(distinct):
        raise InputError(f"{place}: most rows repeat a time. Export the times with more digits.")


def check_width(place: str, width: float) -> None:
    if width < MIN_WIDTH or width > MAX_WIDTH:
        raise InputError(
            f"{place}: a width of {width:g} m is not between {MIN_WIDTH:g} and {MAX_WIDTH:g} m. "
            "Put its unit in the header, as in width_mm or width_m, or leave it blank."
        )


def _check_units(path: Path, reaches: list[Reach]) -> None:
    """Refuse what no hand does in metres and seconds."""
    problems = []
    intervals = np.concatenate([np.diff(reach.t) for reach in reaches])
    if len(intervals) and not MIN_INTERVAL <= (interval := np.median(intervals)) <= MAX_INTERVAL:
        problems.append(
            f"samples would be {interval:g} s apart, so t is not in seconds (milliseconds?). "
            "Put the unit in the header, as in t_ms, or give --time-unit."
        )
    for reach in reaches:
        # Percentiles, so that a stray sample does not pass for a wrong unit.
        extent = np.linalg.norm(np.ptp(np.percentile(reach.position, [2, 98], axis=0), axis=0))
        if extent > MAX_REACH or reach.distance > 2 * MAX_REACH:
            what = "path would span" if extent > MAX_REACH else "goal would be away by"
            problems.append(
                f"in trial {reach.trial} the {what} {max(extent, reach.distance):.3g} m, so "
                f"lengths are not in metres (millimetres?). {LENGTH_ADVICE}"
            )
            break
    if problems:
        raise InputError(f"{path}: {' Also, '.join(problems)}")
