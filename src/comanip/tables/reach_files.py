"""Reach files. pandas is imported only when one is opened."""

from __future__ import annotations

import csv
import dataclasses
import gzip
import io
import logging
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import ValidationError

from comanip.arrays import Array, check_path
from comanip.errors import InputError
from comanip.folders import new_file
from comanip.settings.reach_file import ReachFileSettings
from comanip.tables.cutting import find_motions, find_way_out
from comanip.tables.reach import Reach, find_onset
from comanip.tables.tracker_faults import mend_path
from comanip.tables.units import AXES

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

Trial = tuple[tuple[str, str], Array]  # subject and trial; rows of t, position, goal and width

MAX_REACH = 2.5  # m: no arm reaches farther, so a longer path is in another unit
MIN_WIDTH, MAX_WIDTH = 2e-4, 0.5  # m
MAX_INTERVAL = 0.2  # s between samples, typically
MIN_INTERVAL = 2e-5
MAX_TRIAL = 2.5  # s, too short for three reaches and their rests

GOAL_AXES = ("goal_x", "goal_y", "goal_z")
LENGTH_ADVICE = "Put the unit in the header, as in x_mm or x [cm], or give --length-unit."


def read_reaches(
    path: Path | str,
    length_unit: str = "m",
    time_unit: str = "s",
    *,
    columns: Mapping[str, str] | Iterable[str] = (),
    marker: str | None = None,
    rate: float | None = None,
) -> list[Reach]:
    """The reaches in a file, in its order. The units apply to columns that state none.

    `columns` gives the file's headings for ours, as in `{"t": "globalTime"}`. `marker` says which
    is the hand, and `rate` (Hz) times a file that has only frames.
    """
    from comanip.tables.columns import describe_columns
    from comanip.tables.reach_columns import read_samples

    path = check_path(path)
    if isinstance(columns, Mapping):
        columns = [f"{name}={heading}" for name, heading in columns.items()]
    given = {"columns": columns, "marker": marker or "", "rate": rate or 0.0}
    settings = _check_settings(given | {"length_unit": length_unit, "time_unit": time_unit})
    table, header = read_samples(path, settings)
    try:
        trials = _gather_trials(path, table)
    except InputError as error:
        raise InputError(f"{error} {describe_columns(header)}") from error
    _check_clock(path, trials)
    counts: Counter[str] = Counter()
    reaches = [reach for trial, rows in trials for reach in _cut(path, *trial, rows, counts)]
    _check_lengths(path, reaches)
    if done := [f"{what}: {count}" for what, count in counts.items() if count]:
        log.warning(f"Note: {path}: {'; '.join(done)}.")
    return reaches


def write_reaches(path: Path | str, reaches: Iterable[Reach]) -> None:
    """Write reaches in the form that `read_reaches` reads, in metres and seconds."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    with (
        new_file(path) as draft,
        opener(draft, "wt", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.write(",".join(("subject", "trial", "t", *AXES, *GOAL_AXES, "width")) + "\n")
        for reach in reaches:
            labels = io.StringIO()
            csv.writer(labels).writerow((reach.subject, reach.trial, ""))
            target = (*((None,) * 3 if reach.goal is None else reach.goal), reach.width)
            # One format for a whole reach is ten times as fast as pandas.
            row = labels.getvalue().removesuffix("\r\n").replace("%", "%%") + "%.6f," * 4
            row += ",".join("" if value is None else f"{value:.6f}" for value in target) + "\n"
            samples = np.column_stack((reach.t, reach.position))
            file.write(row * len(samples) % tuple(samples.ravel().tolist()))


def _check_settings(values: dict[str, object]) -> ReachFileSettings:
    try:
        return ReachFileSettings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{problem['loc'][0]} is {problem['input']!r}. {problem['msg']}."
        ) from error


def _gather_trials(path: Path, table: pd.DataFrame) -> list[Trial]:
    """Each trial's labels, and its rows in the order of their times, in the file's order."""
    if ("goal_x" in table) != ("goal_y" in table):
        raise InputError(f"{path}: a goal needs both goal_x and goal_y. Add the other.")
    groups = table.groupby(["subject", "trial"], sort=False).indices
    values = table.reindex(columns=["t", *AXES, *GOAL_AXES, "width"]).to_numpy(float, copy=True)
    if np.isnan(values[:, 3]).all():
        values[:, [3, 6]] = 0.0
    trials = []
    for (subject, trial), lines in sorted(groups.items(), key=lambda item: item[1][0]):
        rows = values[lines]
        is_sample = np.isfinite(rows[:, :4]).all(axis=1)
        if not is_sample.any():
            continue
        if np.isnan(rows[:, 4:]).any():
            _fill_blanks(rows[:, 4:])
        rows = rows[is_sample]
        first = np.unique(rows[:, 0], return_index=True)[1]
        if len(first) < len(rows) or (np.diff(first) < 0).any():
            _check_one_path(f"{path}, subject {subject}, trial {trial or 1}", rows[:, :4])
        trials.append(((str(subject), str(trial)), rows[first]))
    if not trials:
        raise InputError(f"{path} has a header, but no row with a time and a position.")
    return trials


def _fill_blanks(columns: Array) -> None:
    """A goal or a width holds until the next, in place. The first also holds before its row."""
    for column in columns.T:
        is_given = np.isfinite(column)
        if is_given.any():
            column[:] = column[is_given][np.maximum(np.cumsum(is_given) - 1, 0)]


def _cut(path: Path, subject: str, trial: str, rows: Array, counts: Counter[str]) -> list[Reach]:
    """The reaches in one trial's rows, or in a recording that has no trials."""
    mended = mend_path(rows[:, 0], rows[:, 1:4])
    counts["jumps or losses of the tracker mended"] += mended.faults
    rows = rows[mended.kept]
    t, position = rows[:, 0], rows[:, 1:4] + mended.shift

    def build(name: str, part: slice, is_cut: bool) -> Reach:
        times, places, shift = t[part].copy(), position[part], mended.shift[part]
        if shift.any():  # The tracker is trusted where the hand sets off.
            places = places - shift[find_onset(times, places) or 0]
        goal, width = _read_target(rows[part][-1], places[-1])
        if width is not None:
            check_width(f"{path}, subject {subject}, trial {name}", width)
        return Reach(
            subject, name, times, places, places[-1] if goal is None and is_cut else goal, width
        )

    has_one_goal = np.isfinite(rows[-1, 4]) and not np.ptp(rows[:, 4:6], axis=0).any()
    is_one_trial = bool(trial) or has_one_goal
    motions = find_motions(t, position) if t[-1] - t[0] > MAX_TRIAL or not is_one_trial else []
    lengths = np.array([math.dist(*position[part][[0, -1]]) for part in motions])
    # A trial may pause on its way, and come back. A third long motion makes it a recording.
    if (lengths >= lengths.max(initial=0) / 2).sum() >= 3 or (
        len(motions) > 1 and not is_one_trial
    ):
        counts["reaches cut from continuous recordings"] += len(motions)
        prefix = f"{trial}:" if trial else ""
        return [_aim(build(f"{prefix}{n}", part, True)) for n, part in enumerate(motions, start=1)]
    way_out = find_way_out(t, position, _read_target(rows[-1], position[-1])[0])
    counts["trials cut from their ways back"] += way_out is not None
    return [build(trial or "1", way_out or slice(None), way_out is not None)]


def _read_target(row: Array, end: Array) -> tuple[Array | None, float | None]:
    goal = np.where(np.isfinite(row[4:7]), row[4:7], end) if np.isfinite(row[4:6]).all() else None
    return goal, float(row[7]) if np.isfinite(row[7]) else None


def _aim(reach: Reach) -> Reach:
    """A motion that does not near the listed goal, such as a way back, is for where it ends."""
    if math.dist(reach.end, reach.position[-1]) < reach.distance / 2:
        return reach
    return dataclasses.replace(reach, goal=reach.position[-1], width=None)


def _check_one_path(place: str, samples: Array) -> None:
    """Rows may be out of order, but two paths under one name zigzag once sorted by time."""
    ordered = samples[np.argsort(samples[:, 0], kind="stable")]
    lengths = [np.linalg.norm(np.diff(s[:, 1:], axis=0), axis=1).sum() for s in (samples, ordered)]
    if lengths[1] > 1.5 * lengths[0]:
        raise InputError(
            f"{place}: time starts again. Give each reach a trial number of its own, "
            "or name the right columns with --column t=HEADING, trial=HEADING or subject=HEADING."
        )
    distinct = np.unique(samples, axis=0)
    if len(np.unique(distinct[:, 0])) < 0.5 * len(distinct):
        raise InputError(f"{place}: most rows repeat a time. Export the times with more digits.")


def check_width(place: str, width: float) -> None:
    if width < MIN_WIDTH or width > MAX_WIDTH:
        raise InputError(
            f"{place}: a width of {width:g} m is not between {MIN_WIDTH:g} and {MAX_WIDTH:g} m. "
            "Put its unit in the header, as in width_mm or width_m, or leave it blank."
        )


def _check_clock(path: Path, trials: list[Trial]) -> None:
    """Refuse times that no tracker gives in seconds."""
    intervals = np.concatenate([np.diff(rows[:, 0]) for _, rows in trials])
    if len(intervals) and not MIN_INTERVAL <= (interval := np.median(intervals)) <= MAX_INTERVAL:
        is_large = any(_measure_extent(rows[:, 1:4]) > MAX_REACH for _, rows in trials)
        raise InputError(
            f"{path}: samples would be {interval:g} s apart, so t is not in seconds "
            "(milliseconds?). Put the unit in the header, as in t_ms, or give --time-unit, or "
            "--rate if it counts frames."
            + f" Also, lengths are not in metres (millimetres?). {LENGTH_ADVICE}"
            * is_large
        )


def _check_lengths(path: Path, reaches: list[Reach]) -> None:
    """Refuse what no hand does in metres."""
    for reach in reaches:
        extent = _measure_extent(reach.position)
        if extent > MAX_REACH or reach.distance > 2 * MAX_REACH:
            what = "path would span" if extent > MAX_REACH else "goal would be away by"
            raise InputError(
                f"{path}: in trial {reach.trial} the {what} {max(extent, reach.distance):.3g} m, "
                f"so lengths are not in metres (millimetres?). {LENGTH_ADVICE}"
            )


def _measure_extent(position: Array) -> float:
    if (extent := float(np.linalg.norm(np.ptp(position, axis=0)))) <= MAX_REACH:
        return extent
    # Percentiles, so that a stray sample does not pass for a wrong unit.
    return float(np.linalg.norm(np.ptp(np.percentile(position, [2, 98], axis=0), axis=0)))
