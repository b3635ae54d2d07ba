"""A report's table, in the terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from comanip.analysis.reports.page import Table
    from comanip.analysis.statistics.summary import Statistics

PRINTED = ("movement_time", "impulse", "work", "throughput")  # The report compares more.


def print_table(table: "Table") -> None:
    """Units in brackets go under their headings, which keeps the table narrow."""
    names, units = zip(*(heading.partition(" (")[::2] for heading in table.columns), strict=True)
    under = [[unit.rstrip(")") for unit in units]] if any(units) else []
    rows = [names, *under, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if index < table.labels else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        click.echo(make_printable("  ".join(cells)))


def print_statistics(statistics: "Statistics", with_power: bool = False) -> None:
    from comanip.analysis.reports.statistics import tabulate_comparisons, tabulate_means

    chosen = [pair for pair in statistics.comparisons if pair.figure in PRINTED and pair.n > 1]
    for table in (tabulate_means(statistics), tabulate_comparisons(chosen, with_power)):
        if table.rows:
            click.echo(f"\n{click.wrap_text(table.caption, 100)}")
            print_table(table)
    for note in statistics.list_notes():
        click.echo(make_printable(note))


def print_files(files: Mapping[str, Path]) -> None:
    click.echo()
    for name, path in files.items():
        click.echo(f"{name.removesuffix('_table').capitalize() + ':':14}{path}")


def make_printable(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
