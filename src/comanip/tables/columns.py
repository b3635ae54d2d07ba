"""Tables as labs export them: any separator, column order, letter case and stated unit."""

import csv
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from comanip.errors import InputError
from comanip.tables.units import split_unit

MAX_BYTES = 500_000_000
HEADER_SEARCH_LINES = 100
SEPARATORS = (",", ";", "\t", "|", " ")
TOTALS = re.compile(r"(grand )?(totals?|sum|mean|average):? *", re.IGNORECASE)
MISSING = ["", "nan", "NaN", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-"]


@dataclass(frozen=True)
class Column:
    """A column's accepted names, as a regular expression, and its units. A label has none."""

    names: str
    units: Mapping[str, float] | None = None
    default_unit: str = ""
    required: bool = False


def read_table(path: Path, columns: Mapping[str, Column]) -> pd.DataFrame:
    """Those of `columns` that the file has, in SI units, indexed by line number.

    Numbers that are left blank are NaN, and labels that are left blank are "".
    """
    text = _read_text(path)
    header_line, separator, headings = _find_header(path, text, columns)
    found = _match_headings(headings, columns)
    for name, matches in found.items():
        if len(matches) > 1:
            listed = " and ".join(repr(headings[index]) for index, _ in matches)
            raise InputError(f"{path}: {listed} both name the column {name}. Remove or rename one.")
    labels = [found[name][0][0] for name in found if columns[name].units is None]
    cells = _parse(path, text, header_line, separator, len(headings), labels)
    if (last := cells[0].last_valid_index()) and TOTALS.fullmatch(str(cells[0][last])):
        cells = cells.drop(last)
    table = pd.DataFrame({name: cells[matches[0][0]] for name, matches in found.items()})
    del text, cells
    numeric = [name for name in found if columns[name].units is not None]
    for name in found.keys() - numeric:
        table[name] = table[name].fillna("").str.strip()
    table = _drop_rows_without_data(table, numeric, headings[found[numeric[0]][0][0]])
    _convert_numbers(path, table, numeric)
    for name in numeric:
        (index, unit), column = found[name][0], columns[name]
        units = column.units or {}
        if unit and unit not in units:
            raise InputError(
                f"{path}: the unit of {headings[index]!r} must be one of {', '.join(units)}."
            )
        table[name] *= units[unit or column.default_unit]
    return table


def _read_text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**6} MB of text. Split it.")
    decoded = from_bytes(content).best()
    if decoded is None:
        raise InputError(f"{path} is not a text file. Export it as CSV.")
    return re.sub("\r\n?", "\n", str(decoded))


def _find_header(
    path: Path, text: str, columns: Mapping[str, Column]
) -> tuple[int, str, list[str]]:
    """The line number, separator and cells of the first line that names the required columns."""
    required = {name for name, column in columns.items() if column.required}
    best: set[str] = set()
    for number, line in enumerate(text[:1_000_000].split("\n")[:HEADER_SEARCH_LINES], start=1):
        for separator in SEPARATORS:
            cells = line[:100_000].lstrip("#% ")
            if separator == " ":  # A unit in brackets belongs to the name before it.
                cells = re.sub(r" +(?=[(\[])", "", cells)
            headings = next(csv.reader([cells], delimiter=separator, skipinitialspace=True))
            present = required & _match_headings(headings, columns).keys()
            if present == required:
                return number, separator, [heading.strip() for heading in headings]
            best = max(best, present, key=len)
    raise InputError(
        f"{path}: found no column named {' or '.join(sorted(required - best))}. "
        f"The file needs a header line with the columns {', '.join(columns)}, "
        f"of which {', '.join(sorted(required))} are required."
    )


def _match_headings(
    headings: list[str], columns: Mapping[str, Column]
) -> dict[str, list[tuple[int, str]]]:
    """For each column that is present: where, and with which unit."""
    found: dict[str, list[tuple[int, str]]] = {}
    for index, heading in enumerate(headings):
        stem, unit = split_unit(heading)
        for name, column in columns.items():
            if re.fullmatch(column.names, stem):
                found.setdefault(name, []).append((index, unit))
    return found


def _parse(
    path: Path, text: str, header_line: int, separator: str, count: int, labels: list[int]
) -> pd.DataFrame:
    # As bytes, since a text buffer takes four times the memory.
    body = io.BytesIO("".join(text.split("\n", header_line)[header_line:]).encode())
    # The spare column shows rows that are longer than the header, as decimal commas make them.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.ParserWarning)
            cells = pd.read_csv(
                body,
                sep=r"\s+" if separator == " " else separator,
                names=range(count + 1),
                index_col=False,
                dtype=dict.fromkeys(labels, str),
                keep_default_na=False,
                na_values={i: [""] if i in labels else MISSING for i in range(count + 1)},
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            )
    except pd.errors.ParserError as error:
        cause = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + header_line), str(error).strip())
        raise InputError(f"{path}: the rows do not match the header. {cause}") from error
    cells.index += header_line + 1
    if (line := cells[count].first_valid_index()) is not None:
        raise InputError(
            f"{path}, line {line}: more cells than the header has. "
            "With decimal commas, separate the cells by semicolons."
        )
    return cells


def _drop_rows_without_data(table: pd.DataFrame, numeric: list[str], heading: str) -> pd.DataFrame:
    """Drop empty rows, comments, and the header where joined files repeat it."""
    filled = table[numeric].notna().sum(axis=1)
    keep = (filled > 0) & (table[numeric[0]] != heading)
    for _, cells in table[filled == 1].items():
        keep[cells.index[cells.astype(str).str.startswith("#")]] = False
    return table[keep].copy()


def _convert_numbers(path: Path, table: pd.DataFrame, numeric: list[str]) -> None:
    """Turn cells into floats, in place. Commas are decimal marks if no cell has a point."""
    texts = {
        name: table[name].dropna().astype(str).str.strip().str.replace("−", "-")
        for name in numeric
        if table[name].dtype.kind not in "fiu"
    }
    has_points = any(cells.str.contains(".", regex=False).any() for cells in texts.values()) or any(
        (table[name].dropna() % 1 != 0).any() for name in numeric if name not in texts
    )
    for name, cells in texts.items():
        cells = cells[~cells.isin(MISSING)]
        values = pd.to_numeric(
            cells if has_points else cells.str.replace(",", "."), errors="coerce"
        )
        if values.isna().any():
            line = values.isna().idxmax()
            raise InputError(
                f"{path}, line {line}: {name} is {cells[line][:40]!r}, not a plain number. "
                "Use one decimal mark throughout, no thousands separator, and units only in the "
                "header, as in x_mm."
            )
        table[name] = values
    table[numeric] = table[numeric].astype(float).replace([np.inf, -np.inf], np.nan)
