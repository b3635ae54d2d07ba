"""The motor model's own reach, which goal inference compares a path with."""

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal_model import (
    PHASES,
    USUAL_DISTANCE,
    USUAL_WIDTH,
    GoalModel,
    ModelReach,
    Style,
)
from comanip.model.arm import Arm, load_arm
from comanip.model.settings import RobotSettings
from comanip.planning.planner import Planner
from comanip.planning.settings import MotorModel, PlannerSettings

UNLIMITED = PlannerSettings(steps=100, max_speed=100)


def load_point_mass() -> Arm:
    """A hand whose joints are its own x, y and z."""
    return load_arm(RobotSettings(name="point", payload_mass=0))


def rebase(model: GoalModel, reach: ModelReach) -> GoalModel:
    """The same styles, as corrections to another motor model's reach."""
    old = model.model_reach

    def restate(style: Style) -> Style:
        correction = np.add(style.correction, old.log_speed) - reach.log_speed
        pace = style.pace * reach.duration / old.duration
        return style.model_copy(update={"correction": tuple(correction.tolist()), "pace": pace})

    styles = {"free": restate(model.free), "carrying": restate(model.carrying)}
    return model.model_copy(update={"model_reach": reach, **styles})


def plan_model_reach(motor: MotorModel) -> ModelReach:
    """Plan the usual reach on a point mass, and one half as long to see how the time scales."""
    arm = load_point_mass()
    planner = Planner(arm, motor, UNLIMITED)
    start = arm.hand_pose(arm.ready)[0]

    def reach(distance: float) -> tuple[Array, Array, float]:
        goal = start + np.array([distance, 0.0, 0.0])
        plan = planner.plan(arm.ready, np.zeros_like(arm.ready), goal, USUAL_WIDTH)
        covered = np.maximum.accumulate(plan.position[:, 0] - start[0]) / distance
        return plan.t, plan.velocity[:, 0] / distance, float(np.interp(0.9, covered, plan.t))

    t, speed, duration = reach(USUAL_DISTANCE)
    phases = np.array(PHASES)
    log_speed = np.log(duration * np.interp(np.minimum(phases, 1) * duration, t, speed))
    # A plan stops dead, where a log speed cannot follow. The last tenth dies away instead.
    log_speed -= np.maximum(phases - 1, 0) * np.exp(log_speed[-1]) / 0.1
    slowing = np.log2(duration / reach(USUAL_DISTANCE / 2)[2])
    return ModelReach(duration=duration, slowing=slowing, log_speed=tuple(log_speed))
