"""The motor model's own reach, which goal inference compares a path with."""

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.model import (
    PHASES,
    USUAL_DISTANCE,
    USUAL_WIDTH,
    GoalModel,
    ModelReach,
    Style,
)
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.settings.planner import MotorModel

FIRST_SHARE = 0.003  # of the way; it marks the start at any pace, which an onset does not
FIRST_PHASE = 0.03  # at that moment


def plan_model_reach(motor: MotorModel) -> ModelReach:
    """Plan the usual reach on a point mass, and one half as long to see how the time scales."""
    reacher = Reacher(load_point_mass(), motor)

    def plan(distance: float) -> tuple[Array, Array, float]:
        _, reach = reacher.reach((distance, 0.0, 0.0), USUAL_WIDTH)
        covered = np.maximum.accumulate(reach.position[:, 0] - reach.start[0]) / distance
        began, arrived = np.interp([FIRST_SHARE, 0.9], covered, reach.t)
        duration = float(arrived - began) / (1 - FIRST_PHASE)
        return 1 + (reach.t - arrived) / duration, covered, duration

    phases, covered, duration = plan(USUAL_DISTANCE)
    log_speed = np.log(np.interp(np.minimum(PHASES, 1), phases, np.gradient(covered, phases)))
    # A plan stops dead, where a log speed cannot follow. The last tenth dies away instead.
    log_speed -= np.maximum(np.subtract(PHASES, 1), 0) * min(np.exp(log_speed[-1]) / 0.1, 6)
    slowing = np.log2(duration / plan(USUAL_DISTANCE / 2)[2])
    return ModelReach(duration=duration, slowing=slowing, log_speed=tuple(log_speed))


def rebase(model: GoalModel, reach: ModelReach) -> GoalModel:
    """The same styles, as corrections to another motor model's reach."""
    old = model.model_reach

    def restate(style: Style) -> Style:
        correction = np.add(style.correction, old.log_speed) - reach.log_speed
        pace = style.pace * reach.duration / old.duration
        return style.model_copy(update={"correction": tuple(correction.tolist()), "pace": pace})

    styles = {"free": restate(model.free), "carrying": restate(model.carrying)}
    return model.model_copy(update={"model_reach": reach, **styles})
