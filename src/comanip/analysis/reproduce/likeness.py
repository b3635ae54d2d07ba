"""How closely a motor model's plans match people's timing, condition by condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from comanip.arrays import Array
from comanip.errors import InputError
from comanip.inference.fitting.motor import fit_motor
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.inference.motor.timing import Condition, Timing, measure_timings, pool_conditions
from comanip.settings.planner import PlannerSettings
from comanip.tables.reach import Reach

MIN_DIFFICULTY_RANGE = 1.0  # bits: over less, a line through the conditions says nothing


@dataclass(frozen=True)
class FittsLaw:
    """Movement time = `intercept` (s) + `slope` (s/bit) × the index of difficulty."""

    intercept: float
    slope: float
    r_squared: float


@dataclass(frozen=True)
class Likeness:
    """A model's timing in each condition, or None where it has no plan, and its errors.

    The errors are means over the conditions, and NaN if none has a plan. Those of the peak's time
    are in s, and the others are shares.
    """

    timings: Sequence[Timing | None]
    fitts: FittsLaw | None
    movement_time_error: float
    peak_time_error: float
    worst_peak_time_error: float
    peak_speed_error: float

    @property
    def landmarks(self) -> Array:
        return _stack_landmarks(self.timings)


@dataclass(frozen=True)
class Fold:
    """A model fitted without these subjects, against them."""

    subjects: Sequence[str]
    likeness: Likeness


def compute_difficulty(conditions: Sequence[Condition]) -> Array:
    """Shannon's form of Fitts' index, log2(1 + distance / width), in bits."""
    return np.log2([1 + condition.distance / condition.width for condition in conditions])


def fit_fitts_law(conditions: Sequence[Condition], movement_times: Array) -> FittsLaw | None:
    """The least-squares line, or None if the conditions are too few or too alike for one."""
    known = np.isfinite(movement_times)
    difficulty, times = compute_difficulty(conditions)[known], movement_times[known]
    if len(times) < 3 or np.ptp(difficulty) < MIN_DIFFICULTY_RANGE or not np.ptp(times):
        return None
    slope, intercept = np.polyfit(difficulty, times, 1)
    return FittsLaw(
        float(intercept), float(slope), float(np.corrcoef(difficulty, times)[0, 1] ** 2)
    )


def measure_likeness(reacher: Reacher, conditions: Sequence[Condition]) -> Likeness:
    """Plan each condition, and compare it with people's medians."""
    timings = [reacher.time(condition.distance, condition.width) for condition in conditions]
    model = _stack_landmarks(timings)
    people = np.array([condition.landmarks for condition in conditions])
    planned = np.isfinite(model[:, 0])
    if not planned.any():
        return Likeness(timings, None, np.nan, np.nan, np.nan, np.nan)
    shares = np.abs(model / people - 1)[planned].mean(axis=0)
    delays = np.abs(model - people)[planned, 1]
    return Likeness(
        timings=timings,
        fitts=fit_fitts_law(conditions, model[:, 0]),
        movement_time_error=float(shares[0]),
        peak_time_error=float(delays.mean()),
        worst_peak_time_error=float(delays.max()),
        peak_speed_error=float(shares[2]),
    )


def measure_step_change(reacher: Reacher, conditions: Sequence[Condition]) -> float:
    """The largest share by which halving the step changes a movement time."""
    halved = reacher.settings.model_copy(update={"steps": 2 * reacher.settings.steps})
    coarse, fine = (
        measure_likeness(each, conditions).landmarks[:, 0]
        for each in (reacher, replace(reacher, settings=halved))
    )
    return float(np.fmax.reduce(np.abs(fine / coarse - 1)))


def cross_validate(
    reaches: Sequence[Reach], default_width: float, folds: int, settings: PlannerSettings
) -> Iterator[Fold]:
    """Deal the subjects into groups, and meet each with a model fitted anew to the others."""
    timings = measure_timings(reaches, default_width)
    subjects = list(dict.fromkeys(timing.subject for timing in timings))
    if len(subjects) < folds:
        raise InputError(
            f"{folds} folds need as many subjects, and the reaches name {len(subjects)}. Ask for "
            "fewer, or add a subject column."
        )

    def run(held_out: list[str]) -> Fold:
        others = [reach for reach in reaches if reach.subject not in held_out]
        fitted = Reacher(load_point_mass(), fit_motor(others, default_width), settings)
        conditions = pool_conditions([each for each in timings if each.subject in held_out])
        return Fold(held_out, measure_likeness(fitted, conditions))

    return (run(subjects[first::folds]) for first in range(folds))


def _stack_landmarks(timings: Sequence[Timing | None]) -> Array:
    return np.array([timing.landmarks if timing else (np.nan,) * 3 for timing in timings])
