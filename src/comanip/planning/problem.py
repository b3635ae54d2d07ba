"""One reach as numbers: the arrays that every solver reads and writes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from comanip.errors import InputError
from comanip.model.arm import RANGE_SLACK, Arm
from comanip.model.joint_limits import JointLimits
from comanip.model.symbolic import inertia_values
from comanip.planning.expressions.layout import ROW_LAYOUT, by_name, shared_layout
from comanip.planning.expressions.problem_kernels import INSTANT
from comanip.planning.kernels import Kernels
from comanip.planning.sweep import Sweep
from comanip.settings.planner import MotorModel, PlannerSettings

# Costs are in seconds of full reward. These weights are per second of the plan:
TILT_WEIGHT = 50.0  # per rad², for the orientation that the controller holds
POSTURE_WEIGHT = 2e-3  # per rad², for the controller's spring on the spare joint
SMOOTH_WEIGHT = 1e-5  # per (rad/s²)², so that motion which leaves the hand still has a price
LIMIT_WEIGHT = 0.1  # at a limit

RANGE_MARGIN = 0.04  # rad or m, over which the penalty on a joint's range builds up
MIN_WIDTH, MAX_WIDTH = 1e-4, 2.0  # m
MAX_VALUE = 1e3  # of the coordinates and speeds together
_AT_AN_INSTANT = np.array([[1.0, -INSTANT], [1.0, 0.0]])  # from q and dq to the first two knots


class Problem:
    """Rewritten in place for each reach. `given` names the fields of `shared`.

    `knots` has two fixed rows for the start, and one more for each row of `rows`.
    """

    def __init__(
        self, kernels: Kernels, arm: Arm, motor: MotorModel, settings: PlannerSettings
    ) -> None:
        self.arm, self.motor, self.settings = arm, motor, settings
        n, count, layout = len(arm.ready), settings.steps + 1, shared_layout(len(arm.ready))
        self.knots = np.zeros((count + 2, n))
        self.start_index = int(motor.space == "hand")  # of the knot at t = 0
        # The knots with their kinematics, and the covariances, as a solver last evaluated them.
        self.stored = np.zeros((count + 2, kernels["report"].size1_in(0)))
        self.covariances = np.zeros((count + 1, kernels["report"].size1_in(3)))
        self._request = np.zeros(2 * n + 6)
        self.q, self.dq, self.goal, self.radii = np.split(self._request, [n, 2 * n, 2 * n + 3])
        self._state, self._start = self._request[: 2 * n].reshape(2, n), self.knots[:2]
        constants, self.shared = np.zeros((2, layout.itemsize // 8))
        self.given = by_name(self.shared, layout)
        self._constants = by_name(constants, layout)
        for name, value in self._find_constants().items():
            getattr(self._constants, name)[...] = value
        blank, self.rows = np.zeros((2, count, ROW_LAYOUT.itemsize // 8))
        self._frame = Sweep(kernels["frame"], [self._request, blank[0], constants], [self.shared])
        counts = np.column_stack([np.arange(count), np.arange(count)[::-1]]).astype(float)
        self._rows = Sweep(kernels["rows"], [counts, blank, self.shared], [self.rows])

    def set_inertias(self, arm: Arm) -> None:
        """Take the masses of this arm, which is the problem's own with another load."""
        self.arm = arm
        self._constants.inertias[...] = inertia_values(arm)

    def set_reach(self, q: ArrayLike, dq: ArrayLike, goal: ArrayLike, width: ArrayLike) -> None:
        """From a state to a goal (m), whose full width (m) is one number or one per axis."""
        try:
            fits = len(q) == len(dq) == len(self.q) and len(goal) == 3  # type: ignore[arg-type]
            self.q[:], self.dq[:], self.goal[:], self.radii[:] = q, dq, goal, width
        except (TypeError, ValueError):
            fits = False
        if not fits:
            raise InputError(
                f"A reach needs {len(self.q)} joint positions, as many speeds, a goal of three "
                "numbers, and a width of one or three."
            )
        if not math.hypot(*self._request.tolist()) <= MAX_VALUE:
            raise InputError(
                f"The start, goal or width holds a value that is not a number under {MAX_VALUE:g}. "
                "Give metres, radians and seconds."
            )
        widths = self.radii.tolist()
        if min(widths) < MIN_WIDTH or max(widths) > MAX_WIDTH:
            raise InputError(
                f"The width is {np.asarray(width)}. Give {MIN_WIDTH:g} to {MAX_WIDTH:g}, in metres."
            )
        self.radii *= 0.5
        self._frame.run()
        if self.given.outside.item() > RANGE_SLACK:
            self.arm.check_joints(self.q)

    def set_horizon(self, horizon: float) -> None:
        """Cut so many seconds into steps, and place the two knots of the start."""
        h = self.given.after[...] = horizon / self.settings.steps
        self.given.limit_weight[...] = LIMIT_WEIGHT
        self._rows.run()
        if self.motor.space == "hand":
            np.dot(_AT_AN_INSTANT, self._state, out=self._start)
        else:
            self._start[...] = self.q, self.q + h * self.dq

    def _find_constants(self) -> dict[str, ArrayLike]:
        arm, motor = self.arm, self.motor
        limits = JointLimits(arm)
        braking = 1 / (2 * limits.deceleration)
        standstill = braking * limits.offset**2  # before each end, where no speed is left
        has_spare_joints = motor.space == "hand" or len(arm.ready) > 3
        return motor.model_dump(exclude={"space", "effort"}) | {
            "effort_weight": motor.effort,
            "tilt_weight": TILT_WEIGHT,
            "smooth_weight": SMOOTH_WEIGHT * has_spare_joints,
            "posture_weight": POSTURE_WEIGHT * has_spare_joints,
            "lower": np.maximum(arm.lower, limits.lower + standstill),
            "upper": np.minimum(arm.upper, limits.upper - standstill),
            "braking": braking,
            "speed_offset": limits.offset,
            "range_margin": np.minimum(RANGE_MARGIN, (arm.upper - arm.lower) / 20),
            "max_speed": arm.max_speed,
            "max_torque": arm.max_torque,
            "max_hand_speed": self.settings.max_speed,
            "inertias": inertia_values(arm),
        }
