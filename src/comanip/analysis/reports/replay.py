"""The report on one or many bags."""

from collections.abc import Sequence
from pathlib import Path

from comanip.analysis.bags.files import name_bags
from comanip.analysis.figures import Figures
from comanip.analysis.replay import MAX_PICTURES, SAME_ESTIMATE, BagSummary, Replay, TrialResult
from comanip.analysis.reports.groups import Column, choose_columns, choose_keys, group_trials
from comanip.analysis.reports.overview import plot_overview
from comanip.analysis.reports.page import (
    Block,
    Fold,
    Folds,
    Heading,
    Notice,
    Plot,
    Table,
    Text,
    write_page,
)

OPEN_UP_TO = 6  # trials in a report that shows them all at once; of more, only the first is open
OVERVIEW_FROM = 8  # finished trials
MAX_OVERVIEW_GROUPS = 60
NO_TRIALS = (
    "No trial was found. One begins when the hand sets off after a rest and, in a run of comanip, "
    "only while the arm is ready."
)
AFTERWARDS = "Estimates and plans are made afterwards: the recorded motion does not react to them."
DEFINITIONS = (
    "Medians over finished trials. Time runs from the onset until the hand is seen to rest. Work "
    "is the integral of |F·v|. Final error is the hand's distance from the target, and estimate "
    "error that of the first estimate from the true goal or, where that is unknown, from where "
    "the hand came to rest."
)


def write_report(path: Path, title: str, replay: Replay) -> None:
    trials = [trial.figures for trial in replay.trials]
    blocks: list[Block] = [Notice(text) for text in list_warnings(replay)]
    if trials:
        blocks += [*_summarise(replay), *_show_trials(replay)]
    else:
        blocks.append(Text(NO_TRIALS))
    blocks += [Heading("What was read"), _show_bags(replay.bags)]
    write_page(path, title, blocks, describe_extent(replay))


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


def tabulate_groups(trials: Sequence[Figures]) -> Table:
    """Each group's medians over its finished trials."""
    keys, columns = choose_keys(trials), choose_columns(trials)
    rows = []
    for labels, group in group_trials(trials).items():
        finished = [trial for trial in group if trial["status"] == "ok"]
        medians = [column.format_median(finished) for column in columns]
        rows.append([*(label or "–" for label in labels), str(len(finished)), *medians])
    headings = [*map(str.capitalize, keys), "Trials", *(column.heading for column in columns)]
    return Table(headings, rows, DEFINITIONS, labels=len(keys))


def _summarise(replay: Replay) -> list[Block]:
    finished = replay.select("ok")
    if not finished:
        return []
    blocks: list[Block] = [Heading("Summary"), tabulate_groups(finished)]
    if len(finished) >= OVERVIEW_FROM and len(group_trials(finished)) <= MAX_OVERVIEW_GROUPS:
        blocks.append(plot_overview(finished))
    if reproduction := describe_reproduction(replay):
        blocks.append(Text(reproduction))
    return blocks


def _show_trials(replay: Replay) -> list[Block]:
    trials = [trial.figures for trial in replay.trials]
    columns = choose_columns(trials)
    headings = ["Trial", *(column.heading for column in columns)]
    blocks: list[Block] = []
    opened = len(trials) if len(trials) <= OPEN_UP_TO else 1
    for labels, group in group_trials(trials).items():
        folds = [
            _fold_trial(replay.trials[figures["trial"] - 1], columns, figures["trial"] <= opened)
            for figures in group
        ]
        name = " · ".join(filter(None, labels))
        blocks += [Heading(f"Trials: {name}" if name else "Trials"), Folds(headings, folds)]
    return blocks


def _fold_trial(trial: TrialResult, columns: Sequence[Column], is_open: bool) -> Fold:
    figures = trial.figures
    counts = figures["status"] == "ok"
    name = str(figures["trial"]) if counts else f"{figures['trial']} {figures['status']}"
    blocks: list[Block] = [] if counts else [Notice(figures["reason"])]
    if trial.picture:
        blocks.append((Plot if is_open else Plot.deferred)(trial.picture, _narrate(figures)))
    else:
        blocks.append(Text(f"{_narrate(figures)} Only {MAX_PICTURES} trials get a picture."))
    cells = [name, *(column.format(column.read(figures)) for column in columns)]
    return Fold(cells, blocks, is_open, muted=not counts)


def _narrate(figures: Figures) -> str:
    """The trial's course in words. The live nodes' figures come first: the robot acted on them."""
    made = figures.get("live", figures)
    parts = [f"Stamp {figures['stamp']:.3f} s in {figures['bag']}."]
    if made["goal_estimate"]:
        place = ", ".join(f"{value:.3f}" for value in made["goal_estimate"])
        parts.append(f"Goal estimated at ({place}) m after {made['estimate_time']:.2f} s.")
    if made["solve_error"]:
        parts.append(f"No plan: {made['solve_error']}")
    elif made["solve_ms"] is not None:
        parts.append(f"Planned in {made['solve_ms']:.1f} ms.")
    if figures["latency_ms"] is not None:
        parts.append(f"Help began {figures['latency_ms']:.0f} ms after that sample.")
    if figures["switch_time"] is not None:
        parts.append(f"Handed over at {figures['switch_time']:.2f} s.")
    if figures["release"] and figures["release"] != figures["reason"]:
        parts.append(figures["release"])
    return " ".join(parts)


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
