"""The files that a replay leaves."""

import dataclasses
from pathlib import Path

from comanip.analysis.replay import Replay
from comanip.analysis.reports.replay import write_report
from comanip.tables.reach_files import write_reaches
from comanip.tables.writing import as_text, write_csv


def write_results(folder: Path, replay: Replay) -> dict[str, Path]:
    """Write the report and, if there are trials for them, the table and the reach file."""
    files = {"report": folder / "report.html"}
    bags = replay.bags
    name = Path(bags[0].path).resolve().name if len(bags) == 1 else f"{len(bags)} bags"
    write_report(files["report"], f"Replay of {name}", replay)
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
