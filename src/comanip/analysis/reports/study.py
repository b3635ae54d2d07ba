"""A study's report."""

from collections.abc import Mapping, Sequence
from itertools import combinations, cycle, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from comanip.analysis.reports.page import (
    Block,
    Heading,
    Notice,
    Table,
    Text,
    write_page,
)
from comanip.analysis.reports.plots import (
    GREY,
    PALETTE,
    Plot,
    PlotFiles,
    add_legend,
    lay_out,
    shorten,
)
from comanip.analysis.study_results import IMPULSE, MEASURES, WORK, Results, compare, show_share
from comanip.config import Config

DISTANCE_EDGES = (0.0, 0.15, 0.3, np.inf)  # m
MOST_SUBJECTS = 50  # with a row of their own

PEOPLE = {
    "path": "a spring and a damper that pull the hand along a recorded reach, and never adapt to "
    "the robot. Each trial is scored from their onset to the recording's last sample or, where "
    "they leave the recording, until the hand rests",
    "goal": "one who aims at each recording's goal, sees late, moves noisily, corrects until the "
    "hand is in the target, and learns the load. Each trial is scored until the hand has settled",
}
FIGURES = (
    "Work is the integral of |F·v| and impulse that of |F|, with the person's force F. The hand "
    "has settled when it enters the target to stay for 0.2 s; one that never does counts as 5 s. "
    "Overshoot is past the target's centre. Time runs until the hand is within a tenth of the "
    "distance from the goal, or to the end if it never is. Smoothness is the spectral arc length "
    "of the hand's speed: nearer zero is smoother. A trial is aborted by yielding, a stall or a "
    "fault. The intervals hold for more reaches by these people, not for other people."
)


def write_study_report(
    path: Path,
    results: Results,
    config: Config,
    source: str,
    changes: Mapping[str, Any],
    plot_files: PlotFiles | None = None,
) -> None:
    """`source` names the reach file, and `changes` are the departures from the usual study."""
    person = PEOPLE.get(config.sim.person, config.sim.person)
    blocks: list[Block] = [Notice(f"The person is simulated: {person}.")]
    if results.faults:
        blocks.append(Notice(results.describe_faults()))
    if changes:
        blocks.append(Notice(describe_changes(changes)))
    blocks += [Heading("Medians"), results.tabulate_medians(), _describe_reflexes(results, config)]
    if results.others:
        blocks += [
            Heading(f"Against {results.reference}"),
            Plot(
                "differences",
                lambda: _draw_differences(results),
                "Median paired differences, with 95 % intervals.",
            ),
            results.tabulate_differences(),
            Heading("Where a strategy wins and loses"),
            Plot(
                "reaches",
                lambda: _draw_reaches(results),
                "One mark per reach. Above the line, it cost more.",
            ),
            _tabulate_groups(results),
        ]
    if len(results.others) > 1:
        blocks += [Heading("Against each other"), _tabulate_pairs(results)]
    blocks += [Heading("The figures"), Text(FIGURES)]
    sim = config.sim
    behaviour = sim.behaviour.replace("_", " ")
    subtitle = (
        f"{source} · {config.task.name} · {behaviour} · {sim.known_goals} known goals · "
        f"{sim.arm} arm · seed {sim.seed}"
    )
    write_page(path, "Study", blocks, subtitle, plot_files)


def describe_changes(changes: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{name} = {value}" for name, value in changes.items())
    return f"This departs from the standard study: {listed}."


def _describe_reflexes(results: Results, config: Config) -> Text:
    threshold = config.controller.reflex_force
    counts = ", ".join(
        f"{name} {(results.get_values(name, 'peak_force') > threshold).sum()}"
        for name in results.strategies
    )
    return Text(f"Trials over {threshold:g} N, at which a real arm's reflex may stop it: {counts}.")


def _draw_differences(results: Results) -> Figure:
    figure, panels = lay_out(1, len(MEASURES), 1.0 + 0.27 * len(results.others), sharey=True)
    for axes, measure in zip(panels.flat, MEASURES, strict=True):
        axes.axvline(0, color=GREY, linewidth=1)
        for row, (name, colour) in enumerate(zip(results.others, cycle(PALETTE))):
            found = results.compare(name, measure)
            ends = measure.scale * np.array([found.low, found.median, found.high], dtype=float)
            axes.plot(ends, [row] * 3, "-o", markevery=[1], color=colour, linewidth=2)
        axes.set_title(f"{measure.title}\n{'right' if measure.better > 0 else 'left'} is better")
        axes.locator_params("x", nbins=3)
        axes.set_yticks(range(len(results.others)), list(map(shorten, results.others)))
        axes.set_ylim(len(results.others) - 0.5, -0.5)
    return figure


def _draw_reaches(results: Results) -> Figure:
    figure, panels = lay_out(1, 2, 3.6)
    for axes, measure in zip(panels.flat, (WORK, IMPULSE), strict=True):
        reference = results.get_values(results.reference, measure.key)
        for name, colour, mark in zip(results.others, cycle(PALETTE), cycle("xo+^s")):
            values = results.get_values(name, measure.key)
            axes.plot(reference, values, mark, color=colour, ms=4, label=name, rasterized=True)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=1)
        axes.set(xlabel=f"{measure.title} with {results.reference}", ylabel=measure.title)
        axes.set(xlim=0, ylim=0)
    add_legend(figure, panels[0, 0])
    return figure


def _tabulate_pairs(results: Results) -> Table:
    work = {name: results.get_values(name, WORK.key) for name in results.others}
    rows = [
        [f"{first} less {second}", WORK.show_difference(found), show_share(found.worse)]
        for first, second in combinations(work, 2)
        for found in [compare(work[first], work[second])]
    ]
    caption = "The median difference in work, reach by reach, with its 95 % interval."
    return Table(["Pair", WORK.title, "More work in"], rows, caption)


def _tabulate_groups(results: Results) -> Table:
    firsts = [rows[0] for rows in results.reaches]
    groups: dict[str, Sequence[bool]] = {}
    for low, high in pairwise(DISTANCE_EDGES):
        name = f"{100 * low:g} to {100 * high:g} cm" if high < np.inf else f"Over {100 * low:g} cm"
        groups[name] = [low <= row["distance"] < high for row in firsts]
    for subject in list(dict.fromkeys(row["subject"] for row in firsts))[:MOST_SUBJECTS]:
        groups[f"Subject {subject}"] = [row["subject"] == subject for row in firsts]
    rows = [
        [group, str(sum(chosen)), *(_show_group(results, name, chosen) for name in results.others)]
        for group, chosen in groups.items()
        if any(chosen)
    ]
    caption = "The change of median work and, in brackets, the reaches on which work rose."
    return Table(["Reaches", "Count", *results.others], rows, caption)


def _show_group(results: Results, strategy: str, chosen: Sequence[bool]) -> str:
    found = results.compare(strategy, WORK, chosen)
    return f"{show_share(found.change, '+')} ({show_share(found.worse)})"
