"""The report on a live run, from its bag."""

from pathlib import Path

from comanip.analysis.figures import Figures
from comanip.analysis.replay import replay_bags
from comanip.analysis.reports.replay import write_report


def report_run(bag: Path, report: Path, title: str = "Simulated run") -> list[Figures]:
    """Write the page, and return each trial's figures as the live nodes produced them."""
    replay = replay_bags([bag], rerun=False)
    write_report(report, title, replay)
    return [trial.figures for trial in replay.trials]
