"""The section of a report on carries: grasp, mass, turn, contact and release."""

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from comanip.analysis.carries import Carry
from comanip.analysis.figures import Figures
from comanip.analysis.reports.page import Block, Fold, Folds, Heading, Table, format_number
from comanip.analysis.reports.plots import BLUE, GREY, ORANGE, Plot, add_legend, lay_out

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = 4
DEGREES = 180 / math.pi
# Each column's heading, key, decimals, and factor from the key's unit.
COLUMNS = (
    ("Weighed (kg)", "weighed_mass", 2, 1.0),
    ("True mass (kg)", "true_mass", 2, 1.0),
    ("Weighing (s)", "weighing_time", 1, 1.0),
    ("Turn (°)", "turn", 1, DEGREES),
    ("Turn error (°)", "turn_error", 1, DEGREES),
    ("Contact (N)", "contact_force", 1, 1.0),
    ("Jump (mm)", "jump", 1, 1e3),
    ("Held (s)", "carry_time", 1, 1.0),
)
DEFINITIONS = (
    "Turn is about the vertical, from grasp to release. Contact is the force with which the robot "
    "pressed the load down where it was released. Only a simulation knows the true mass, the error "
    "against the fixture, and the jump: the hand's largest unbidden move at grasp or release."
)


def tabulate_carries(carries: Sequence[Figures]) -> Table:
    columns = [c for c in COLUMNS if any(figures[c[1]] is not None for figures in carries)]
    rows = [
        [str(number), _describe_end(figures)]
        + [format_number(figures[key], digits, factor) for _, key, digits, factor in columns]
        for number, figures in enumerate(carries, start=1)
    ]
    return Table(["Carry", "End", *(column[0] for column in columns)], rows, DEFINITIONS, labels=2)


def show_carries(carries: Sequence[Carry]) -> list[Block]:
    if not carries:
        return []
    folds = [
        Fold([f"Carry {n}"], [Plot(f"carry-{n}", functools.partial(_draw, carry))], open=n == 1)
        for n, carry in enumerate(carries[:PICTURES], start=1)
    ]
    return [
        Heading("Carries"),
        tabulate_carries([carry.figures for carry in carries]),
        Folds((), folds),
    ]


def _describe_end(figures: Figures) -> str:
    if figures["grip_problem"] or not figures["released"]:
        return figures["grip_problem"] or "still held"
    return {None: "released", True: "seated", False: "not seated"}[figures["seated"]]


def _draw(carry: Carry) -> "Figure":
    series = carry.series
    t, force = series["t"], series["force"]
    figure, ((height, turn, mass, push),) = lay_out(1, 4, 2.6, sharex=True)
    height.plot(t, 100 * series["position"][:, 2], color=BLUE)
    turn.plot(t, DEGREES * series["turn"], color=BLUE)
    mass.plot(t, series["mass"], color=BLUE)
    if carry.truth:
        mass.axhline(carry.truth.mass, color=ORANGE, linestyle="--", linewidth=1, label="True mass")
    push.plot(t, np.hypot(force[:, 0], force[:, 1]), color=GREY, linewidth=0.8, label="Sideways")
    push.plot(t, force[:, 2], color=BLUE, linewidth=0.8, label="Upwards")
    titles = ("Height (cm)", "Turn (°)", "Mass carried (kg)", "Person and contact (N)")
    for axes, title in zip((height, turn, mass, push), titles, strict=True):
        axes.set(title=title, xlabel="Time from the grasp (s)")
        end = min(carry.released - carry.grasped, t[-1])
        axes.axvspan(0, end, color=GREY, alpha=0.12, linewidth=0, label="From grasp to release")
    add_legend(figure, mass, push)
    return figure
