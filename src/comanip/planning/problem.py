"""One reach as numbers: its horizon, and each step's weights and limits."""

import math
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.planning.settings import MotorModel, PlannerSettings
from comanip.planning.step import parameter_layout

# Costs are in seconds of full reward. These weights are per second of the plan:
TILT_WEIGHT = 50.0  # per rad², for the orientation that the controller holds
POSTURE_WEIGHT = 2e-3  # per rad², for the controller's spring on the spare joint
SMOOTH_WEIGHT = 1e-5  # per (rad/s²)², so that motion which leaves the hand still has a price
LIMIT_WEIGHT = 200.0  # per squared excess, in rad or as a share of the limit
# And these count once, at the end:
GOAL_WEIGHT = 1e5  # per m²
REST_WEIGHT = 1e2  # per (rad/s)²

# Penalties start this far inside the limits, so that the excess they allow stays inside too.
LIMIT_SHARE = 0.98
RANGE_MARGIN = 0.05  # rad
RECOVERY_TIME = 0.15  # s, in which a start beyond a limit must come back to it


@dataclass(frozen=True)
class Reach:
    """A start, a goal (m), and the target's half widths along x, y and z (m)."""

    q: Array
    dq: Array
    goal: Array
    radii: Array
    position: Array  # the hand's, at the start
    velocity: Array
    rotation: Array
    jacobian: Array  # 6×n

    @classmethod
    def of(cls, arm: Arm, q: Array, dq: Array, goal: Array, radii: Array) -> "Reach":
        """Add what follows from the start."""
        position, orientation = arm.hand_pose(q)
        jacobian = arm.jacobian(q)
        rotation = pin.Quaternion(orientation).matrix()
        return cls(q, dq, goal, radii, position, jacobian[:3] @ dq, rotation, jacobian)

    @property
    def distance(self) -> float:
        """From the hand to the goal (m)."""
        return math.dist(self.goal, self.position)

    @property
    def speed(self) -> float:
        """The hand's, at the start (m/s)."""
        return math.hypot(*self.velocity)


@dataclass(frozen=True)
class Problem:
    """`rows` has the parameters of steps 0 to N. The objective is `cost_scale` times their cost."""

    reach: Reach
    t: Array
    rows: np.ndarray
    cost_scale: float


class ProblemWriter:
    """Writes the problems of one arm and motor model."""

    def __init__(self, arm: Arm, motor: MotorModel, settings: PlannerSettings) -> None:
        self._arm, self._motor, self._settings = arm, motor, settings
        self._counts = np.arange(settings.steps + 1.0)
        self._row = row = np.zeros(1, parameter_layout(len(arm.ready)))
        margin = np.minimum(RANGE_MARGIN, (arm.upper - arm.lower) / 20)
        self._lower, self._upper = arm.lower + margin, arm.upper - margin
        self._max_speed = LIMIT_SHARE * arm.max_speed
        row["damping"], row["sideways_noise"] = motor.damping, motor.sideways_noise
        row["max_speed"], row["max_torque"] = self._max_speed, LIMIT_SHARE * arm.max_torque
        row["max_hand_speed"] = LIMIT_SHARE * settings.max_speed

    def write(self, reach: Reach, horizon: float) -> Problem:
        """The problem of making the reach within `horizon` seconds."""
        motor, row = self._motor, self._row
        h = horizon / self._settings.steps
        peak_density = (2 * math.pi) ** -1.5 / math.prod(reach.radii)
        cost_scale = peak_density if motor.density_reward else 1.0
        axes = _axes_along(reach.goal - reach.position)
        row["step"], row["noise"] = h, motor.noise / h
        row["kept"] = math.exp(-h * motor.feedback_rate)
        row["effort_weight"] = h * motor.effort / cost_scale
        row["tilt_weight"], row["limit_weight"] = h * TILT_WEIGHT, h * LIMIT_WEIGHT
        if motor.space == "hand" or len(reach.q) > 3:
            row["smooth_weight"], row["q_weight"] = h * SMOOTH_WEIGHT, h * POSTURE_WEIGHT
        row["q_wanted"], row["goal"], row["held_axes"] = reach.q, reach.goal, reach.rotation
        row["axes"], row["target"] = axes, axes * reach.radii**2 @ axes.T
        # A joint that starts inside its margin may stay there.
        row["lower"] = np.minimum(self._lower, reach.q)
        row["upper"] = np.maximum(self._upper, reach.q)

        t = h * self._counts
        rows = row.view(float)[None].repeat(len(t), axis=0).view(row.dtype)[:, 0]
        rows["reward_weight"] = h * np.exp(t / -motor.discount_time)
        rows["goal_weight"][-1], rows["dq_weight"][-1] = GOAL_WEIGHT, REST_WEIGHT
        over_hand = reach.speed - LIMIT_SHARE * self._settings.max_speed
        over_joints = np.abs(reach.dq) - self._max_speed
        if over_hand > 0 or over_joints.max() > 0:
            remaining = np.maximum(1 - t / RECOVERY_TIME, 0)
            rows["max_hand_speed"] += remaining * max(over_hand, 0)
            rows["max_speed"] += np.outer(remaining, np.maximum(over_joints, 0))
        return Problem(reach, t, rows, cost_scale)


def _axes_along(direction: Array) -> Array:
    """Orthonormal rows, the first along the direction and the second level."""
    x, y, z = direction.tolist()
    yaw, pitch = math.atan2(y, x), math.atan2(-z, math.hypot(x, y))
    return pin.rpy.rpyToMatrix(0.0, pitch, yaw).T
