"""The options of the commands that write a report with plots."""

import functools
from collections.abc import Callable
from typing import Any

import click

COLUMN_WIDTH = 89.0  # mm


def plot_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --plots and --plot-width; pass `plot_files`, which is None if neither is given."""

    @click.option(
        "--plots",
        type=click.Choice(["pdf", "svg"], case_sensitive=False),
        help="Also save each plot for print, under plots/.",
    )
    @click.option(
        "--plot-width",
        type=click.IntRange(80, 300),
        metavar="MM",
        help=f"Their width. Default: {COLUMN_WIDTH:g}, a journal's column.",
    )
    @functools.wraps(command)
    def with_plot_files(plots: str | None, plot_width: int | None, **options: Any) -> None:
        from comanip.analysis.reports.plots import PlotFiles

        chosen = PlotFiles(plots or "pdf", plot_width or COLUMN_WIDTH)
        command(plot_files=chosen if plots or plot_width else None, **options)

    return with_plot_files
