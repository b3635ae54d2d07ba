"""A study's medians, and the paired differences between its strategies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import bdtr

from comanip.analysis.figures import Figures
from comanip.analysis.reports.page import Table, format_number
from comanip.arrays import Array
from comanip.errors import InputError

CONFIDENCE = 0.95
REFERENCE = "transparent"
RESAMPLES = 1000
LEAST_REACHES = 6  # for an interval


@dataclass(frozen=True)
class Measure:
    """A figure of a trial, and how it is shown."""

    key: str
    title: str
    digits: int
    scale: float = 1.0
    better: int = -1  # the sign of a change for the better

    def show(self, value: float | None, signed: bool = False) -> str:
        # Adding zero takes the sign off a value that rounds to nothing.
        shown = None if value is None else round(value * self.scale, self.digits) + 0.0
        return ("+" if signed and shown and shown > 0 else "") + format_number(shown, self.digits)

    def show_difference(self, found: "Difference") -> str:
        median, low, high = (self.show(x, True) for x in (found.median, found.low, found.high))
        return median if found.low is None else f"{median} ({low} to {high})"


WORK, IMPULSE, *_ = MEASURES = (
    Measure("work", "Work (J)", 2),
    Measure("impulse", "Impulse (N·s)", 1),
    Measure("peak_force", "Peak force (N)", 1),
    Measure("settle_time", "Time to settle (s)", 2),
    Measure("rms_force", "RMS force (N)", 1),
    Measure("overshoot", "Overshoot (mm)", 1, 1e3),
    Measure("time", "Time (s)", 3),
    Measure("final_error", "Final error (mm)", 1, 1e3),
    Measure("smoothness", "Smoothness (SPARC)", 2, better=1),
)


@dataclass(frozen=True)
class Difference:
    """A strategy less the reference, reach by reach: the median, and its confidence interval.

    `change` compares the two medians, as a share of the reference's. `better` and `worse` are
    shares of the reaches. Under six reaches there is no interval.
    """

    median: float | None
    low: float | None
    high: float | None
    change: float | None
    better: float | None
    worse: float | None


def compare(values: Array, reference: Array, better: int = -1) -> Difference:
    """The interval is the sign test's, which assumes nothing of the differences' distribution."""
    known = np.isfinite(values - reference)
    if not known.any():
        return Difference(None, None, None, None, None, None)
    differences = np.sort((values - reference)[known])
    count = len(differences)
    outside = int((bdtr(np.arange(count), count, 0.5) <= (1 - CONFIDENCE) / 2).sum())
    low, high = differences[[outside - 1, -outside]].tolist() if outside else (None, None)
    before, after = np.median(reference[known]), np.median(values[known])
    return Difference(
        float(np.median(differences)),
        low,
        high,
        float((after - before) / abs(before)) if before else None,
        float(np.mean(better * differences > 0)),
        float(np.mean(better * differences < 0)),
    )


def bound_change(values: Array, reference: Array) -> tuple[float, float] | None:
    """The confidence interval of `Difference.change`, from a seeded bootstrap over the reaches."""
    pairs = np.array([values, reference])[:, np.isfinite(values - reference)]
    count, random = pairs.shape[1], np.random.default_rng(0)
    if count < LEAST_REACHES or not pairs[1].all():
        return None
    draws = (pairs[:, random.integers(count, size=count)] for _ in range(RESAMPLES))
    after, before = np.array([np.median(drawn, axis=1) for drawn in draws]).T
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile((after - before) / abs(before), [tail, 1 - tail]).tolist()
    return low, high


class Results:
    """`reaches` holds one list of rows per reach, with the strategies in the same order.

    A reach on which any strategy met a fault is left out for all, so that the pairs stay whole.
    """

    def __init__(self, reaches: Sequence[Sequence[Figures]], reference: str | None = None) -> None:
        self.strategies = [row["strategy"] for row in reaches[0]]
        usual = REFERENCE if REFERENCE in self.strategies else self.strategies[0]
        self.reference = reference or usual
        self.others = [name for name in self.strategies if name != self.reference]
        self.faults = [row for rows in reaches for row in rows if row["status"] != "ok"]
        self.aborted = Counter(
            row["strategy"] for rows in reaches for row in rows if row["aborted"]
        )
        self.reaches = [rows for rows in reaches if all(row["status"] == "ok" for row in rows)]
        if not self.reaches:
            raise InputError(f"No reach was completed by every strategy. {self.describe_faults()}")

    def get_values(self, strategy: str, key: str) -> Array:
        """One value per reach; NaN where a trial gave none."""
        index = self.strategies.index(strategy)
        return np.array([rows[index][key] for rows in self.reaches], dtype=float)

    def find_median(self, strategy: str, measure: Measure) -> float | None:
        values = self.get_values(strategy, measure.key)
        return None if np.isnan(values).all() else float(np.nanmedian(values))

    def compare(
        self, strategy: str, measure: Measure, chosen: Sequence[bool] | None = None
    ) -> Difference:
        """The strategy against the reference, on all reaches or on the chosen ones."""
        pair = np.array([self.get_values(name, measure.key) for name in (strategy, self.reference)])
        values, reference = pair if chosen is None else pair.compress(chosen, axis=1)
        return compare(values, reference, measure.better)

    def bound_change(self, strategy: str, measure: Measure) -> tuple[float, float] | None:
        names = (strategy, self.reference)
        return bound_change(*(self.get_values(name, measure.key) for name in names))

    def describe_faults(self) -> str:
        if not self.faults:
            return ""
        first = self.faults[0]
        return (
            f"A fault ended {len(self.faults)} of the trials, whose reaches are left out for every "
            f"strategy. The first is {first['strategy']} on subject {first['subject']}, trial "
            f"{first['trial']}: {first['reason']}"
        )

    def to_plain(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "strategies": {
                name: {measure.key: self.find_median(name, measure) for measure in MEASURES}
                | {"faults": sum(row["strategy"] == name for row in self.faults)}
                | {"aborted": self.aborted[name]}
                for name in self.strategies
            },
            "reaches": len(self.reaches),
            "reference": self.reference,
            "differences": {
                name: {
                    measure.key: asdict(self.compare(name, measure))
                    | {"change_interval": self.bound_change(name, measure)}
                    for measure in MEASURES
                }
                for name in self.others
            },
        }

    def tabulate_medians(self, measures: Sequence[Measure] = MEASURES) -> Table:
        rows = []
        for name in self.strategies:
            medians = (measure.show(self.find_median(name, measure)) for measure in measures)
            rows.append([name, *medians, str(self.aborted[name])])
        columns = ["Strategy", *(measure.title for measure in measures), "Aborted"]
        return Table(columns, rows, f"Medians over {len(self.reaches)} reaches.")

    def tabulate_differences(self, measures: Sequence[Measure] = MEASURES) -> Table:
        rows = []
        for name in self.others:
            for measure in measures:
                found = self.compare(name, measure)
                change = show_share(found.change, "+")
                if bounds := self.bound_change(name, measure):
                    change += f" ({round(100 * bounds[0]):+} to {round(100 * bounds[1]):+})"
                cells = [measure.show_difference(found), change, show_share(found.worse)]
                rows.append([name, measure.title, *cells])
        return Table(
            ["Strategy", "Figure", "Median difference", "Change of median", "Worse in"],
            rows,
            f"Each strategy less {self.reference}, reach by reach, "
            f"with {show_share(CONFIDENCE)} intervals.",
            labels=2,
        )


def show_share(share: float | None, sign: str = "") -> str:
    return "–" if share is None else f"{round(100 * share):{sign}} %"
