"""The timing of the motor model's own reach, which a person's pace is measured against."""

import numpy as np

from comanip.inference.goal.model import USUAL_WIDTH, ModelReach
from comanip.inference.goal.network import USUAL_DISTANCE
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.settings.planner import MotorModel


def plan_model_reach(motor: MotorModel) -> ModelReach:
    """Plan the usual reach on a point mass, and one half as long to see how the time scales."""
    reacher = Reacher(load_point_mass(), motor)

    def time(distance: float) -> float:
        _, reach = reacher.reach((distance, 0.0, 0.0), USUAL_WIDTH)
        covered = np.maximum.accumulate(reach.position[:, 0] - reach.start[0]) / distance
        return float(np.interp(0.9, covered, reach.t)) - reach.onset_time

    duration = time(USUAL_DISTANCE)
    return ModelReach(duration=duration, slowing=np.log2(duration / time(USUAL_DISTANCE / 2)))
