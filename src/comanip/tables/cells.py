"""A text table's cells, as numbers and labels."""

import gzip
import io
import re
import warnings
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from comanip.errors import InputError
from comanip.tables.headers import Header

MAX_BYTES = 500_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
TOTALS = re.compile(r"(grand )?(totals?|sum|mean|average):? *", re.IGNORECASE)
MISSING = ["", "nan", "NaN", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-"]


def read_text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**6} MB of text. Split it.")
    decoded = from_bytes(content, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Export it as CSV.")
    return re.sub("\r\n?", "\n", str(decoded))


def read_cells(
    path: Path, text: str, header: Header, places: Mapping[str, int], numeric: list[str]
) -> pd.DataFrame:
    """The columns at these places, indexed by line number. Those not `numeric` are labels."""
    labels = [name for name in places if name not in numeric]
    cells = _parse(path, text[: header.end], header, [places[name] for name in labels])
    if (last := cells[0].last_valid_index()) and TOTALS.fullmatch(str(cells[0][last])):
        cells = cells.drop(last)
    table = pd.DataFrame({name: cells[index] for name, index in places.items()})
    del cells
    for name in labels:
        table[name] = table[name].fillna("").str.strip()
    table = _drop_rows_without_data(table, numeric, header.headings[places[numeric[0]]])
    _convert_numbers(path, table, numeric)
    return table


def _parse(path: Path, text: str, header: Header, labels: list[int]) -> pd.DataFrame:
    header_line, separator, count = header.lines, header.separator, len(header.headings)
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
