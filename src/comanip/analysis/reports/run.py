"""The report on a live run, from its bag, with what the help saved against the limp arm."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from comanip.analysis.figures import Figures
from comanip.analysis.replay import replay_bags
from comanip.analysis.reports.page import Block, Heading, Table, Text, format_number
from comanip.analysis.reports.replay import write_report

LIMP = "transparent"
SAME_START = 0.08  # m
SAVED = ("impulse", "work", "movement_time")
# Each column's heading, key and digits.
EFFORTS = (
    ("Time (s)", "movement_time", 2),
    ("Person's impulse (N·s)", "impulse", 1),
    ("Robot's (N·s)", "robot_impulse", 1),
    ("Person's work (J)", "work", 2),
    ("Robot's (J)", "robot_work", 2),
    ("Person's peak (N)", "peak_force", 1),
    ("Robot's (N)", "robot_peak_force", 1),
)


def report_run(
    bag: Path, report: Path, title: str = "Simulated run", paired: int = 0
) -> list[Figures]:
    """Write the page, and return each trial's figures as the live nodes produced them.

    The first `paired` trials are the same reaches, played limp and then with each kind of help.
    """
    replay = replay_bags([bag], rerun=False)
    if any(carry.truth for carry in replay.carries):  # Fetching the hand and tapping are no trials.
        carried = [trial for trial in replay.trials[paired:] if "seated" in trial.figures]
        replay.trials[paired:] = carried
    trials = [trial.figures for trial in replay.trials]
    findings: list[Block] = []
    if savings := compare_with_limp(trials[:paired]):
        findings = [Heading("What the help saved"), *map(Text, describe_savings(savings))]
        findings.append(tabulate_savings(savings))
    write_report(report, title, replay, findings)
    return trials


def compare_with_limp(trials: Sequence[Figures]) -> list[Figures]:
    """The means of each task and strategy, the limp arm's first, and the shares `saved`.

    Empty unless every one finished the same reaches.
    """
    groups: dict[tuple[str, str], list[Figures]] = {}
    for trial in trials:
        groups.setdefault((trial["task"], trial["strategy"]), []).append(trial)
    is_whole = all(trial["status"] == "ok" for trial in trials)
    if len(groups) < 2 or len(set(map(len, groups.values()))) > 1 or not is_whole:
        return []
    starts = np.array([trial["start"] for trial in trials])
    if np.ptp(starts, axis=0).max() > SAME_START:
        return []
    rows: list[Figures] = [
        {"task": task, "strategy": strategy, "trials": len(group)}
        | {key: _average(group, key) for _, key, _ in EFFORTS}
        for (task, strategy), group in groups.items()
    ]
    limp = rows[0]
    for row in rows[1:]:
        row["saved"] = {key: 1 - row[key] / limp[key] for key in SAVED if row[key] and limp[key]}
    return rows if limp["strategy"] == LIMP else []


def describe_savings(savings: Sequence[Figures]) -> list[str]:
    words = {"impulse": "impulse", "work": "work", "movement_time": "time"}
    return [
        f"{_name(row)}: the person needed "
        + ", ".join(
            f"{abs(100 * share):.0f} % {'less' if share >= 0 else 'more'} {words[key]}"
            for key, share in row["saved"].items()
        )
        + " than on the limp arm."
        for row in savings[1:]
    ]


def tabulate_savings(savings: Sequence[Figures]) -> Table:
    rows = [
        [_name(row), *(format_number(row[key], digits) for _, key, digits in EFFORTS)]
        for row in savings
    ]
    caption = f"Means over the same {savings[0]['trials']} reaches by one simulated person."
    return Table(["Help", *(heading for heading, _, _ in EFFORTS)], rows, caption)


def _name(row: Figures) -> str:
    return "limp" if row["strategy"] == LIMP else f"{row['task']}, {row['strategy']}"


def _average(trials: Sequence[Figures], key: str) -> float | None:
    values = [trial[key] for trial in trials]
    return None if None in values else fmean(values)
