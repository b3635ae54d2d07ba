"""Finding a table's header, and flattening those that motion capture and ROS write.

A marker's columns all get headings of one form, as in `wrist.position.x [mm]`.
"""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from comanip.tables.units import LENGTH_UNITS, TIME_UNITS, spell_unit

SEARCH_LINES = 100
SEPARATORS = (",", ";", "\t", "|", " ")
NUMBER = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?"
VICON_SECTION = r"^({})[,;\t ]*\n[\d.]+[,;\t ]*$"
# The stamp and the frames, then a point, a pose, or a pose and its covariance.
ROS2_ECHO = re.compile(
    r"\d+,\d+,([A-Za-z_/][^,]*)?(?P<child>,[A-Za-z_/][^,]*)?(?P<numbers>(,[-+.\deEnaif]+)+)"
)


@dataclass(frozen=True)
class Header:
    """The rows of data follow the first `lines` lines, up to the character `end`."""

    headings: list[str]
    separator: str
    lines: int
    rate: float = 0.0  # Hz, if the file states it
    end: int | None = None


def find_header(text: str, judge: Callable[[list[str]], float]) -> Header:
    """The first line whose cells `judge` gives 1, or else the one that it likes best."""
    lines = _split_lines(text)
    for read in (_read_motive, _read_qualisys, _read_trc, _read_ros2_echo):
        if header := read(lines):
            return header
    best, best_score = Header([], ",", 0), (0.0, 0)
    for number, line in enumerate(lines, start=1):
        for separator in SEPARATORS:
            cells = _split(line.lstrip("#% "), separator)
            names = sum(bool(cell) and not re.fullmatch(NUMBER, cell) for cell in cells)
            score = (judge(cells) if names else 0.0, 0 if separator == " " else names)
            if score > best_score:
                best, best_score = Header(cells, separator, number), score
            if score[0] == 1:
                break
        if best_score[0] == 1:
            break
    if "subframe" in "".join(best.headings).lower().replace(" ", "") or not best_score[0]:
        best = _read_vicon(text) or best
    if best.lines <= len(lines):
        best = _add_units(_mark_rostopic(best, lines), lines[best.lines :])
    return best


def number_columns(text: str) -> Header:
    """For a table without a header: its columns are called 1, 2 and so on."""
    for number, line in enumerate(_split_lines(text)):
        for separator in (";", "\t", "|", ",", " "):
            cells = _split(line, separator)
            if sum(bool(re.fullmatch(NUMBER, cell)) for cell in cells) >= 2:
                return Header([str(n + 1) for n in range(len(cells))], separator, number)
    return Header([], ",", 0)


def _split_lines(text: str) -> list[str]:
    return [line[:100_000] for line in text[:1_000_000].split("\n")[:SEARCH_LINES]]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":  # A unit in brackets belongs to the name before it.
        line = re.sub(r" +(?=[(\[])", "", line.strip())
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _split_rows(lines: list[str], sample: str) -> tuple[list[list[str]], str]:
    """Each line's cells, by the separator that the sample line has most of."""
    separator = max(SEPARATORS[:3], key=sample.count)
    return [_split(line, separator) for line in lines], separator


def _fill(cells: list[str], length: int) -> list[str]:
    """A name stands for the blank cells after it."""
    filled = (cells + [""] * length)[:length]
    for index in range(1, length):
        filled[index] = filled[index] or filled[index - 1]
    return filled


def _name_axis(marker: str, axis: str, unit: str = "") -> str:
    return f"{marker}.position.{axis.lower()}" + (f" [{unit}]" if unit else "")


def _read_rate(cell: str) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(NUMBER, cell) else 0.0


def _find_row(rows: list[list[str]], pattern: str, within: int = 1) -> int | None:
    """The first row with this in one of its first cells."""
    form = re.compile(pattern, re.IGNORECASE)
    return next((i for i, row in enumerate(rows) if any(map(form.fullmatch, row[:within]))), None)


def _find_line(lines: list[str], pattern: str) -> int | None:
    form = re.compile(rf'"?({pattern})\b', re.IGNORECASE)
    return next((i for i, line in enumerate(lines) if form.match(line.lstrip())), None)


def _read_motive(lines: list[str]) -> Header | None:
    """OptiTrack: a line of facts, then rows for each column's type, name, quantity and axis."""
    if (first := _find_line(lines, "Format Version")) is None:
        return None
    rows, separator = _split_rows(lines, lines[first])
    last = _find_row(rows, "Frame") or 0
    stacked = [row for row in rows[first + 1 : last] if any(row)]
    if len(stacked) < 3:
        return None
    facts = dict(zip(map(str.lower, rows[first]), rows[first][1:], strict=False))
    named = _find_row(stacked, "Name", within=2) or 1  # Older versions do not label these rows.
    kinds, names, quantities = (_fill(stacked[i], len(rows[last])) for i in (named - 1, named, -1))
    headings = []
    for kind, name, quantity, cell in zip(kinds, names, quantities, rows[last], strict=True):
        if kind.lower().endswith(" marker"):  # A model's marker, named like the measured one.
            name = f"{kind} {name}"
        if quantity.lower() == "position":
            headings.append(_name_axis(name, cell, facts.get("length units", "")))
        else:
            headings.append(f"{name}.{quantity}.{cell}".rstrip(".") if quantity else cell)
    return Header(headings, separator, last + 1, _read_rate(facts.get("export frame rate", "")))


def _read_vicon(text: str) -> Header | None:
    """Nexus and Tracker: sections, each with a title, a rate, and rows of names, axes and units."""
    flags = re.MULTILINE | re.IGNORECASE
    if not (section := re.search(VICON_SECTION.format("Trajectories|Objects"), text, flags)):
        return None
    lines = _split_lines(text[section.start() : section.start() + 1_000_000])[:6]
    if len(lines) < 5:
        return None
    (_, rate, names, axes, *_), separator = _split_rows(lines, lines[3])
    names = [name.removeprefix("Global Angle ") for name in names]
    headings = [
        _name_axis(name, axis[-1]) if re.fullmatch("T?[XYZ]", axis.upper()) else f"{name} {axis}"
        for name, axis in zip(_fill(names, len(axes)), axes, strict=True)
    ]
    header = Header([heading.strip() for heading in headings], separator, 4, _read_rate(rate[0]))
    header = _add_units(header, lines[4:])
    following = re.compile(VICON_SECTION.format("[a-z ]+"), flags).search(text, section.end())
    before = text.count("\n", 0, section.start())
    return replace(header, lines=before + header.lines, end=following and following.start())


def _read_qualisys(lines: list[str]) -> Header | None:
    """QTM: a fact on each line, and millimetres. Headings, frames and times are optional."""
    if (last := _find_line(lines, "MARKER_NAMES|BODY_NAMES")) is None:
        return None
    rows, separator = _split_rows(lines, lines[last])
    facts = {row[0].upper(): [*filter(None, row[1:])] for row in rows[: last + 1] if row}
    rate = _read_rate("".join(facts.get("FREQUENCY", [])))
    first = _find_row(rows, rf"{NUMBER}|NULL|NaN") or len(rows) - 1
    if any(re.fullmatch(r".+ X", cell, re.IGNORECASE) for cell in rows[first - 1]):
        cells = [re.fullmatch(r"(?:(.*) )?([XYZxyz])", cell) or cell for cell in rows[first - 1]]
        names = _fill([c[1] or "" if isinstance(c, re.Match) else "" for c in cells], len(cells))
        headings = [
            _name_axis(name, cell[2], "mm") if isinstance(cell, re.Match) else cell
            for name, cell in zip(names, cells, strict=True)
        ]
    else:
        markers = facts.get("MARKER_NAMES", [])
        headings = [_name_axis(name, axis, "mm") for name in markers for axis in "xyz"]
        spare = len([*filter(None, rows[first])]) - len(headings)
        headings = ["Frame", "Time [s]"] * (spare == 2) + headings
    return Header(headings, separator, first, rate)


def _read_trc(lines: list[str]) -> Header | None:
    """Motion Analysis and OpenSim: facts over their values, then the names, then X1, Y1, Z1."""
    if (first := _find_line(lines, "PathFileType")) is None or len(lines) < first + 5:
        return None
    (keys, values, names, _), separator = _split_rows(lines[first + 1 : first + 5], lines[first])
    unit = dict(zip(keys, values, strict=False)).get("Units", "")
    axes = [_name_axis(name, axis, unit) for name in names[2:] if name for axis in "xyz"]
    return Header(["Frame", "Time [s]", *axes], separator, first + 5)


def _read_ros2_echo(lines: list[str]) -> Header | None:
    """`ros2 topic echo --csv` writes a message's fields in their order, with no header."""
    number = next((i for i, line in enumerate(lines) if "," in line), 0)
    match = ROS2_ECHO.fullmatch(lines[number].strip())
    count = match["numbers"].count(",") if match else 0
    if not match or (count not in (3, 7) and count < 7 + 36):
        return None
    frames = ["header.frame_id", *(["child_frame_id"] if match["child"] else [])]
    rest = [str(n) for n in range(len(frames) + 6, len(frames) + count + 3)]
    stamp = ["header.stamp.sec", "header.stamp.nanosec"]
    return Header([*stamp, *frames, "x [m]", "y [m]", "z [m]", *rest], ",", number)


def _mark_rostopic(header: Header, lines: list[str]) -> Header:
    """`rostopic echo -p` counts nanoseconds. A stamp that is set beats the time of receipt."""
    names = [heading.lstrip("%").lower() for heading in header.headings]
    if not any(name.startswith("field.") for name in names):
        return header
    if "field.header.stamp" in names:
        index = names.index("field.header.stamp")
        rows = (_split(line, header.separator) for line in lines[header.lines :])
        if any(re.search("[1-9]", row[index]) for row in rows if len(row) > index):
            names = ["received" if name == "time" else name for name in names]
    is_time = re.compile(r"time|received|field\..*header\.stamp").fullmatch
    return replace(header, headings=[name + " [ns]" * bool(is_time(name)) for name in names])


def _add_units(header: Header, following: list[str]) -> Header:
    """Take a row of units under the header into its headings."""
    cells = _split(following[0], header.separator) if following else []
    units = [spell_unit(cell.strip("[]()")) for cell in cells]
    known = sum(unit in LENGTH_UNITS or unit in TIME_UNITS for unit in units)
    if known < 2 or any(re.fullmatch(NUMBER, cell) for cell in cells):
        return header
    units += [""] * len(header.headings)
    headings = [f"{h} [{u}]" if u else h for h, u in zip(header.headings, units, strict=False)]
    return replace(header, headings=headings, lines=header.lines + 1)
