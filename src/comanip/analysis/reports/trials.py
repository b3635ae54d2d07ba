"""The sections of a report that show its trials, whether they were recorded or simulated."""

import functools
from collections.abc import Collection, Sequence
from itertools import chain, islice, zip_longest

from comanip.analysis.figures import Figures
from comanip.analysis.outcome import Outcome
from comanip.analysis.reports.groups import choose_columns, choose_keys, group_trials
from comanip.analysis.reports.overview import plot_courses, plot_overview
from comanip.analysis.reports.page import Block, Fold, Folds, Heading, Notice, Table, Text
from comanip.analysis.reports.plots import Plot
from comanip.analysis.reports.trial_picture import draw_trial
from comanip.analysis.series import Series
from comanip.analysis.statistics.conditions import name_conditions

PICTURES = 6  # in a report, unless more are asked for; each takes a third of a second
OPEN_UP_TO = 2  # pictures that are all shown at once; of more, only the first is
OVERVIEW_FROM = 8  # finished trials
MOST_GROUPS = 18  # in a plot
MOST_LISTED = 5000  # trials
DEFINITIONS = (
    "Medians over finished trials. Time runs from the onset until the hand is seen to rest. Work "
    "is the integral of |F·v|, and impulse that of |F|. The robot's force is its commanded "
    "spring's. Final error is the hand's distance from the target, and estimate error that of the "
    "first estimate from the true goal or, where that is unknown, from where the hand came to rest."
)
AFTERWARDS = (
    "* The robot made no estimate in these trials: this one was worked out afterwards, from a "
    "motion that it did not act on, and does not compare with the live ones."
)


def tabulate_groups(trials: Sequence[Figures]) -> Table:
    """Each group's medians. `trials` are finished ones."""
    keys, columns = choose_keys(trials), choose_columns(trials)
    rows = [
        [*(label or "–" for label in labels), str(len(group))]
        + [column.format_median(group) for column in columns]
        for labels, group in group_trials(trials).items()
    ]
    headings = [*map(str.capitalize, keys), "Trials", *(column.heading for column in columns)]
    is_marked = any(column.is_afterwards(trials) for column in columns)
    return Table(headings, rows, f"{DEFINITIONS} {AFTERWARDS * is_marked}", labels=len(keys))


def show_summary(outcomes: Sequence[Outcome]) -> list[Block]:
    finished = [o for o in outcomes if o.figures["status"] == "ok" and not o.figures["practice"]]
    trials = [outcome.figures for outcome in finished]
    if not trials:
        return []
    table = tabulate_groups(trials)
    is_short = len(table.rows) <= MOST_GROUPS
    blocks: list[Block] = [
        Heading("Summary"),
        table if is_short else Folds((), [Fold(["Medians of each group"], [table])]),
    ]
    if is_short and len(trials) >= OVERVIEW_FROM:
        blocks.append(plot_overview(trials))
    courses: dict[str, list[Series]] = {}
    for name, outcome in zip(name_conditions(trials), finished, strict=True):
        courses.setdefault(name, []).append(outcome.series)
    if 1 < len(courses) <= MOST_GROUPS:
        blocks.append(plot_courses(courses))
    return blocks


def show_trials(outcomes: Sequence[Outcome], pictured: Collection[int] = ()) -> list[Block]:
    """A few trials in pictures, or those with the numbers `pictured`, and then all in tables."""
    chosen = [o for o in outcomes if o.figures["trial"] in pictured] or _choose_pictures(outcomes)
    opened = len(chosen) if len(chosen) <= OPEN_UP_TO else 1
    folds = [_fold_picture(outcome, index < opened) for index, outcome in enumerate(chosen)]
    blocks: list[Block] = [Heading("Pictures"), Folds((), folds)]
    if len(chosen) < len(outcomes) and "bag" in outcomes[0].figures:
        blocks.append(Text("For another trial's picture, give `comanip replay` its --trial N."))
    blocks.append(Heading("Trials"))
    if len(outcomes) > MOST_LISTED:
        return [*blocks, Text("There are too many to list here: see trials.csv.")]
    groups = group_trials([outcome.figures for outcome in outcomes])
    tables = [
        Fold([_join(labels) or "All"], [_tabulate_trials(group)], open=len(groups) == 1)
        for labels, group in groups.items()
    ]
    return [*blocks, Folds((), tables)]


def _choose_pictures(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The first of each kind, then the second, and so on."""
    kinds: dict[tuple[str, ...], list[Outcome]] = {}
    for outcome in outcomes:
        kind = tuple(outcome.figures[key] for key in ("condition", "task", "strategy", "status"))
        kinds.setdefault(kind, []).append(outcome)
    in_turn = filter(None, chain.from_iterable(zip_longest(*kinds.values())))
    return sorted(islice(in_turn, PICTURES), key=lambda outcome: outcome.figures["trial"])


def _fold_picture(outcome: Outcome, is_open: bool) -> Fold:
    figures = outcome.figures
    counts = figures["status"] == "ok"
    picture = functools.partial(draw_trial, outcome)
    blocks: list[Block] = [] if counts else [Notice(figures["reason"])]
    blocks.append(Plot(f"trial-{figures['trial']}", picture, _narrate(figures)))
    labels = [figures[key] for key in choose_keys([figures])]
    name = _join([f"Trial {figures['trial']}", *labels, "" if counts else figures["status"]])
    return Fold([name], blocks, is_open, muted=not counts)


def _tabulate_trials(trials: Sequence[Figures]) -> Table:
    columns = choose_columns(trials)
    rows = [
        [str(trial["trial"]), trial["goal"], _remark(trial)]
        + [column.format_median([trial]) for column in columns]
        for trial in trials
    ]
    return Table(["Trial", "Goal", "", *(column.heading for column in columns)], rows, labels=3)


def _remark(trial: Figures) -> str:
    if trial["status"] != "ok":
        return f"{trial['status']}: {trial['reason']}"
    return "practice" if trial["practice"] else ""


def _join(labels: Sequence[str]) -> str:
    return " · ".join(filter(None, labels))


def _narrate(figures: Figures) -> str:
    """The trial's course in words. The live nodes' figures come first: the robot acted on them."""
    made = figures.get("live", figures)
    parts = [f"Stamp {figures['stamp']:.3f} s in {figures['bag']}."] if "bag" in figures else []
    if made["goal_estimate"]:
        place = ", ".join(f"{value:.3f}" for value in made["goal_estimate"])
        parts.append(f"Goal estimated at ({place}) m after {made['estimate_time']:.2f} s.")
    if made["solve_error"]:
        parts.append(f"No plan: {made['solve_error']}")
    elif made["solve_ms"] is not None:
        parts.append(f"Planned in {made['solve_ms']:.1f} ms.")
    if figures["estimate_source"] == "afterwards":
        parts.append("The estimate and the plan were made afterwards.")
    if figures["latency_ms"] is not None:
        parts.append(f"Help began {figures['latency_ms']:.0f} ms after that sample.")
    if figures["switch_time"] is not None:
        parts.append(f"Handed over at {figures['switch_time']:.2f} s.")
    if figures["release"] and figures["release"] != figures["reason"]:
        parts.append(figures["release"])
    return " ".join(parts)
