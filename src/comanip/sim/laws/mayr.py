"""Matthias Mayr's Cartesian impedance controller."""

import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, ClassVar

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm
from comanip.sim.laws.law import Law
from comanip.sim.laws.terms import (
    approach,
    blend,
    blend_orientation,
    find_turn,
    project,
)

PSEUDO_INVERSE_DAMPING = 0.2
AXES = [f"{kind}.{axis}" for kind in ("translation", "rotation") for axis in "xyz"]


class Mayr(Law):
    """Nothing is clipped, damping is a factor on 2√k, and the default filters lag by 9.5 s."""

    defaults: ClassVar[dict[str, Any]] = {
        **{f"stiffness.{axis}": 200.0 if "translation" in axis else 20.0 for axis in AXES},
        **{f"damping.{axis}": 1.0 for axis in AXES},
        "stiffness.nullspace_stiffness": 10.0,
        "damping.nullspace_damping": 1.0,
        "filtering.pose": 0.1,
        "filtering.stiffness": 0.1,
        "filtering.wrench": 0.1,
        "stiffness.update_stiffness": False,
        "damping.update_damping_factors": False,
        "update_frequency": 500.0,
        "delta_tau_max": 1.0,
    }
    sizes: ClassVar[dict[str, int]] = {
        **Law.sizes,
        **dict.fromkeys(("target_stiffness", "damping_factors", "target_support"), 6),
        **dict.fromkeys(("pose_gain", "stiffness_gain", "support_gain", "most_change"), 1),
    }

    def __init__(self, arm: Arm, parameters: Mapping[str, Any]) -> None:
        super().__init__(arm, parameters)
        values = self.parameters
        pose, stiffness, support = (
            _gain_per_cycle(values[f"filtering.{name}"], values["update_frequency"])
            for name in ("pose", "stiffness", "wrench")
        )
        self._set(pose_gain=pose, stiffness_gain=stiffness, support_gain=support)
        self._read_stiffness()
        self._read_damping()
        declared = self._values.target_stiffness
        self._set(
            stiffness=declared, damping=2 * np.sqrt(declared), most_change=values["delta_tau_max"]
        )

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Gains act only behind their flags, and any change takes the topic's wrench away."""
        self.parameters.update(changes)
        if self.parameters["stiffness.update_stiffness"]:
            self._read_stiffness()
        if self.parameters["damping.update_damping_factors"]:
            self._read_damping()
        self._set(target_support=0.0)

    def set_support(self, wrench: Array) -> None:
        self._values.target_support[:] = wrench

    def set_stiffness(self, stiffness: Array) -> None:
        self._set(target_stiffness=np.maximum(stiffness, 0.0))

    @staticmethod
    def _cycle(arm: SymbolicArm, v: SimpleNamespace) -> None:
        target_damping = v.damping_factors * 2 * ca.sqrt(v.target_stiffness)
        v.stiffness = blend(v.stiffness, v.target_stiffness, v.stiffness_gain)
        v.damping = blend(v.damping, target_damping, v.stiffness_gain)
        v.rest_position = blend(v.rest_position, v.target_position, v.pose_gain)
        v.rest_orientation = blend_orientation(
            v.rest_orientation, v.target_orientation, v.pose_gain
        )
        v.support = blend(v.support, v.target_support, v.support_gain)
        tip = arm.locate_tip(v.q, v.dq)
        axis, angle = find_turn(tip, v.rest_orientation)
        error = ca.vertcat(v.rest_position - tip.position, angle * axis)
        posture_damping = v.posture_damping * 2 * ca.sqrt(v.posture_stiffness)
        posture = v.posture_stiffness * (v.posture - v.q) - posture_damping * v.dq
        task = tip.jacobian.T @ (v.stiffness * error - v.damping * tip.twist + v.support)
        torque = task + project(tip, posture, PSEUDO_INVERSE_DAMPING)
        v.command = approach(v.command, torque, v.most_change)

    def _read_stiffness(self) -> None:
        self._set(
            target_stiffness=[self.parameters[f"stiffness.{axis}"] for axis in AXES],
            posture_stiffness=self.parameters["stiffness.nullspace_stiffness"],
        )

    def _read_damping(self) -> None:
        self._set(
            damping_factors=[self.parameters[f"damping.{axis}"] for axis in AXES],
            posture_damping=self.parameters["damping.nullspace_damping"],
        )


def _gain_per_cycle(fraction_per_second: float, frequency: float) -> float:
    if fraction_per_second >= 1:
        return 1.0
    rate = -math.log(1 - fraction_per_second)
    return rate / (frequency + rate)
