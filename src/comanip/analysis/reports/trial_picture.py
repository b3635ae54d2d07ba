"""One trial as a picture: its path, and its speed, force and stiffness over time."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from comanip.analysis.figures import find_switch, find_target
from comanip.analysis.reports.charts import Chart, Style
from comanip.analysis.reports.page import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    load_template,
)
from comanip.analysis.trials import Trial
from comanip.arrays import Array, Mask
from comanip.messages import Phase

WIDTH, HEIGHT = 992, 522
MARGIN = 0.25  # s shown before the trial
REGION_RADIUS = 2.146  # standard deviations that hold 90 % of a two-dimensional Gaussian

HAND = Style("hand", INK)
PLAN = Style("first plan", BLUE, "dashed")
ONSET = Style("onset", GREY, "dot")
ESTIMATE = Style("goal estimate", RED, "cross")
REGION = Style("90 % region", RED, "area")
LATER = Style("later estimates", RED, "thin")
OTHER = Style("with other settings", PURPLE, "plus")
OTHER_PLAN = Style("its plan", PURPLE, "dashed")
TRANSITION = Style("transition", GREEN, "diamond")
TARGET = Style("target", INK, "ring")
AXES = (Style("x", SKY, "dashed"), Style("y", ORANGE, "dotted"), Style("z", "#5b4b9e"))
LEGEND = (HAND, ONSET, ESTIMATE, REGION, LATER, PLAN, TRANSITION, TARGET, OTHER, OTHER_PLAN)
PHASE_COLOURS = {
    Phase.OBSERVING: "#fbe8c3",
    Phase.ASSISTING: "#c5e0f2",
    Phase.LEADING: "#c5e0f2",
    Phase.RELEASED: "#cdebe0",
}


def draw_trial(trial: Trial, other: Trial | None = None) -> Markup:
    """Return a complete SVG image. `other` is the same motion under other settings."""
    shown = (trial.t >= trial.stamp - MARGIN) & (trial.t <= trial.end + MARGIN)
    shown[-1] |= not shown.any()
    travel = trial.position[-1, :2] - trial.opening.position[:2]
    heading = travel / np.linalg.norm(travel) if travel.any() else np.array([1.0, 0.0])
    above = Chart("Path from above: y (cm)", (40, 26, 340, 236), "x from the start (cm)")
    side = Chart("From the side: z (cm)", (40, 326, 340, 116), "along the reach (cm)")
    _draw_view(above, 100 * np.eye(2, 3), trial, other, shown)
    _draw_view(side, 100 * np.array([[*heading, 0], [0, 0, 1]]), trial, other, shown)
    series = _draw_series(trial, other, shown)
    return Markup(
        load_template("charts.svg").render(
            width=WIDTH,
            height=HEIGHT,
            label="The hand's path, and its speed, force and stiffness over time",
            charts=[above, side, *series],
            flagged=series[0],
            legend=_lay_out_legend([above, *series]),
        )
    )


def _draw_view(chart: Chart, axes: Array, trial: Trial, other: Trial | None, shown: Mask) -> None:
    def project(points: Array) -> Array:
        return (points - trial.opening.position) @ axes.T

    chart.lines.append((HAND, project(trial.position[shown])))
    if trial.onset:
        chart.marks.append((ONSET, project(trial.onset.position)))
    _draw_outcome(chart, project, trial, ESTIMATE, PLAN)
    if trial.goals:
        first = trial.goals[0]
        variances, directions = np.linalg.eigh(axes @ first.covariance @ axes.T)
        turn = np.linspace(0, 2 * np.pi, 49)
        circle = REGION_RADIUS * np.column_stack((np.cos(turn), np.sin(turn)))
        outline = circle * np.sqrt(np.abs(variances)) @ directions.T
        chart.lines.insert(0, (REGION, project(first.position) + outline))
    if len(trial.goals) > 1:
        chart.lines.append((LATER, project(np.array([goal.position for goal in trial.goals]))))
    if other:
        _draw_outcome(chart, project, other, OTHER, OTHER_PLAN)
    if trial.transitions:
        chart.marks.append((TRANSITION, project(trial.transitions[-1].position)))
    target, _ = find_target(trial, trial.position[-1])
    if target is not None:
        chart.marks.append((TARGET, project(target)))
    chart.fit_view(least=4.0)


def _draw_outcome(
    chart: Chart, project: Callable[[Array], Array], trial: Trial, estimate: Style, plan: Style
) -> None:
    if trial.paths:
        chart.lines.append((plan, project(trial.paths[0].position)))
    if trial.goals:
        chart.marks.append((estimate, project(trial.goals[0].position)))


def _draw_series(trial: Trial, other: Trial | None, shown: Mask) -> list[Chart]:
    def over_time(stamps: Array | list[float], values: Array) -> Array:
        points = np.column_stack((np.subtract(stamps, trial.stamp), values))
        return points[(points[:, 0] >= -MARGIN) & (points[:, 0] <= end)]

    end = max(float(trial.t[shown][-1]) - trial.stamp, MARGIN)
    speed = Chart("Speed (m/s)", (440, 26, 544, 126))
    force = Chart("Person's force (N)", (440, 180, 544, 112), empty="No wrench was recorded")
    stiffness = Chart("Stiffness (N/m)", (440, 320, 544, 74), empty="No commands were recorded")
    phases = Chart("Phase", (440, 422, 544, 20), "time (s)", empty="No phases were recorded")
    changes = [stamp - trial.stamp for stamp, _ in trial.phases]
    for (_, phase), span in zip(trial.phases, pairwise([*changes, end]), strict=True):
        phases.bands.append((Style(phase.value, PHASE_COLOURS[phase]), *span))
    phases.fit_series(-MARGIN, end, 1.0)
    speed.lines.append((HAND, over_time(trial.t, np.linalg.norm(trial.velocity, axis=1))))
    for style, outcome in ((PLAN, trial), (OTHER_PLAN, other)):
        if outcome and outcome.paths:
            path = outcome.paths[0]
            planned = np.linalg.norm(path.velocity, axis=1)
            speed.lines.append((style, over_time(path.stamp + path.t, planned)))
    for chart, stamps, values in (
        (force, [f.stamp for f in trial.forces], [f.force for f in trial.forces]),
        (stiffness, [c.stamp for c in trial.commands], [c.stiffness for c in trial.commands]),
    ):
        columns = np.transpose(values)[:3]
        lines = [(s, over_time(stamps, c)) for s, c in zip(AXES, columns, strict=False)]
        chart.lines += reversed(lines)  # Broken lines go on top, so that equal axes all show.
    events = (
        (ONSET, trial.onset.stamp if trial.onset else None),
        (ESTIMATE, trial.goals[0].stamp if trial.goals else None),
        (OTHER, other.goals[0].stamp if other and other.goals else None),
        (TRANSITION, find_switch(trial) or _find_crossing(trial)),
    )
    for chart, least in ((speed, 0.1), (force, 2.0), (stiffness, 100.0)):
        chart.lines = [(style, points) for style, points in chart.lines if len(points)]
        chart.rules = [(style, at - trial.stamp) for style, at in events if at is not None]
        chart.fit_series(-MARGIN, end, least, room=0.15 * (chart is speed))
    return [speed, force, stiffness, phases]


def _find_crossing(trial: Trial) -> float | None:
    """When the hand passed the predicted transition point, if it did."""
    if not trial.transitions:
        return None
    point = trial.transitions[-1].position
    past = (trial.position - point) @ (point - trial.opening.position) >= 0
    stamps = trial.t[past & (trial.t > trial.stamp)]
    return float(stamps[0]) if len(stamps) else None


def _lay_out_legend(charts: list[Chart]) -> list[tuple[Style, int, int]]:
    used = {style for chart in charts for style, _ in chart.marks + chart.lines}
    entries = [(style, 858 + 46 * i, 169) for i, style in enumerate(AXES) if style in used]
    x, y = 40, HEIGHT - 26
    for style in filter(used.__contains__, LEGEND):
        width = 36 + round(6.2 * len(style.name))
        if x + width > WIDTH:
            x, y = 40, y + 18
        entries.append((style, x, y))
        x += width
    return entries
