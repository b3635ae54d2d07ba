"""Rows as text: a line for the terminal, or a table in a Markdown page."""

import re
from collections.abc import Sequence
from pathlib import Path

from comanip.benchmarks.rows import Row
from comanip.folders import new_file

HEADINGS = ("", "median", "p99", "unit", "n", "target")
ALIGNMENTS = ("---", "--:", "--:", "---", "--:", "---")


def format_cells(row: Row, compared: bool = False) -> tuple[str, ...]:
    """One cell for each of the headings, then the other checkout's median and ours over it."""
    bounds = {"≥": row.at_least, "≤": row.at_most, "p99 ≤": row.p99_at_most}
    target = ", ".join(f"{sign} {value:g}" for sign, value in bounds.items() if value is not None)
    verdict = {None: "", True: ": met", False: ": MISSED"}[row.met]
    digits = 5 if row.unit == "%" and row.p99 is None else 3  # 99.96 % is not 100 %
    ratio = row.median / row.other if row.other else None
    median, p99, other, share = (
        "" if x is None else f"{float(f'{x:.{digits}g}'):g}"
        for x in (row.median, row.p99, row.other, ratio)
    )
    cells = row.name, median, p99, row.unit, f"{row.count:,}", target + verdict
    return (*cells, other, share) if compared else cells


def list_headings(other: str) -> tuple[str, ...]:
    """`other` names the checkout that is compared, if there is one."""
    return (*HEADINGS, other, "ratio") if other else HEADINGS


def format_line(cells: Sequence[str]) -> str:
    return "  {:<56}{:>9}{:>9} {:<7}{:>7}  {:<24}{:>9}{:>7}".format(*cells, "", "").rstrip()


def find_table(page: Path, group: str) -> re.Match[str] | None:
    """What stands between `<!-- bench GROUP -->` and `<!-- end -->`."""
    text = page.read_text(encoding="utf-8")
    return re.search(rf"(?<=<!-- bench {group} -->)((?!<!--).)*(?=<!-- end -->)", text, re.S)


def replace_table(
    page: Path, group: str, rows: Sequence[Row], caption: str, other: str = ""
) -> None:
    """Rewrite the group's table, if the page has one."""
    if old := find_table(page, group):
        lines = [list_headings(other), ALIGNMENTS + ("--:", "--:") * bool(other)]
        lines += [format_cells(row, bool(other)) for row in rows]
        table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        before, after = old.string[: old.start()], old.string[old.end() :]
        with new_file(page, replace=True) as draft:
            draft.write_text(f"{before}\n{table}\n{caption}\n{after}", encoding="utf-8")
