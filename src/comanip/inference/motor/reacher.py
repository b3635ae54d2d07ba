"""A motor model on an arm, making reaches that can be measured as recordings are."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicHermiteSpline

from comanip.errors import PlanningError
from comanip.inference.motor.timing import Timing, measure_timing
from comanip.model.arm import Arm, load_arm
from comanip.planning.planner import Plan, Planner
from comanip.settings.planner import MotorModel, PlannerSettings
from comanip.settings.robot import RobotSettings
from comanip.tables.reach import Reach

# The robot's limit is not a trait of people, and a fit needs the optimum itself.
NO_SPEED_LIMIT = PlannerSettings(max_speed=100, tolerance=3e-4)
_INTERVAL = 0.001  # s


@dataclass(frozen=True)
class Reacher:
    """Every reach starts from rest at the arm's ready pose."""

    arm: Arm
    motor: MotorModel
    settings: PlannerSettings = NO_SPEED_LIMIT

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.arm, self.motor, self.settings)

    def reach(self, offset: ArrayLike, width: float) -> tuple[Plan, Reach]:
        """The plan, and its path sampled so finely that the steps do not show."""
        ready = self.arm.ready
        goal = self.arm.hand_pose(ready)[0] + np.asarray(offset)
        plan = self._planner.plan(ready, np.zeros_like(ready), goal, width)
        t = np.arange(0.0, plan.t[-1], _INTERVAL)
        position = CubicHermiteSpline(plan.t, plan.position, plan.velocity)(t)
        return plan, Reach("model", "", t, position, goal, width)

    def time(self, distance: float, width: float) -> Timing | None:
        """The timing of a reach along x, or None if there is no plan for it."""
        try:
            return measure_timing(self.reach((distance, 0, 0), width)[1], width)
        except PlanningError:
            return None


@cache
def load_point_mass() -> Arm:
    """The arm on which a motor model shows nothing but itself."""
    return load_arm(RobotSettings(name="point", payload_mass=0))
