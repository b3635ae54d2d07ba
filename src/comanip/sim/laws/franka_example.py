"""The Cartesian impedance example of franka_ros2."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.sim.hand import Hand
from comanip.sim.intent import STEP
from comanip.sim.laws.law import Law, blend

FILTER_GAIN = 0.005  # per cycle, on the pose and every gain
ARC_RADIUS = 0.1  # m
ARC_PERIOD = 10.0  # s


class FrankaExample(Law):
    """Everything lags by 0.2 s, nothing is clipped, and damping is 2√k."""

    defaults: ClassVar[dict[str, Any]] = {
        "translational_stiffness": 150.0,
        "rotational_stiffness": 10.0,
        "nullspace_stiffness": 20.0,
    }
    pseudo_inverse_damping = 0.2

    def __init__(self, arm: Arm, parameters: Mapping[str, Any], patched: bool = True) -> None:
        super().__init__(arm, parameters)
        self._patched = patched
        kinds = ("translational", "rotational")
        self.set_stiffness(np.repeat([self.parameters[f"{kind}_stiffness"] for kind in kinds], 3))
        self.stiffness, self._damping = self._target_stiffness, self._target_damping
        self._posture_stiffness = self.parameters["nullspace_stiffness"]

    def activate(self, hand: Hand) -> None:
        super().activate(hand)
        self._arc_start = hand.position

    def set_pose(self, position: Array, orientation: Array) -> None:
        if not np.linalg.norm(orientation) < 1e-6:
            super().set_pose(position, orientation)

    def set_stiffness(self, stiffness: Array) -> None:
        self._target_stiffness, self._target_damping = stiffness, 2 * np.sqrt(stiffness)

    def compute_torque(self, hand: Hand) -> Array:
        error = self._compute_error(hand)
        # Its rotation error is the quaternion's vector part: about half of the angle.
        error[3:] *= 0.5 * np.sinc(math.hypot(*error[3:]) / (2 * math.pi))
        torque = (self.stiffness * error - self._damping * hand.twist).dot(hand.jacobian)
        posture = self._posture_stiffness
        torque += self._hold_posture(hand, posture, 2 * math.sqrt(posture))

        self.stiffness = blend(self.stiffness, self._target_stiffness, FILTER_GAIN)
        self._damping = blend(self._damping, self._target_damping, FILTER_GAIN)
        self._posture_stiffness = blend(posture, self._target_posture_stiffness, FILTER_GAIN)
        self._filter_pose(FILTER_GAIN)
        if not self._patched:
            self._target_position = self._follow_demo_arc()
        return torque + hand.compute_coriolis()

    def _follow_demo_arc(self) -> Array:
        angle = math.pi / 4 * (1 - math.cos(2 * math.pi * self._steps * STEP / ARC_PERIOD))
        return self._arc_start + ARC_RADIUS * np.array([math.sin(angle), 0, math.cos(angle) - 1])

    def _read_parameters(self) -> None:
        self._target_posture_stiffness = self.parameters["nullspace_stiffness"]  # no other is live
