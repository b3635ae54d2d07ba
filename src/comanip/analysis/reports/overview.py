"""All trials in one plot: each figure's spread, and the mean course, group by group."""

from collections.abc import Mapping, Sequence
from itertools import compress, cycle
from typing import TYPE_CHECKING

import numpy as np

from comanip.analysis.figures import Figures
from comanip.analysis.reports.groups import (
    ESTIMATE_ERROR,
    OTHER_ERROR,
    PEAK_FORCE,
    TIME,
    WORK,
    group_trials,
)
from comanip.analysis.reports.plots import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    PURPLE,
    Plot,
    add_legend,
    lay_out,
    shorten,
)
from comanip.analysis.series import RATE, Series
from comanip.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COURSES = {
    "velocity": "Speed (m/s)",
    "person_force": "Person's force (N)",
    "robot_force": "Robot's force (N)",
}


def plot_overview(trials: Sequence[Figures]) -> Plot:
    """`trials` are finished ones."""
    caption = "A dot for each trial, and a bar for the median."
    if ESTIMATE_ERROR.is_afterwards(trials):
        caption += " Grey estimates were made afterwards: the robot did not have them."
    if OTHER_ERROR.gather(trials):
        caption += " Purple is with the other settings."
    return Plot("overview", lambda: _draw_overview(trials), caption)


def plot_courses(groups: Mapping[str, Sequence[Series]]) -> Plot:
    caption = "The mean over trials, from their start and for as long as half of them last."
    return Plot("courses", lambda: _draw_courses(groups), caption)


def _draw_overview(trials: Sequence[Figures]) -> "Figure":
    groups = group_trials(trials)
    columns = [c for c in (TIME, PEAK_FORCE, WORK, ESTIMATE_ERROR) if c.gather(trials)]
    paired = bool(OTHER_ERROR.gather(trials))
    height = 0.7 + (0.5 if paired else 0.36) * len(groups)
    figure, (panels,) = lay_out(1, len(columns), height, sharey=True)
    jitter = np.random.default_rng(0)
    for axes, column in zip(panels, columns, strict=True):
        lanes = [(column, BLUE, 0.0)]
        if paired and column is ESTIMATE_ERROR:
            lanes = [(column, BLUE, -0.2), (OTHER_ERROR, PURPLE, 0.2)]
        half = 0.3 / len(lanes)
        for shown, colour, shift in lanes:
            for row, group in enumerate(groups.values()):
                if len(values := shown.scale * np.array(shown.gather(group))):
                    rows = row + shift + 0.7 * jitter.uniform(-half, half, len(values))
                    ink = GREY if shown.is_afterwards(group) else colour
                    axes.plot(values, rows, "o", color=ink, ms=3.5, mew=0, alpha=0.5)
                    axes.vlines(np.median(values), row + shift - half, row + shift + half, INK)
        axes.set(title=column.heading, xlim=(0, 1.05 * axes.get_xlim()[1]))
        for row in range(0, len(groups), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f9", zorder=0, lw=0)
        axes.grid(axis="x", color="#e6eaef")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    varies = [len(set(values)) > 1 for values in zip(*groups, strict=True)]
    names = [shorten(" · ".join(filter(None, compress(labels, varies)))) for labels in groups]
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    return figure


def _draw_courses(groups: Mapping[str, Sequence[Series]]) -> "Figure":
    figure, (panels,) = lay_out(1, len(COURSES), 3.0)
    lines = [(colour, line) for line in ("-", "--", ":") for colour in PALETTE]
    for axes, (quantity, title) in zip(panels, COURSES.items(), strict=True):
        for (name, group), (colour, line) in zip(groups.items(), cycle(lines)):
            mean = _average(group, quantity)
            axes.plot(np.arange(len(mean)) / RATE, mean, line, color=colour, label=shorten(name))
        axes.set(title=title, xlabel="Time (s)")
    top = max(axes.get_ylim()[1] for axes in panels[1:])
    for axes in panels[1:]:
        axes.set_ylim(-0.03 * top, top)
    add_legend(figure, panels[0])
    return figure


def _average(group: Sequence[Series], quantity: str) -> Array:
    sizes = [np.linalg.norm(series[quantity][series["t"] >= 0], axis=1) for series in group]
    length = int(np.median([len(size) for size in sizes]))
    table = np.full((len(sizes), length), np.nan)
    for row, size in zip(table, sizes, strict=True):
        row[: len(size)] = size[:length]
    return np.ma.masked_invalid(table).mean(axis=0).filled(np.nan)
