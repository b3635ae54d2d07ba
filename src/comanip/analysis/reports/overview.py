"""All trials in one plot: each figure's spread, group by group."""

import warnings
from collections.abc import Sequence
from itertools import compress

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
from comanip.analysis.reports.page import BLUE, INK, PURPLE, Plot

LONGEST_LABEL = 36


def plot_overview(trials: Sequence[Figures]) -> Plot:
    """`trials` are finished ones."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    groups = group_trials(trials)
    columns = [c for c in (TIME, PEAK_FORCE, WORK, ESTIMATE_ERROR) if c.gather(trials)]
    paired = bool(OTHER_ERROR.gather(trials))
    figure = Figure(figsize=(10.3, 0.7 + (0.5 if paired else 0.36) * len(groups)))
    figure.set_layout_engine("tight", w_pad=2.5)
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    jitter = np.random.default_rng(0)
    for axes, column in zip(panels, columns, strict=True):
        lanes = [(column, BLUE, 0.0)]
        if paired and column is ESTIMATE_ERROR:
            lanes = [(column, BLUE, -0.2), (OTHER_ERROR, PURPLE, 0.2)]
        half = 0.3 / len(lanes)
        for shown, colour, shift in lanes:
            values = [shown.scale * np.array(shown.gather(group)) for group in groups.values()]
            rows = np.repeat(np.arange(len(values)), [len(v) for v in values]) + shift
            rows += 0.7 * jitter.uniform(-half, half, len(rows))
            axes.plot(np.concatenate(values), rows, "o", color=colour, ms=3.5, mew=0, alpha=0.5)
            middles = np.array([(np.median(v), i + shift) for i, v in enumerate(values) if len(v)])
            axes.vlines(middles[:, 0], middles[:, 1] - half, middles[:, 1] + half, INK, zorder=3)
        axes.set_title(column.heading, loc="left", fontsize=9.5, fontweight="bold", color=INK)
        axes.set_xlim(0, 1.05 * axes.get_xlim()[1])
        for row in range(0, len(groups), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f4f6f9", zorder=0, lw=0)
        axes.grid(axis="x", color="#e6eaef")
        axes.tick_params(length=0, labelsize=8.5, labelcolor=INK)
        axes.spines[:].set_visible(False)
    varies = [len(set(values)) > 1 for values in zip(*groups, strict=True)]
    names = [_shorten(" · ".join(filter(None, compress(labels, varies)))) for labels in groups]
    # A label is the user's text: dollar signs in it are not mathematics.
    panels[0].set_yticks(range(len(names)), names, parse_math=False)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    other = " Purple is with the other settings." if paired else ""
    # The browser draws the labels, so it does not matter which letters matplotlib's font lacks.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        return Plot.of(figure, f"A dot for each trial, and a bar for the median.{other}")


def _shorten(label: str) -> str:
    label = " ".join("".join(c if c.isprintable() else " " for c in label).split())
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
