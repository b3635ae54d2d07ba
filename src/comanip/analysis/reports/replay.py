"""The report on one or many bags."""

from collections.abc import Collection, Sequence
from pathlib import Path

from comanip.analysis.bags.files import name_bags
from comanip.analysis.replay import SAME_ESTIMATE, BagSummary, Replay
from comanip.analysis.reports.carries import show_carries
from comanip.analysis.reports.page import (
    Block,
    Fold,
    Folds,
    Heading,
    Notice,
    Table,
    Text,
    write_page,
)
from comanip.analysis.reports.plots import PlotFiles
from comanip.analysis.reports.trials import show_summary, show_trials

NO_TRIALS = (
    "No trial was found. One begins when the hand sets off after a rest and, in a run of comanip, "
    "only while the arm is ready."
)
AFTERWARDS = "Estimates and plans are made afterwards: the recorded motion does not react to them."


def write_report(
    path: Path,
    title: str,
    replay: Replay,
    findings: Sequence[Block] = (),
    pictured: Collection[int] = (),
    plot_files: PlotFiles | None = None,
) -> None:
    """`findings` come first. `pictured` are the numbers of the trials to draw."""
    blocks: list[Block] = [*map(Notice, list_warnings(replay)), *findings]
    blocks += show_carries(replay.carries)
    if replay.trials:
        blocks += show_summary(replay.trials)
        blocks += map(Text, filter(None, [describe_reproduction(replay)]))
        blocks += show_trials(replay.trials, pictured)
    else:
        blocks.append(Text(NO_TRIALS))
    blocks += [Heading("What was read"), _show_bags(replay.bags)]
    write_page(path, title, blocks, describe_extent(replay), plot_files)


def describe_extent(replay: Replay) -> str:
    """How many trials there are, in how much recording."""
    seconds = sum(bag.seconds for bag in replay.bags)
    length = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    bags = f" in {len(replay.bags)} bags" if len(replay.bags) > 1 else ""
    count = len(replay.select("ok"))
    others = "".join(
        f", {len(found)} {status}"
        for status in ("unfinished", "dropped", "discarded")
        if (found := replay.select(status))
    )
    return f"{count} finished trial{'s' * (count != 1)}{others}, from {length} of recording{bags}."


def list_warnings(replay: Replay) -> list[str]:
    """What nobody should read the figures without knowing."""
    warnings = [f"A bag is left out. {cause}" for cause in replay.unread]
    warnings += [
        f"{bag.path} was read only in part. {' '.join(bag.losses)}"
        for bag in replay.bags
        if bag.losses
    ]
    if changes := {name: value for bag in replay.bags for name, value in bag.changes.items()}:
        listed = ", ".join(f"{name} = {value}" for name, value in changes.items())
        warnings.append(
            f"The other settings are: {listed}. They change the estimates and plans only: the "
            "recorded motion does not react to them."
        )
    return warnings


def describe_reproduction(replay: Replay) -> str:
    """How the estimates made again compare with the live ones, if any were made again."""
    gaps = [trial.figures["live_difference"] for trial in replay.trials if "live" in trial.figures]
    if not gaps:
        return AFTERWARDS if replay.rerun and replay.trials else ""
    same = sum(gap is not None and gap <= SAME_ESTIMATE for gap in gaps)
    within = f"{1e3 * SAME_ESTIMATE:g} mm"
    return f"{same} of {len(gaps)} live estimates are reproduced to within {within}."


def _show_bags(bags: Sequence[BagSummary]) -> Folds:
    folds = []
    for bag, name in zip(bags, name_bags([Path(bag.path) for bag in bags]), strict=True):
        source = f"stored by comanip {bag.recorded_by}" if bag.recorded_by else "the defaults"
        facts = [
            ["Path", bag.path],
            ["Joint states", bag.joint_topic],
            ["Wrench", bag.wrench_topic or "none"],
            [
                "Settings",
                f"{source}, of which these are not the defaults:" if bag.settings else source,
            ],
            *([key, str(value)] for key, value in bag.settings.items()),
        ]
        blocks: list[Block] = [*map(Notice, bag.notes), Table((), facts, labels=2)]
        extent = "part" if bag.losses else "whole"
        cells = [name, bag.robot, f"{bag.samples:,}", f"{bag.seconds:.1f}", extent]
        folds.append(Fold(cells, blocks, open=len(bags) == 1 or bool(bag.notes)))
    return Folds(["Bag", "Robot", "Joint samples", "Length (s)", "Read"], folds)
