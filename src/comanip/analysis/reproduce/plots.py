"""The report's pictures."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from comanip.analysis.reports.plots import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    add_legend,
    count_across,
    lay_out,
    start_figure,
)
from comanip.analysis.reproduce import estimation, planar
from comanip.analysis.reproduce.likeness import FittsLaw, compute_difficulty
from comanip.analysis.reproduce.studies import GRID, Results
from comanip.arrays import Array
from comanip.inference.motor.timing import Condition, Timing
from comanip.inference.transition import TransitionModel

MODELS = {"paper": ("The paper's model", ORANGE), "ours": ("Our model", BLUE)}
METHODS = {"paper": ("The paper's estimator", ORANGE), "posterior": ("Our posterior", BLUE)}
_COLUMNS = 4


def draw_fitts_law(results: Results) -> Figure:
    """Movement time over difficulty on the planar arm, for each model."""
    figure, panels = lay_out(1, 2, 3.3, sharey=True)
    difficulty = compute_difficulty(GRID).reshape(len(planar.DISTANCES), -1)
    for axes, (name, (title, colour)) in zip(panels[0], MODELS.items(), strict=True):
        study = results.grid[name]
        times = study.landmarks[:, 0].reshape(difficulty.shape)
        for distance, x, y, marker in zip(planar.DISTANCES, difficulty, times, "os^", strict=True):
            axes.plot(x, y, marker, color=colour, ms=5, label=f"{100 * distance:.1f} cm")
        _draw_line(axes, study.fitts, difficulty, colour)
        fit = f"\nR² = {study.fitts.r_squared:.3f}" if study.fitts else ""
        axes.set(title=title + fit, xlabel="Index of difficulty, bits")
        axes.legend(loc="upper left")
    panels[0, 0].set(ylabel="Movement time, s", ylim=(0, None))
    return figure


def draw_speed_profiles(results: Results) -> Figure:
    """A row for each model, a column for each distance, and a line for each width."""
    figure, panels = lay_out(2, len(planar.DISTANCES), 5.0, sharex=True, sharey=True)
    shades = colormaps["viridis"](np.linspace(0, 0.85, len(planar.WIDTHS)))
    for row, (name, (title, _)) in zip(panels, MODELS.items(), strict=True):
        for index, timing in enumerate(results.grid[name].timings):
            column, shade = divmod(index, len(planar.WIDTHS))
            row[column].set_title(f"{title}\n{100 * GRID[index].distance:.1f} cm")
            _draw_speed(row[column], timing, shades[shade], f"{1e3 * GRID[index].width:.0f} mm")
        row[0].set_ylabel("Speed, m/s")
    latest = np.nanmax([study.landmarks[:, 0] for study in results.grid.values()])
    for axes in panels[-1]:
        axes.set(xlabel="Time from onset, s", xlim=(0, 1.3 * latest), ylim=(0, None))
    panels[0, 0].legend(title="Width")
    return figure


def draw_estimation(results: Results, shown: float = 0.2) -> Figure:
    """For each simulated person: the estimates at `shown` s from above, and the miss over time."""
    figure, panels = lay_out(2, 2, 7.2, sharey="row", height_ratios=(3, 2))
    for (above, below), (name, (title, _)) in zip(panels.T, MODELS.items(), strict=True):
        study = results.estimation[name]
        first = slice(None, None, estimation.GUESSES)
        goals, guesses = 100 * study.goals[first, :2], 100 * study.guesses[first, :2]
        above.plot(*guesses.T, "o", color=GREY, mfc="none", ms=8, label="Guess")
        below.axhline(100 * estimation.GUESS_ERROR, color=GREY, ls="--", lw=1, label="Guess")
        for method, (label, colour) in METHODS.items():
            points = 100 * study.estimates[method][first, estimation.TIMES.index(shown), :2]
            above.plot(*np.stack([goals.T, points.T], axis=1), color=colour, lw=0.7, alpha=0.6)
            above.plot(*points.T, "o", color=colour, ms=4.5, mew=0, label=label)
            errors = 100 * study.compute_errors(method)
            below.plot(estimation.TIMES, errors, "o-", color=colour, ms=4, label=label)
        above.plot(*goals.T, "+", color=INK, ms=9, label="True goal")
        above.plot(0, 0, "s", color=INK, ms=5, label="Start")
        above.set(title=f"{title},\nwatched for {shown} s", xlabel="Ahead, cm")
        above.set(aspect="equal", xlim=(-8, 52))
        below.set(xlabel="Time watched from onset, s", xticks=estimation.TIMES)
    panels[0, 0].set_ylabel("To the left, cm")
    panels[1, 0].set(ylabel="Median miss, cm", ylim=(0, None))
    add_legend(figure, panels[0, 0])
    return figure


def draw_transition(model: TransitionModel) -> Figure:
    """The surface, its standard deviation, and a cut through it at each of the four widths."""
    figure = start_figure(6.0)
    top, bottom = figure.subfigures(2, height_ratios=(4, 3), squeeze=False).flat
    shares, widths = np.linspace(0.03, 0.9, 30), np.geomspace(0.003, 0.064, 20)
    known = np.array([(p.distance_over_arm, p.width, p.fraction, p.std) for p in model.points])

    def predict(width: float) -> Array:
        return np.array([model.predict(share * model.arm_length, width) for share in shares]).T

    surfaces = np.stack([predict(width) for width in widths], axis=1)
    titles = ("Transition, as a share of the distance", "Its standard deviation")
    across = count_across(2, least=3.0)
    for axes, surface, title, colours in zip(
        top.subplots(2 // across, across, sharey=True),
        surfaces,
        titles,
        ("viridis", "Oranges"),
        strict=True,
    ):
        top.colorbar(axes.contourf(shares, 1e3 * widths, surface, 10, cmap=colours))
        axes.plot(known[:, 0], 1e3 * known[:, 1], "o", color="white", mec=INK, ms=4)
        axes.set(title=title, xlabel="Distance / arm length", ylabel="Width, mm", yscale="log")
        axes.set_yticks([5, 10, 20, 40], ["5", "10", "20", "40"])
        axes.minorticks_off()
    across = count_across(len(planar.WIDTHS))
    cuts = bottom.subplots(-(-len(planar.WIDTHS) // across), across, sharey=True).flatten()
    for axes, width in zip(cuts, planar.WIDTHS, strict=True):
        mean, std = predict(width)
        axes.fill_between(shares, mean - 1.96 * std, mean + 1.96 * std, color=BLUE, alpha=0.15)
        axes.plot(shares, mean, color=BLUE)
        near = known[np.abs(np.log2(known[:, 1] / width)) < 0.5]
        axes.errorbar(near[:, 0], near[:, 2], 1.96 * near[:, 3], fmt="o", color=INK, ms=3.5, lw=1)
        axes.set(title=f"{1e3 * width:.0f} mm wide", xlabel="Distance / arm length")
    cuts[0].set_ylabel("Share of the distance")
    return figure


def draw_overlay(results: Results) -> Figure:
    """In each condition, people's speed under the paper's model's and ours."""
    conditions = results.people.conditions
    rows, columns = -(-len(conditions) // _COLUMNS), min(len(conditions), _COLUMNS)
    figure, panels = lay_out(rows, columns, 1.0 + 2.0 * rows, sharey="row")
    for index, (axes, condition) in enumerate(zip(panels.flat, conditions, strict=False)):
        _draw_people(axes, condition)
        for name, (label, colour) in zip(("paper", "planar"), MODELS.values(), strict=True):
            _draw_speed(axes, results.likeness[name].timings[index], colour, label)
        timings = [results.likeness[name].timings[index] for name in ("paper", "planar")]
        longest = max([condition.landmarks[0], *(each.movement_time for each in timings if each)])
        axes.set_title(f"{100 * condition.distance:.1f} cm, {1e3 * condition.width:.0f} mm wide")
        axes.set_xlim(0, 1.3 * longest)
    for axes in panels.flat[len(conditions) :]:
        axes.remove()
    for axes in panels[:, 0]:
        axes.set_ylabel("Speed, m/s")
    for axes in panels.flat:
        axes.set_ylim(0, None)
    figure.supxlabel("Time from onset, s")
    add_legend(figure, panels[0, 0])
    return figure


def draw_landmarks(results: Results) -> Figure:
    """Movement time, and the time and height of the speed peak, over difficulty."""
    figure, panels = lay_out(1, 3, 3.4)
    conditions = results.people.conditions
    difficulty = compute_difficulty(conditions)
    series = (
        ("People", INK, "o", np.array([condition.landmarks for condition in conditions])),
        (*MODELS["paper"], "^", results.likeness["paper"].landmarks),
        ("Ours, point mass", BLUE, "x", results.likeness["point"].landmarks),
        (f"Ours, {results.robot_name}", GREEN, "+", results.likeness["robot"].landmarks),
    )
    titles = ("Movement time, s", "Time of the speed peak, s", "Peak speed, m/s")
    for index, (axes, title) in enumerate(zip(panels[0], titles, strict=True)):
        for label, colour, marker, values in series:
            axes.plot(difficulty, values[:, index], marker, color=colour, ms=5, label=label)
        axes.set(title=title, xlabel="Index of difficulty, bits")
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    _draw_line(panels[0, 0], results.people_fitts, difficulty, INK)
    add_legend(figure, panels[0, 0])
    return figure


def _draw_line(axes: Axes, law: FittsLaw | None, difficulty: Array, colour: str) -> None:
    if law:
        ends = np.array([difficulty.min(), difficulty.max()])
        axes.plot(ends, law.intercept + law.slope * ends, color=colour, lw=1)


def _draw_speed(axes: Axes, timing: Timing | None, colour: str, label: str) -> None:
    """The speed, with a dot where the hand enters the target."""
    if timing:
        axes.plot(timing.t, timing.speed, color=colour, lw=1.4, label=label)
        entering = np.interp(timing.movement_time, timing.t, timing.speed)
        axes.plot(timing.movement_time, entering, "o", color=colour, ms=4)


def _draw_people(axes: Axes, condition: Condition) -> None:
    movement_time, peak_time, peak_speed = condition.landmarks
    if condition.members:
        t, (low, middle, high) = _find_quartiles(condition.members)
        axes.fill_between(t, low, high, color=GREY, alpha=0.3, lw=0)
        axes.plot(t, middle, color=INK, lw=1.4, label="People")
    axes.plot(peak_time, peak_speed, "D", color=INK, ms=4, label="Their peak", zorder=3)
    axes.axvline(movement_time, color=INK, ls=":", lw=1, label="They enter the target")


def _find_quartiles(members: Sequence[Timing]) -> tuple[Array, Array]:
    """The speed's quartiles, for as long as half of the recordings last."""
    t = sorted((member.t for member in members), key=len)[len(members) // 2]
    speeds = [np.interp(t, member.t, member.speed, right=np.nan) for member in members]
    return t, np.nanpercentile(speeds, (25, 50, 75), axis=0)
