"""One trial as a picture: its path, and its speed, forces and stiffness over time."""

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from comanip.analysis.outcome import Events, Outcome
from comanip.analysis.reports.plots import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    add_legend,
    count_across,
    start_figure,
)
from comanip.analysis.series import PHASES, RATE
from comanip.arrays import Array
from comanip.messages import Phase

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

REGION_RADIUS = 2.146  # standard deviations that hold 90 % of a two-dimensional Gaussian
LEAST_VIEW = 4.0  # cm
PHASE_COLOURS = {Phase.OBSERVING: "#fbe8c3", Phase.RELEASED: "#cdebe0"}
PULLING = "#c5e0f2"
AXES = (("z", "#5b4b9e", "-"), ("y", ORANGE, ":"), ("x", SKY, "--"))  # Broken lines go on top.

Projection = Callable[[Array], Array]


def draw_trial(outcome: Outcome) -> "Figure":
    """Estimates that the robot did not have in the trial are labelled as made afterwards."""
    is_wide = count_across(2, least=3.0) == 2
    figure = start_figure(
        5.2 if is_wide else 6.4, finds_margins=False
    )  # That would double its time.
    margins = (
        (0.05, 0.09, 0.99, 0.86, 0.16, 0.75) if is_wide else (0.12, 0.06, 0.98, 0.87, 0.3, 0.72)
    )
    figure.subplots_adjust(*margins)
    rows = ("AS", "AF", "BK") if is_wide else ("AB", "SS", "FF", "KK")
    panels = figure.subplot_mosaic(";".join(rows), width_ratios=(2, 3) if is_wide else (1, 1))
    position = outcome.series["position"]
    travel = position[-1, :2] - position[0, :2]
    heading = travel / np.linalg.norm(travel) if travel.any() else np.array([1.0, 0.0])
    _draw_view(panels["A"], np.eye(2, 3), outcome)
    _draw_view(panels["B"], np.array([[*heading, 0], [0, 0, 1]]), outcome)
    panels["A"].set(title="From above: y (cm)", xlabel="x from the start (cm)")
    panels["B"].set(title="From the side: z (cm)", xlabel="Along the reach (cm)")
    _draw_series(panels["S"], panels["F"], panels["K"], outcome)
    add_legend(figure, panels["A"])
    return figure


def _draw_view(axes: "Axes", onto: Array, outcome: Outcome) -> None:
    figures, series, events = outcome.figures, outcome.series, outcome.events

    def project(points: Any) -> Array:
        return 100 * onto @ np.subtract(points, figures["start"]).T

    axes.plot(*project(series["position"]), color=INK, label="hand")
    if events.onset:
        axes.plot(*project(events.onset.position), "o", color=GREY, label="onset")
    late = ", made afterwards" if figures["estimate_source"] == "afterwards" else ""
    _draw_forecast(axes, project, events, ("x", RED, f"goal estimate{late}"), (BLUE, "first plan"))
    if figures["estimates"] > 1:
        axes.plot(*project(series["estimate"]), color=RED, lw=0.7, label="later estimates")
    if outcome.other:
        estimate = ("+", PURPLE, "with other settings")
        _draw_forecast(axes, project, outcome.other, estimate, (PURPLE, "its plan"))
    if events.transition is not None:
        axes.plot(*project(events.transition), "D", color=GREEN, label="transition")
    if figures["target"]:
        axes.plot(*project(figures["target"]), "o", color=INK, mfc="none", ms=9, label="target")
    if goal := events.estimate:
        from matplotlib.patches import Ellipse

        variances, directions = np.linalg.eigh(onto @ goal.covariance @ onto.T)
        sizes = 200 * REGION_RADIUS * np.sqrt(np.abs(variances))
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        region = Ellipse(tuple(project(goal.position)), *sizes, angle=angle, label="90 % region")
        region.set(color=RED, alpha=0.13, lw=0)
        axes.add_artist(region)  # Unlike a patch, it does not widen the view.
    axes.update_datalim(LEAST_VIEW / 2 * np.array([[-1, -1], [1, 1]]))
    axes.margins(0.1)
    axes.set_aspect("equal", adjustable="datalim")


def _draw_forecast(
    axes: "Axes",
    project: Projection,
    events: Events,
    estimate: tuple[str, str, str],
    plan: tuple[str, str],
) -> None:
    if events.plan:
        axes.plot(*project(events.plan.position), "--", color=plan[0], label=plan[1])
    if events.estimate:
        marker, colour, label = estimate
        axes.plot(
            *project(events.estimate.position), marker, color=colour, ms=8, mew=2, label=label
        )


def _draw_series(speed: "Axes", force: "Axes", stiffness: "Axes", outcome: Outcome) -> None:
    series, events, began = outcome.series, outcome.events, outcome.figures["stamp"]
    t = series["t"]
    speed.plot(t, np.linalg.norm(series["velocity"], axis=1), color=INK)
    for colour, planned in ((BLUE, events), (PURPLE, outcome.other)):
        if planned and (plan := planned.plan):
            speeds = np.linalg.norm(plan.velocity, axis=1)
            speed.plot(plan.stamp - began + plan.t, speeds, "--", color=colour)
    _shade_phases(speed, t, series["phase"])
    for partner, colour in (("person", ORANGE), ("robot", BLUE)):
        size = np.linalg.norm(series[f"{partner}_force"], axis=1)
        if np.isfinite(size).any():
            force.plot(t, size, color=colour, label=partner)
    if np.isfinite(series["stiffness"]).any():
        for values, (name, colour, line) in zip(series["stiffness"].T[::-1], AXES, strict=True):
            stiffness.plot(t, values, line, color=colour, label=name)
    moments = ((events.estimate and events.estimate.stamp, RED), (events.switch, GREEN))
    for axes, title, least in (
        (speed, "Speed (m/s)", 0.1),
        (force, "Force (N)", 2.0),
        (stiffness, "Stiffness (N/m)", 100.0),
    ):
        top = 1.3 * max(axes.get_ylim()[1], least)
        axes.set(title=title, xlim=(t[0], max(t[-1], t[0] + 0.1)), ylim=(-0.03 * top, top))
        if not axes.lines:
            axes.text(0.5, 0.5, "Not recorded", color=GREY, ha="center", transform=axes.transAxes)
        elif axes is not speed:
            axes.legend(loc="upper right", ncols=3, borderaxespad=0)
        for stamp, colour in moments:
            if stamp is not None:
                axes.axvline(stamp - began, color=colour, ls=":", lw=1)
    stiffness.set_xlabel("Time (s)")


def _shade_phases(axes: "Axes", t: Array, phases: Array) -> None:
    known = np.flatnonzero(np.isfinite(phases))
    for code, run in groupby(known, phases.__getitem__):
        phase, times = PHASES[int(code)], t[list(run)]
        start, end = times[0], times[-1] + 1 / RATE
        axes.axvspan(start, end, 0.88, 1, color=PHASE_COLOURS.get(phase, PULLING), lw=0)
        if end - start > 0.012 * len(phase.value) * (t[-1] - t[0]):
            place = axes.get_xaxis_transform()
            middle = (start + end) / 2
            axes.text(middle, 0.935, phase.value, ha="center", va="center", transform=place)
