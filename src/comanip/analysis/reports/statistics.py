"""The statistics across participants, as a report's section and as tables to take away."""

import functools
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import stats

from comanip.analysis.reports.groups import BY_PARTICIPANT, Column
from comanip.analysis.reports.page import Block, Fold, Folds, Heading, Notice, Table, format_number
from comanip.analysis.reports.plots import BLUE, GREY, PAGE_WIDTH, Plot, get_width, lay_out, shorten
from comanip.analysis.statistics.comparisons import ALPHA, POWER, Comparison
from comanip.analysis.statistics.summary import MOST_CONDITIONS, Statistics
from comanip.tables.writing import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = {column.key: column for column in BY_PARTICIPANT}
PAIRS = (
    "Paired t-tests on participants' means, with 95 % intervals and Cohen's dz. Holm's correction "
    "is over the pairs of one figure."
)
NEEDED = (
    f"Participants for a power of {POWER:.0%} at α = {ALPHA} divided by the number of pairs, for "
    "the effect that was seen and for half of it. A dash is over 1,000, or no effect to go by."
)
ANOVA = (
    "Repeated-measures ANOVA over the participants who have every condition. p has the "
    "Greenhouse–Geisser correction ε."
)


def show_statistics(statistics: Statistics, with_power: bool = False) -> list[Block]:
    blocks: list[Block] = [Heading("Across participants"), *map(Notice, statistics.list_notes())]
    if not statistics.figures or len(statistics.conditions) > MOST_CONDITIONS:
        return blocks
    columns = [COLUMNS[figure] for figure in statistics.figures]
    caption = "A line for each participant's means, and their mean with its 95 % interval."
    blocks += [
        tabulate_means(statistics),
        Plot("conditions", functools.partial(_draw_means, statistics, columns), caption),
        *(
            Plot(column.key, functools.partial(_draw_means, statistics, [column]), on_page=False)
            for column in columns
        ),
    ]
    if statistics.anovas:
        blocks.append(_tabulate_anovas(statistics))
    if statistics.comparisons:
        blocks.append(tabulate_comparisons(statistics.comparisons, with_power))
    return [*blocks, Folds((), [Fold(["Each participant"], [_tabulate_participants(statistics)])])]


def write_statistics(folder: Path, statistics: Statistics) -> dict[str, Path]:
    tables = {
        "participants": statistics.list_means(),
        "comparisons": [asdict(comparison) for comparison in statistics.comparisons],
    }
    files = {name: folder / f"{name}.csv" for name, rows in tables.items() if rows}
    for name, path in files.items():
        write_csv(path, tables[name])
    return {f"{name}_table": path for name, path in files.items()}


def tabulate_means(statistics: Statistics) -> Table:
    columns = [COLUMNS[figure] for figure in statistics.figures]
    means = [statistics.get_means(column.key).mean().dropna() for column in columns]
    rows = [
        [
            name,
            *(column.format(mean.get(name)) for column, mean in zip(columns, means, strict=True)),
        ]
        for name in statistics.conditions
    ]
    caption = f"Means of {len(statistics.participants)} participants' means."
    return Table(["Condition", *(column.heading for column in columns)], rows, caption)


def tabulate_comparisons(comparisons: Sequence[Comparison], with_power: bool = False) -> Table:
    rows = []
    for pair in comparisons:
        column = COLUMNS[pair.figure]
        bounds = f"{column.format(pair.low)} to {column.format(pair.high)}"
        needed = (pair.participants_needed, pair.participants_needed_for_half)
        rows.append(
            [
                *(column.heading, f"{pair.b} − {pair.a}", str(pair.n)),
                *(column.format(pair.difference), "–" if pair.low is None else bounds),
                *(format_number(pair.effect_size), _format_p(pair.p), _format_p(pair.p_holm)),
                *(format_number(count, 0) for count in needed if with_power),
            ]
        )
    headings = ["Figure", "Pair", "n", "Difference", "Interval", "dz", "p", "p (Holm)"]
    if with_power:
        return Table([*headings, "Needs", "Needs (for half)"], rows, f"{PAIRS} {NEEDED}", labels=2)
    return Table(headings, rows, PAIRS, labels=2)


def _tabulate_anovas(statistics: Statistics) -> Table:
    rows = [
        [
            *(COLUMNS[test.figure].heading, str(test.n), f"{test.df:g}, {test.df_error:g}"),
            *map(format_number, (test.f, test.epsilon, test.partial_eta_squared)),
            _format_p(test.p),
        ]
        for test in statistics.anovas
    ]
    return Table(["Figure", "n", "Degrees of freedom", "F", "ε", "Partial η²", "p"], rows, ANOVA)


def _tabulate_participants(statistics: Statistics) -> Table:
    columns = [COLUMNS[figure] for figure in statistics.figures]
    rows = [
        [mean["participant"], mean["condition"], str(mean["trials"])]
        + [column.format(column.read(mean)) for column in columns]
        for mean in statistics.list_means()
    ]
    headings = ["Participant", "Condition", "Trials", *(column.heading for column in columns)]
    return Table(headings, rows, labels=2)


def _format_p(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else format_number(p, 3)


def _draw_means(statistics: Statistics, columns: Sequence[Column]) -> "Figure":
    names = [shorten(name) for name in statistics.conditions]
    is_crowded = sum(map(len, names)) > (18 if len(columns) > 1 else 40)
    is_small = len(columns) > 1 and get_width() < PAGE_WIDTH
    height = (1.5 if is_small else 2.3) + 0.04 * is_crowded * max(map(len, names))
    figure, panels = lay_out(1, len(columns), height)
    for axes, column in zip(panels.flat, columns, strict=True):
        means = column.scale * statistics.get_means(column.key)
        axes.plot(means.to_numpy().T, "o-", color=GREY, lw=0.6, ms=2, alpha=0.5)
        spread = stats.t.isf(ALPHA / 2, means.count() - 1) * means.sem()
        places = np.arange(len(names))
        axes.errorbar(places, means.mean(), spread, fmt="o", color=BLUE, capsize=3, zorder=3)
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        axes.set_xticks(places, names, **slant)
        axes.set(title=column.heading, xlim=(-0.4, len(names) - 0.6))
        if column.key == "hit":
            axes.set_ylim(-3, 103)
    return figure
