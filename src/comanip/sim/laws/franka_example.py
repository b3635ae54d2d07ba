"""The Cartesian impedance example of franka_ros2."""

import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, ClassVar

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm
from comanip.sim.arms.hand import Hand
from comanip.sim.laws.law import PER_JOINT, Law
from comanip.sim.laws.terms import blend, blend_orientation, find_turn, project
from comanip.sim.people.intent import STEP

FILTER_GAIN = 0.005  # per cycle, on the pose and every gain
PSEUDO_INVERSE_DAMPING = 0.2
ARC_RADIUS = 0.1  # m
ARC_PERIOD = 10.0  # s


class FrankaExample(Law):
    """Everything lags by 0.2 s, nothing is clipped, and damping is 2√k."""

    defaults: ClassVar[dict[str, Any]] = {
        "translational_stiffness": 150.0,
        "rotational_stiffness": 10.0,
        "nullspace_stiffness": 20.0,
    }
    sizes: ClassVar[dict[str, int]] = {
        **Law.sizes,
        "target_stiffness": 6,
        "target_posture_stiffness": 1,
        "coriolis": PER_JOINT,
    }

    def __init__(self, arm: Arm, parameters: Mapping[str, Any], patched: bool = True) -> None:
        super().__init__(arm, parameters)
        self._patched = patched
        kinds = ("translational", "rotational")
        stiffness = np.repeat([self.parameters[f"{kind}_stiffness"] for kind in kinds], 3)
        self._set(
            stiffness=stiffness,
            target_stiffness=stiffness,
            damping=2 * np.sqrt(stiffness),
            posture_stiffness=self.parameters["nullspace_stiffness"],
        )

    def activate(self, hand: Hand) -> None:
        super().activate(hand)
        self._arc_start, self._arc_time = hand.position, 0.0

    def set_pose(self, position: Array, orientation: Array) -> None:
        if not np.linalg.norm(orientation) < 1e-6:
            super().set_pose(position, orientation)

    def set_stiffness(self, stiffness: Array) -> None:
        self._set(target_stiffness=np.maximum(stiffness, 0.0))

    def set_support(self, wrench: Array) -> None:
        """It takes none."""

    def compute_torque(self, hand: Hand) -> Array:
        self._set(coriolis=hand.compute_coriolis())
        torque = super().compute_torque(hand)
        if not self._patched:  # so a position that it receives lasts one cycle
            self._arc_time += STEP
            angle = math.pi / 4 * (1 - math.cos(2 * math.pi * self._arc_time / ARC_PERIOD))
            arc = ARC_RADIUS * np.array([math.sin(angle), 0, math.cos(angle) - 1])
            self._set(target_position=self._arc_start + arc)
        return torque

    @staticmethod
    def _cycle(arm: SymbolicArm, v: SimpleNamespace) -> None:
        tip = arm.locate_tip(v.q, v.dq)
        axis, angle = find_turn(tip, v.rest_orientation)
        # Its rotation error is the quaternion's vector part: about half of the angle.
        error = ca.vertcat(v.rest_position - tip.position, ca.sin(angle / 2) * axis)
        posture = v.posture_stiffness * (v.posture - v.q) - 2 * ca.sqrt(v.posture_stiffness) * v.dq
        v.command = (
            tip.jacobian.T @ (v.stiffness * error - v.damping * tip.twist)
            + project(tip, posture, PSEUDO_INVERSE_DAMPING)
            + v.coriolis
        )
        v.stiffness = blend(v.stiffness, v.target_stiffness, FILTER_GAIN)
        v.damping = blend(v.damping, 2 * ca.sqrt(v.target_stiffness), FILTER_GAIN)
        v.posture_stiffness = blend(v.posture_stiffness, v.target_posture_stiffness, FILTER_GAIN)
        v.rest_position = blend(v.rest_position, v.target_position, FILTER_GAIN)
        v.rest_orientation = blend_orientation(
            v.rest_orientation, v.target_orientation, FILTER_GAIN
        )

    def _read_parameters(self) -> None:
        # No other parameter acts while it runs.
        self._set(target_posture_stiffness=self.parameters["nullspace_stiffness"])
