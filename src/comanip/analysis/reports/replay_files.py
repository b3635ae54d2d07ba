"""The files that a replay leaves."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from comanip.analysis.replay import Replay
from comanip.analysis.reports.plots import PlotFiles
from comanip.analysis.reports.replay import write_report
from comanip.analysis.series import write_series
from comanip.tables.reach_files import write_reaches
from comanip.tables.writing import as_text, write_csv


def write_results(
    folder: Path,
    replay: Replay,
    pictured: Collection[int] = (),
    plot_files: PlotFiles | None = None,
    with_series: bool = False,
) -> dict[str, Path]:
    """Write the report and, if there are trials for them, the tables and the reach file."""
    files = {"report": folder / "report.html"}
    bags, findings = replay.bags, []
    if replay.statistics:
        from comanip.analysis.reports.statistics import show_statistics, write_statistics

        findings = show_statistics(replay.statistics)
        files |= write_statistics(folder, replay.statistics)
    name = Path(bags[0].path).resolve().name if len(bags) == 1 else f"{len(bags)} bags"
    write_report(files["report"], f"Replay of {name}", replay, findings, pictured, plot_files)
    if replay.trials and with_series:
        files["series"] = folder / "series.csv"
        write_series(files["series"], [(trial.figures, trial.series) for trial in replay.trials])
    if replay.trials:
        files["table"] = folder / "trials.csv"
        # The table may travel without the report, so it says itself that a bag had losses.
        whole = {bag.path: not bag.losses for bag in bags}
        rows = (t.figures | {"bag_complete": whole[t.figures["bag"]]} for t in replay.trials)
        write_csv(files["table"], rows)
    if reaches := [trial.reach for trial in replay.trials if trial.reach]:
        files["reaches"] = folder / "reaches.csv"
        safe = (dataclasses.replace(reach, subject=as_text(reach.subject)) for reach in reaches)
        write_reaches(files["reaches"], safe)
    return files
