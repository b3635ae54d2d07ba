"""Fitting the motor model, so that the planner's own reaches have the timing of recorded ones."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import least_squares

from comanip.arrays import Array
from comanip.errors import InputError
from comanip.inference.goal.model import USUAL_WIDTH, ModelReach
from comanip.inference.goal.network import USUAL_DISTANCE
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.inference.motor.timing import Condition, measure_timings, pool_conditions
from comanip.settings.planner import MotorModel
from comanip.tables.reach import Reach

# Each fitted parameter: the power of time in its unit, and the range that the fit keeps to.
FITTED = {
    "effort": (4, 1e-7, 1e3),
    "noise": (1, 1e-4, 10),
    "damping": (-1, 1e-3, 50),
    "discount_time": (1, 0.1, 1e3),
    "feedback_rate": (-1, 1e-2, 100),
    "rise_time": (1, 1e-3, 10),
    "sideways_noise": (0, 1e-3, 1),
}
_POWERS, _LOWEST, _HIGHEST = np.array(list(FITTED.values())).T

# Standard deviations of the logarithms of movement time, peak time and peak speed:
MODEL_SPREAD = np.array([0.05, 0.04, 0.3])  # what the model is allowed to miss a condition by
TRIAL_SPREAD = np.array([0.18, 0.19, 0.16])  # between one person's reaches
# And of the logarithms of the parameters, once the overall pace is taken out:
PRIOR_SPREAD = 1.0  # around the built-in values
OPERATOR_SPREAD = 0.6  # around a profile's

_PROBE = 0.1  # in the logarithms: far above the solver's tolerance
_MAX_STEPS = 12
_MAX_SCORED = 200


def fit_motor(
    reaches: Sequence[Reach],
    default_width: float,
    base: MotorModel | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> MotorModel:
    """The model whose plans best match the reaches' movement time and speed peak.

    What the reaches leave open stays as in `base`, or else as built in. `default_width` (m) stands
    in for missing widths, and `progress` is told the share that is done.
    """
    conditions = pool_conditions(measure_timings(reaches, default_width))
    if base is None or base.space != "hand" or base.density_reward:
        misfit = _Misfit(MotorModel(), PRIOR_SPREAD, conditions)
    else:
        misfit = _Misfit(base, OPERATOR_SPREAD, conditions)
    shares = iter(np.linspace(0, 1, _MAX_STEPS + 2)[1:])

    def slopes(x: Array) -> Array:
        progress(next(shares, 1.0))
        return misfit.slopes(x)

    best = least_squares(
        misfit.residuals, misfit.match_pace(), slopes, max_nfev=_MAX_STEPS, ftol=1e-3, xtol=1e-3
    )
    progress(1.0)
    return misfit.motor(best.x)


def plan_model_reach(motor: MotorModel) -> ModelReach:
    """Plan the usual reach on a point mass, and one half as long to see how the time scales."""
    reacher = Reacher(load_point_mass(), motor)

    def time(distance: float) -> float:
        _, reach = reacher.reach((distance, 0.0, 0.0), USUAL_WIDTH)
        covered = np.maximum.accumulate(reach.position[:, 0] - reach.start[0]) / distance
        return float(np.interp(0.9, covered, reach.t)) - reach.onset_time

    duration = time(USUAL_DISTANCE)
    return ModelReach(duration=duration, slowing=np.log2(duration / time(USUAL_DISTANCE / 2)))


def score_motor(
    motor: MotorModel, reaches: Sequence[Reach], default_width: float
) -> dict[str, float]:
    """Median errors over single reaches, each against the plan for its own distance and width.

    `movement_time_error` is a share and `peak_time_error` is in s. `path_error` (m) is the RMS
    difference in the distance still to go, until the person is in the target.
    """
    timings = measure_timings(reaches, default_width)
    reacher = Reacher(load_point_mass(), motor)
    errors = []
    for person in timings[:: -(-len(timings) // _MAX_SCORED)]:
        model = reacher.time(person.distance, person.width)
        if model is None:
            errors.append((np.inf,) * 3)
            continue
        gap = np.interp(person.t, model.t, model.remaining) - person.remaining
        errors.append((
            abs(model.movement_time / person.movement_time - 1),
            abs(model.peak_time - person.peak_time),
            np.sqrt(np.mean(gap[person.t <= person.movement_time] ** 2)),
        ))  # fmt: skip
    names = ("movement_time_error", "peak_time_error", "path_error")
    return dict(zip(names, np.median(errors, axis=0).tolist(), strict=True))


class _Misfit:
    """The residuals, in standard deviations, as a function of `x`.

    `x[0]` is the logarithm of how much slower than `base` the whole model is, which is free. The
    rest are the logarithms of the factors by which each parameter departs from that.
    """

    def __init__(self, base: MotorModel, spread: float, conditions: list[Condition]) -> None:
        self._base, self._spread, self._conditions = base, spread, conditions
        self._origin = np.clip([getattr(base, name) for name in FITTED], _LOWEST, _HIGHEST)

    def motor(self, x: Array) -> MotorModel:
        values = np.clip(self._origin * np.exp(x[0] * _POWERS + x[1:]), _LOWEST, _HIGHEST)
        return self._base.model_copy(update=dict(zip(FITTED, values.tolist(), strict=True)))

    def match_pace(self) -> Array:
        """A start with the right movement times on the whole. Drops what it cannot plan."""
        x = np.zeros(1 + len(FITTED))
        for _ in range(2):
            too_slow = self._log_ratios(x)[:, 0]
            if np.isfinite(too_slow).any():
                x[0] -= np.nanmedian(too_slow)
        planned = np.isfinite(self._log_ratios(x)[:, 0])
        self._conditions = [self._conditions[index] for index in np.flatnonzero(planned)]
        if not self._conditions:
            raise InputError(
                "The motor model cannot move at the pace of these reaches. Check the unit of "
                "time, and that each trial holds one reach."
            )
        return x

    def residuals(self, x: Array) -> Array:
        counts = np.array([[len(condition.members)] for condition in self._conditions])
        spreads = np.sqrt(MODEL_SPREAD**2 + TRIAL_SPREAD**2 / counts)
        return np.append(self._log_ratios(x) / spreads, x[1:] / self._spread)

    def slopes(self, x: Array) -> Array:
        probes = _PROBE * np.eye(len(x))[1:]
        changes = np.array([self.residuals(x + dx) - self.residuals(x - dx) for dx in probes]).T
        by_parameter = np.nan_to_num(changes) / (2 * _PROBE)
        by_pace = by_parameter @ _POWERS
        by_pace[-len(FITTED) :] = 0
        return np.column_stack([by_pace, by_parameter])

    def _log_ratios(self, x: Array) -> Array:
        """The model's landmarks over people's. NaN, where no plan is found, shortens the step."""
        reacher = Reacher(load_point_mass(), self.motor(x))
        ratios = np.full((len(self._conditions), 3), np.nan)
        for row, condition in zip(ratios, self._conditions, strict=True):
            if model := reacher.time(condition.distance, condition.width):
                row[:] = np.log(model.landmarks / condition.landmarks)
        return ratios
