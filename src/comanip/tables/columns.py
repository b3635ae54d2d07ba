"""Tables as labs export them: any separator, column order, letter case and stated unit."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from comanip.errors import InputError
from comanip.tables.cells import read_cells, read_text
from comanip.tables.headers import Header, find_header
from comanip.tables.units import split_unit

MAX_LISTED = 60  # names in a message


@dataclass(frozen=True)
class Column:
    """A column's accepted names, as a regular expression, and its units. A label has none.

    The `other_names` count only where no heading has one of the first.
    """

    names: str
    units: Mapping[str, float] | None = None
    default_unit: str = ""
    required: bool = False
    other_names: str = ""

    def find(self, stems: Sequence[str]) -> list[int]:
        """Where it is, among headings without their units."""
        for names in filter(None, (self.names, self.other_names)):
            if found := [index for index, stem in enumerate(stems) if re.fullmatch(names, stem)]:
                return found
        return []


def read_table(path: Path, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Those of `columns` that the file has, in SI units, indexed by line number.

    Numbers that are left blank are NaN, and labels that are left blank are "".
    """
    required = [name for name, column in columns.items() if column.required]

    def judge(headings: list[str]) -> float:
        return len(match_headings(headings, columns).keys() & required) / len(required)

    text = read_text(path)
    header = find_header(text, judge)
    found = match_headings(header.headings, columns)
    if missing := [name for name in required if name not in found]:
        raise InputError(
            f"{path}: found no column named {' or '.join(missing)}. It needs a header line with "
            f"{', '.join(required)}. {describe_columns(header)}"
        )
    places = choose_places(path, header, found, "Remove or rename one.")
    return read_columns(path, text, header, columns, places)


def match_headings(headings: Sequence[str], columns: Mapping[str, Column]) -> dict[str, list[int]]:
    """For each column that is present, the headings that name it."""
    stems = [split_unit(heading)[0] for heading in headings]
    return {name: found for name, column in columns.items() if (found := column.find(stems))}


def choose_places(
    path: Path, header: Header, found: Mapping[str, list[int]], way_out: str
) -> dict[str, int]:
    """Each column's one place."""
    for name, places in found.items():
        if len(places) > 1:
            listed = " and ".join(repr(header.headings[index]) for index in places[:2])
            raise InputError(f"{path}: {listed} both name the column {name}. {way_out}")
    return {name: places[0] for name, places in found.items()}


def read_columns(
    path: Path, text: str, header: Header, columns: Mapping[str, Column], places: Mapping[str, int]
) -> pd.DataFrame:
    """The columns at these places, in SI units."""
    factors = {}
    for name, index in places.items():
        if (units := columns[name].units) is not None:
            unit = split_unit(header.headings[index])[1] or columns[name].default_unit
            if unit not in units and "" not in units:
                raise InputError(
                    f"{path}: the unit of {header.headings[index]!r} must be one of "
                    f"{', '.join(units)}."
                )
            factors[name] = units.get(unit, 1.0)
    table = read_cells(path, text, header, places, list(factors))
    for name, factor in factors.items():
        table[name] *= factor
    return table


def describe_columns(header: Header) -> str:
    headings = list(filter(None, header.headings))
    return f"Its columns are: {list_names(headings)}." if headings else "It has no header line."


def list_names(names: Iterable[str]) -> str:
    """For a message: not too many, and nothing that a terminal would act on."""
    shown = [repr(name[:80])[1:-1] for name in names]
    more = f" and {len(shown) - MAX_LISTED} more" if len(shown) > MAX_LISTED else ""
    return ", ".join(shown[:MAX_LISTED]) + more
