"""The files that the rehearsal of a protocol leaves."""

from collections.abc import Sequence
from pathlib import Path

from comanip.analysis.outcome import Outcome
from comanip.analysis.reports.page import Block, Notice, write_page
from comanip.analysis.reports.plots import PlotFiles
from comanip.analysis.reports.statistics import show_statistics, write_statistics
from comanip.analysis.reports.trials import show_summary, show_trials
from comanip.analysis.series import write_series
from comanip.analysis.statistics.summary import Statistics


def write_rehearsal(
    folder: Path,
    title: str,
    outcomes: Sequence[Outcome],
    statistics: Statistics,
    notices: Sequence[str],
    plot_files: PlotFiles | None = None,
) -> dict[str, Path]:
    """Write the report, the statistics' tables and the series."""
    files = {"report": folder / "report.html", "series": folder / "series.csv"}
    files |= write_statistics(folder, statistics)
    write_series(files["series"], [(outcome.figures, outcome.series) for outcome in outcomes])
    blocks: list[Block] = [*map(Notice, notices), *show_statistics(statistics, with_power=True)]
    blocks += [*show_summary(outcomes), *show_trials(outcomes)]
    subtitle = f"{len(outcomes)} trials of {len(statistics.participants)} simulated participants."
    write_page(files["report"], title, blocks, subtitle, plot_files)
    return files
