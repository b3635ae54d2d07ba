"""Each participant's means in each condition, and what they lack."""

import numpy as np
import pandas as pd

from comanip.analysis.figures import Figures

AVERAGED = (
    *("movement_time", "settle_time", "hit", "overshoot", "impulse", "work", "robot_work"),
    *("rms_force", "peak_force"),
)
FIGURES = (*AVERAGED, "throughput")
CELL = ["participant", "condition"]
TARGET = ["goal", "width"]
EFFECTIVE_WIDTH = 4.133  # standard deviations of the end points, as in ISO 9241-411


def average(scored: pd.DataFrame) -> pd.DataFrame:
    """One row per participant and condition, which index it. `hit` becomes a share."""
    cells = scored.groupby(CELL, sort=False)
    means = cells[list(AVERAGED)].mean()
    means.insert(0, "trials", cells.size())
    return means.join(_measure_throughput(scored))


def _measure_throughput(scored: pd.DataFrame) -> pd.DataFrame:
    """Fitts' throughput in bit/s: the mean over targets of log₂(Dₑ / Wₑ + 1) / movement time."""
    aimed = scored.dropna(subset=["axis_error", "movement_time"])
    targets = aimed.groupby(CELL + TARGET, sort=False)
    width = (EFFECTIVE_WIDTH * targets["axis_error"].std()).where(lambda spread: spread > 0)
    difficulty = np.log2(targets["distance"].mean() / width + 1)
    found = {"effective_width": width, "throughput": difficulty / targets["movement_time"].mean()}
    return pd.DataFrame(found).groupby(CELL, sort=False).mean()


def find_missing(scored: pd.DataFrame, cells: pd.MultiIndex, is_cued: bool) -> list[Figures]:
    """The cells without a scored trial and, in a protocol, the targets that the others lack."""
    targets = list(dict.fromkeys(scored[TARGET].itertuples(False, None))) if is_cued else []
    present = set(scored[CELL].itertuples(False, None))
    played = set(scored[CELL + TARGET].itertuples(False, None))
    missing = []
    for cell in cells:
        lacking = [target for target in targets if (*cell, *target) not in played]
        for target in lacking if cell in present else [(None, None)]:
            missing.append(dict(zip(CELL + TARGET, (*cell, *target), strict=True)))
    return missing
