"""The people that the models are compared with: a user's recordings, or a shipped summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from comanip.inference.motor.timing import Condition, measure_timings, pool_conditions
from comanip.tables.reach import Reach

SUMMARY = Path(__file__).with_name("people.yaml")


@dataclass(frozen=True)
class People:
    """`left_out` counts the recordings that were no aimed reach, and `without_width` gave none."""

    source: str
    subjects: int
    reaches: int
    left_out: int
    conditions: Sequence[Condition]
    without_width: int = 0

    @property
    def is_summary(self) -> bool:
        """Whether there are medians only, and no single reaches."""
        return not self.conditions[0].members


def summarise_people(reaches: Sequence[Reach], default_width: float, source: str) -> People:
    """Pool recordings by distance and width."""
    timings = measure_timings(reaches, default_width)
    subjects = len({timing.subject for timing in timings})
    left_out = len(reaches) - len(timings)
    without_width = sum(reach.width is None for reach in reaches)
    return People(source, subjects, len(timings), left_out, pool_conditions(timings), without_width)


def load_shipped_people() -> People:
    """The medians of the recordings that the default profile is fitted to."""
    summary = yaml.safe_load(SUMMARY.read_bytes())
    rows = summary.pop("conditions")
    conditions = [Condition(row[0], row[1], np.array(row[2:]), ()) for row in rows]
    return People(**summary, conditions=conditions)
