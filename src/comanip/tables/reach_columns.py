"""Which of a table's columns are the hand's time and position, its labels and its goal."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from comanip.errors import InputError
from comanip.settings.reach_file import ReachFileSettings
from comanip.tables.cells import read_text
from comanip.tables.columns import (
    Column,
    choose_places,
    describe_columns,
    list_names,
    match_headings,
    read_columns,
)
from comanip.tables.headers import Header, find_header, number_columns
from comanip.tables.markers import find_markers, match_names
from comanip.tables.units import AXES, LENGTH_UNITS, TIME_UNITS, WIDTH_NAMES, split_unit

log = logging.getLogger(__name__)

NUMBERED = "(id|no|nr|n|num|number|index|idx|count|name|code)?"
RATE_TOLERANCE = 0.1  # of the interval, between a file's times and --rate
INTERLEAVED = 0.25  # of the rows name another marker than the row before


def read_samples(path: Path, settings: ReachFileSettings) -> tuple[pd.DataFrame, Header]:
    """One marker's rows: subject, trial, t, x, y and whichever other columns there are.

    `trial` is blank throughout where nothing in the file tells trials apart.
    """
    columns = _declare_columns(settings)
    pairs = (column.partition("=") for column in settings.columns)
    given = {name.strip().lower(): heading.strip() for name, _, heading in pairs}
    if unknown := [name for name in given if name not in columns]:
        raise InputError(f"--column {unknown[0]}=… names none of ours: {', '.join(columns)}.")
    text = read_text(path)
    if all(given.get(axis, "").lstrip("-").isdecimal() for axis in "xy"):
        header = number_columns(text)
    else:
        header = find_header(text, lambda headings: _judge(headings, columns, given))
    places, flipped = _locate(path, header, columns, given, settings)
    table = read_columns(path, text, header, columns, places)
    table[flipped] *= -1
    if "marker" in table:
        table = _keep_one_marker(path, table, settings.marker)
    _label_rows(table)
    _set_times(path, table, settings.rate or (0.0 if "t" in table else header.rate))
    if "trial" not in places and (restarts := table["t"].ffill().diff() < 0).any():
        table["trial"] = (1 + restarts.cumsum()).astype(str)
        if ignored := [h for i, h in enumerate(header.headings) if h and i not in places.values()]:
            log.warning(
                f"Note: {path}: the clock starts again {restarts.sum()} times, and each is taken "
                f"for a new trial. These columns are ignored: {list_names(ignored)}. If they "
                "label the rows, give --column trial=HEADING and --column subject=HEADING."
            )
    return table, header


def _declare_columns(settings: ReachFileSettings) -> dict[str, Column]:
    def length(names: str) -> Column:
        return Column(names, LENGTH_UNITS, settings.length_unit)

    return {
        "subject": Column(
            "(subject|subj|participant)(id|no|nr|number)?",
            other_names=f"(subject|subj|sub|participant|pp|ppt|person){NUMBERED}",
        ),
        "trial": Column("trial(id|no|nr|num|number|index)?", other_names=f"trial{NUMBERED}"),
        "t": Column(
            "t|time|timestamp|stamp",
            TIME_UNITS,
            settings.time_unit,
            other_names=".*headerstamp|secs?",
        ),
        "nanoseconds": Column("nanosec|nsecs?", {"": 1e-9, "ns": 1e-9}),  # added to t
        "frame": Column(f"frame(?!id){NUMBERED}", {"": 1.0}, other_names=f"sample{NUMBERED}"),
        **{a: length(f"(hand|pos|position|p)?{a}|{a}(pos|position)") for a in AXES},
        **{f"goal_{a}": length(f"(goal|target){a}|{a}(goal|target)") for a in AXES},
        "width": length(WIDTH_NAMES),
        "marker": Column(".*childframeid", other_names="(marker|rigidbody|body)(id|name)?"),
    }


def _judge(headings: list[str], columns: Mapping[str, Column], given: Mapping[str, str]) -> float:
    """How much of a header this line is: a position and a clock make 1."""
    found = set(match_headings(headings, columns))
    found |= {name for name, heading in given.items() if _find_heading(heading, headings)}
    has_position = {"x", "y"} <= found or bool(find_markers(headings))
    return (2 * has_position + bool(found & {"t", "frame"})) / 3


def _find_heading(wanted: str, headings: list[str]) -> list[int]:
    """As it is written or, failing that, in any case and punctuation and without its unit."""
    stem = split_unit(wanted)[0]
    return [i for i, heading in enumerate(headings) if heading == wanted] or [
        i for i, heading in enumerate(headings) if stem and split_unit(heading)[0] == stem
    ]


def _locate(
    path: Path,
    header: Header,
    columns: Mapping[str, Column],
    given: Mapping[str, str],
    settings: ReachFileSettings,
) -> tuple[dict[str, int], list[str]]:
    """The place of each of our columns that the file has, and those whose sign is turned."""
    found = match_headings(header.headings, columns)
    named = {name: _find_heading(heading, header.headings) for name, heading in given.items()}
    if not (named.get("x") and named.get("y")):
        found = _choose_marker(path, header, found, settings.marker)
    for name, heading in given.items():
        if name in AXES and (axis := heading.lstrip("-").lower()) in AXES:
            named[name] = found.get(axis, [])
        if not named[name]:
            raise InputError(f"{path} has no column {heading!r}. {describe_columns(header)}")
    taken = {index for places in named.values() for index in places}
    found = {name: places for name, places in found.items() if not taken & set(places)} | named
    for marker in find_markers(header.headings):  # A named x brings its z.
        if [marker.places["x"]] == found.get("x") and marker.places.get("z") not in (None, *taken):
            found.setdefault("z", [marker.places["z"]])
    _choose_clock(header, found, given)
    if "marker" not in given and len(found.get("marker", [])) != 1:
        found.pop("marker", None)
    if missing := [name for name in "xy" if name not in found]:
        raise InputError(
            f"{path}: found no column named {' or '.join(missing)}. {describe_columns(header)} "
            f"Say which it is, as in --column {missing[0]}=HEADING (or a column's number, from 1)."
        )
    if not ("t" in found or settings.rate or header.rate):
        raise InputError(
            f"{path}: found no column named t or time. {describe_columns(header)} Give the "
            "frames' rate with --rate HZ, or the times with --column t=HEADING."
        )
    way_out = f"Choose one with --column NAME=HEADING. {describe_columns(header)}"
    flipped = [name for name, text in given.items() if text[0] == "-" and name[-1] in AXES]
    return choose_places(path, header, found, way_out), flipped


def _choose_marker(
    path: Path, header: Header, found: dict[str, list[int]], wanted: str
) -> dict[str, list[int]]:
    """The columns, with those of the wanted marker, or of the only one, as x, y and z."""
    markers = find_markers(header.headings)
    positions = [marker for marker in markers if marker.is_position]
    has_plain = "x" in found and "y" in found
    if not wanted and (has_plain or not positions):
        return found
    chosen = positions
    if wanted:
        matches = (
            [some[i] for i in match_names(wanted, [m.name for m in some])]
            for some in (positions, markers)
        )
        chosen = next(filter(None, matches), [])
        if not chosen and "marker" in found:  # The rows name their markers.
            return _choose_marker(path, header, found, "")
    if len(chosen) != 1:
        names = [marker.name for marker in chosen or positions if marker.name]
        problem = "several markers" if chosen else f"no marker {wanted!r}"
        listed = f"Choose one with --marker: {list_names(names)}. " if names else ""
        raise InputError(f"{path} has {problem}. {listed}{describe_columns(header)}")
    others = {
        name: places
        for name, places in found.items()
        if name not in (*AXES, "marker" * bool(wanted))
    }
    own = set(chosen[0].places.values())
    others = {name: places for name, places in others.items() if not own & set(places)}
    return others | {axis: [index] for axis, index in chosen[0].places.items()}


def _choose_clock(header: Header, found: dict[str, list[int]], given: Mapping[str, str]) -> None:
    """Leave the times or the frames in `found`, and not both."""
    if "frame" in given and "t" not in given:
        found.pop("t", None)
    if "t" not in found:
        found.pop("nanoseconds", None)
        return
    found.pop("frame", None)
    parts = {split_unit(header.headings[index])[1]: index for index in found["t"]}
    is_seconds = split_unit(header.headings[found["t"][0]])[0] in ("sec", "secs")
    if (
        len(found["t"]) == 2
        and parts.keys() == {"s", "ns"}
        and "stamp" in header.headings[parts["s"]]
    ):
        found |= {"t": [parts["s"]], "nanoseconds": [parts["ns"]]}
    elif not (is_seconds or "nanoseconds" in given):
        found.pop("nanoseconds", None)


def _keep_one_marker(path: Path, table: pd.DataFrame, wanted: str) -> pd.DataFrame:
    """For a table with a row for each marker at each time."""
    labels = table["marker"]
    if not wanted and (labels != labels.shift()).iloc[1:].mean() < INTERLEAVED:
        return table
    names = list(labels.unique())
    matches = match_names(wanted, names) if wanted else range(len(names))
    if len(matches) > 1 or (wanted and not matches):
        problem = "several markers" if matches else f"no marker {wanted!r}"
        raise InputError(f"{path} has {problem}. Choose one with --marker: {list_names(names)}.")
    return table[labels.isin([names[index] for index in matches])].copy()


def _label_rows(table: pd.DataFrame) -> None:
    """Give every row a subject and a trial, in place. A blank label repeats the one above."""
    for name, absent in (("subject", "1"), ("trial", "")):
        if name not in table:
            table[name] = absent
            continue
        labels = table[name].where(table[name] != "").ffill().fillna("1")
        # Numeric exports write the label 7 as 7.0.
        table[name] = labels.map({label: _drop_zero_decimals(label) for label in labels.unique()})


def _drop_zero_decimals(label: str) -> str:
    whole, _, decimals = label.replace(",", ".").partition(".")
    return whole if whole.isdecimal() and not decimals.strip("0") else label


def _set_times(path: Path, table: pd.DataFrame, rate: float) -> None:
    """Leave the times in `t`, in place. At a `rate`, they are counted in frames or else rows."""
    if "nanoseconds" in table:
        table["t"] += table["nanoseconds"]
    if not rate:
        return
    if "t" not in table:
        rows = table.groupby(["subject", "trial"], sort=False).cumcount()
        table["t"] = table.get("frame", rows) / rate
        return
    interval = float(np.median(np.diff(times))) if len(times := table["t"].dropna()) > 1 else 1.0
    if interval == 1:  # The column counts frames.
        table["t"] /= rate
    elif abs(interval * rate - 1) > RATE_TOLERANCE:
        raise InputError(
            f"{path}: its times are {interval:g} s apart, which is not --rate {rate:g}. Drop "
            "--rate, give --time-unit, or go by its frames with --column frame=HEADING."
        )
