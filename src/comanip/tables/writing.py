"""CSV files that are safe to open in a spreadsheet."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from comanip.folders import new_file

POINTS = frozenset({"start", "end", "target", "goal_estimate", "last_goal_estimate", "transition"})


def as_text(value: str) -> str:
    """Return the text so that a spreadsheet does not run it as a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def write_csv(
    path: Path,
    rows: Iterable[Mapping[str, Any]],
    points: Collection[str] = POINTS,
    replace: bool = False,
) -> None:
    """Write one line per row. Keys named in `points` take a column per axis, None stays blank.

    A nested mapping gives columns that begin with its key.
    """
    import pandas as pd

    table = pd.DataFrame([_flatten(row, points) for row in rows], dtype=object)
    with new_file(path, replace) as draft:
        table.rename(columns=as_text).to_csv(draft, index=False, encoding="utf-8", errors="replace")


def _flatten(row: Mapping[str, Any], points: Collection[str]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, Mapping):
            cells |= {f"{key}_{name}": cell for name, cell in _flatten(value, points).items()}
        elif key in points:
            cells |= {f"{key}_{axis}": value and value[i] for i, axis in enumerate("xyz")}
        else:
            cells[key] = as_text(value) if isinstance(value, str) else value
    return cells
