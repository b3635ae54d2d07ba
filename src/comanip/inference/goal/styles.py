"""The styles that an estimate weighs: the profile's two, and those for other kinds of reach."""

from functools import lru_cache

import numpy as np

from comanip.inference.goal.hypotheses import GRID, Hypotheses, join, speed_curve, tabulate
from comanip.inference.goal.model import GoalModel, Style

FITTED_SHARE = 0.45  # each
# The first styles are the profile's at its own pace. One more still has the profile's distances.
FAMILIAR_STYLES, OWN_STYLES = 3, 4
NOISY_JITTER = 0.12  # as from a tracker with half a millimetre of noise
ANY_PACE = 0.7  # a spread of the log pace that reaches to five times slower or faster

# A reach whose force sets in at once, as in quick pointing.
BRISK = Style(pace=1.5, pace_spread=ANY_PACE, onset_phase=0.03, wander=0.4, jitter=0.04)
# One minimum-jerk stroke.
SMOOTH = Style(pace=0.8, pace_spread=ANY_PACE, wander=0.15, jitter=0.015, late_spread=0.2)
# Guiding at a wandering speed, for seconds.
STEADY = Style(pace=0.2, pace_spread=ANY_PACE, onset_phase=0.03, wander=0.5, wander_memory=0.35)

_STROKE = GRID / 1.33
_SETTLING = np.exp(-GRID)
BRISK_SPEED = GRID * np.exp(-((GRID / 0.55) ** 1.4))
SMOOTH_SPEED = np.maximum(_STROKE * (1 - _STROKE), 0) ** 2 + 1e-4 * _SETTLING
STEADY_SPEED = np.clip(np.minimum(GRID, 1.15 - GRID) / 0.12, 0, 1) + 1e-3 * _SETTLING


def tabulate_fitted(model: GoalModel, style: Style, share: float = FITTED_SHARE) -> Hypotheses:
    """The hypotheses of a correction to the motor model."""
    reach = model.model_reach
    return tabulate(speed_curve(reach, style), style, reach.duration, share)


def tabulate_general(model: GoalModel) -> Hypotheses:
    """The hypotheses that no fit changes."""
    duration = model.model_reach.duration
    return join(
        tabulate(BRISK_SPEED, BRISK, duration, 0.02),
        tabulate(SMOOTH_SPEED, SMOOTH, duration, 0.03),
        tabulate(STEADY_SPEED, STEADY, duration, 0.02),
    )


@lru_cache(maxsize=4)
def tabulate_all(model: GoalModel) -> Hypotheses:
    """Every hypothesis, style by style."""
    hurried_or_slow = model.free.model_copy(update={"pace_spread": ANY_PACE})
    noisy = model.free.model_copy(update={"jitter": NOISY_JITTER})
    return join(
        tabulate_fitted(model, model.free),
        tabulate_fitted(model, model.carrying),
        tabulate_fitted(model, noisy, 0.03),
        tabulate_fitted(model, hurried_or_slow, 0.03),
        tabulate_general(model),
    )
