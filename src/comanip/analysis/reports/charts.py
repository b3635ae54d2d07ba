"""Small SVG line charts.

A report holds six for every trial. Matplotlib, which draws our other plots, would take
minutes and tens of megabytes for a day's trials.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array

Shape = Literal["dot", "ring", "cross", "plus", "diamond"]
Stroke = Literal["solid", "dashed", "dotted", "thin", "area"]

INVISIBLE = 0.5  # pixels


@dataclass(frozen=True)
class Style:
    """How something is drawn, and its name in the legend."""

    name: str
    colour: str
    kind: Shape | Stroke = "solid"


@dataclass
class Chart:
    """`box` is the plotting area in pixels: left, top, width and height."""

    title: str
    box: tuple[int, int, int, int]
    x_label: str = ""
    empty: str = ""  # shown in place of lines if there are none
    lines: list[tuple[Style, Array]] = field(default_factory=list)
    marks: list[tuple[Style, Array]] = field(default_factory=list)
    rules: list[tuple[Style, float]] = field(default_factory=list)
    bands: list[tuple[Style, float, float]] = field(default_factory=list)  # named spans of time
    low: Array = field(default_factory=lambda: np.zeros(2))
    high: Array = field(default_factory=lambda: np.ones(2))

    def fit_series(self, start: float, end: float, least: float, room: float = 0.0) -> None:
        """Show the times from `start` to `end`, and the values from zero to at least `least`.

        `room` is kept free above the lines, as a share of their range.
        """
        values = np.concatenate([[0.0, least], *(points[:, 1] for _, points in self.lines)])
        margin = 0.08 * np.ptp(values)
        self.low = np.array([start, values.min() - margin])
        self.high = np.array([end, values.max() + margin + room * np.ptp(values)])

    def fit_view(self, least: float) -> None:
        """Show every line and mark but the areas, at one scale on both axes."""
        shown = [points for style, points in self.lines + self.marks if style.kind != "area"]
        points = np.vstack(shown)
        size = np.array(self.box[2:])
        per_pixel = 1.2 * (np.maximum(np.ptp(points, axis=0), least) / size).max()
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        self.low, self.high = centre - per_pixel * size / 2, centre + per_pixel * size / 2

    def place(self, points: ArrayLike) -> Array:
        """Return pixels, from the top left of the box."""
        share = (np.asarray(points) - self.low) / (self.high - self.low)
        return np.round((share - (0, 1)) * (self.box[2], -self.box[3]), 1)

    def span(self, start: float, end: float) -> tuple[float, float]:
        """Return the left pixel and the width of a span of time."""
        left, right = self.place([[start, 0], [end, 0]])[:, 0].tolist()
        return left, round(right - left, 1)

    def trace(self, points: Array) -> str:
        """Return a polyline's points, without those that make no visible difference."""
        from matplotlib.path import Path

        line = Path(self.place(points))
        line.simplify_threshold = INVISIBLE
        kept = np.asarray(line.cleaned(simplify=True).vertices)[:-1]  # The last one means "stop".
        return " ".join([f"{x:g},{y:g}" for x, y in kept.tolist()])

    def ticks(self, axis: int) -> list[tuple[float, str]]:
        """Return round values along an axis, each as its pixel and its label."""
        low, high = float(self.low[axis]), float(self.high[axis])
        size = self.box[2 + axis]
        rough = (high - low) * (45, 22)[axis] / size
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        values = [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
        pixels = [size * (value - low) / (high - low) for value in values]
        return [
            (round(size - pixel if axis else pixel, 1), f"{value:g}".replace("-", "−"))
            for pixel, value in zip(pixels, values, strict=True)
        ]
