"""Matthias Mayr's Cartesian impedance controller."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.sim.hand import Hand
from comanip.sim.laws.law import Law, blend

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
        "update_frequency": 500.0,
        "delta_tau_max": 1.0,
    }
    pseudo_inverse_damping = 0.2

    def __init__(self, arm: Arm, parameters: Mapping[str, Any]) -> None:
        super().__init__(arm, parameters)
        self._target_stiffness = np.array([self.parameters[f"stiffness.{a}"] for a in AXES])
        self._read_parameters()
        self.stiffness, self._damping = self._target_stiffness, self._target_damping

    def set_stiffness(self, stiffness: Array) -> None:
        self._target_stiffness = np.maximum(stiffness, 0.0)
        self._target_damping = self._damping_factors * 2 * np.sqrt(self._target_stiffness)

    def compute_torque(self, hand: Hand) -> Array:
        self.stiffness = blend(self.stiffness, self._target_stiffness, self._stiffness_gain)
        self._damping = blend(self._damping, self._target_damping, self._stiffness_gain)
        self._filter_pose(self._pose_gain)
        wrench = self.stiffness * self._compute_error(hand) - self._damping * hand.twist
        torque = wrench.dot(hand.jacobian) + self._hold_posture(hand, *self._posture_gains)
        self._torque = self._limit_rate(torque, self.parameters["delta_tau_max"])
        return self._torque

    def _read_parameters(self) -> None:
        values = self.parameters
        self._damping_factors = np.array([values[f"damping.{axis}"] for axis in AXES])
        self.set_stiffness(self._target_stiffness)
        posture = values["stiffness.nullspace_stiffness"]
        self._posture_gains = posture, values["damping.nullspace_damping"] * 2 * math.sqrt(posture)
        self._pose_gain = _gain_per_cycle(values["filtering.pose"], values["update_frequency"])
        self._stiffness_gain = _gain_per_cycle(
            values["filtering.stiffness"], values["update_frequency"]
        )


def _gain_per_cycle(fraction_per_second: float, frequency: float) -> float:
    if fraction_per_second >= 1:
        return 1.0
    rate = -math.log(1 - fraction_per_second)
    return rate / (frequency + rate)
