"""CRISP's Cartesian controller."""

from typing import Any, ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.sim.hand import Hand
from comanip.sim.laws.law import Law, blend, clamp

AXES = [f"{kind}_{axis}" for kind in ("pos", "rot") for axis in "xyz"]
CLIPS = [f"task.error_clip.{axis}" for axis in ("x", "y", "z", "rx", "ry", "rz")]


class Crisp(Law):
    """Gains switch unfiltered, the error is clipped, and damping ignores the topic's stiffness."""

    defaults: ClassVar[dict[str, Any]] = {
        **{f"task.k_{axis}": 500.0 if "pos" in axis else 30.0 for axis in AXES},
        **{f"task.d_{axis}": -1.0 for axis in AXES},
        **dict(zip(CLIPS, [0.1] * 3 + [0.5] * 3, strict=True)),
        "limit_error": True,
        "variable_max_stiffness.translational": 900.0,
        "variable_max_stiffness.rotational": 60.0,
        "filter.target_pose": 0.1,
        "filter.q": 0.5,
        "filter.dq": 0.5,
        "filter.output_torque": 0.5,
        "nullspace.stiffness": 1.0,
        "nullspace.damping": -1.0,
        "nullspace.max_tau": 5.0,
        "joint_limit_repulsion.safe_range": 0.1,
        "joint_limit_repulsion.max_torque": 5.0,
        "limit_torques": True,
        "max_delta_tau": 0.5,
        "use_coriolis_compensation": False,
        "use_gravity_compensation": False,
        "stop_commands": False,
    }
    pseudo_inverse_damping = 1e-5

    def activate(self, hand: Hand) -> None:
        self._streamed: Array | None = None
        self._filtered = Hand(self.arm)
        self._filtered.move(hand.q, hand.dq)
        super().activate(hand)

    def set_stiffness(self, stiffness: Array) -> None:
        if len(stiffness) == 6:
            self.stiffness = self._streamed = np.minimum(np.maximum(stiffness, 0), self._ceiling)

    def compute_torque(self, hand: Hand) -> Array:
        values, seen = self.parameters, self._filtered
        # Each filter's parameter is the weight of the old value.
        seen.move(
            blend(seen.q, hand.q, 1 - values["filter.q"]),
            blend(seen.dq, hand.dq, 1 - values["filter.dq"]),
        )
        self._filter_pose(1 - values["filter.target_pose"])
        error = clamp(self._compute_error(seen), self._error_clip)
        torque = (self.stiffness * error - self._damping * seen.twist).dot(seen.jacobian)
        posture = self._hold_posture(seen, values["nullspace.stiffness"], self._posture_damping)
        torque += clamp(posture, values["nullspace.max_tau"])
        torque += self._repel_from_limits(seen.q)
        if values["use_coriolis_compensation"]:
            torque += seen.compute_coriolis()
        if values["use_gravity_compensation"]:
            torque += seen.compute_gravity()
        if values["limit_torques"]:
            torque = self._limit_rate(torque, values["max_delta_tau"])
        self._torque = blend(self._torque, torque, 1 - values["filter.output_torque"])
        return 0 * self._torque if values["stop_commands"] else self._torque

    def _repel_from_limits(self, q: Array) -> Array:
        depth = np.minimum(np.maximum(q, self._free_from), self._free_to) - q
        return self._repulsion * depth

    def _read_parameters(self) -> None:
        values = self.parameters
        declared = np.array([values[f"task.k_{axis}"] for axis in AXES])
        damping = np.array([values[f"task.d_{axis}"] for axis in AXES])
        self._damping = np.where(damping > 0, damping, 2 * np.sqrt(declared))
        self._ceiling = np.repeat(
            [values[f"variable_max_stiffness.{kind}"] for kind in ("translational", "rotational")],
            3,
        )
        wanted = declared if self._streamed is None else self._streamed
        self.stiffness = np.minimum(wanted, self._ceiling)
        self._error_clip = np.array([values[c] if values["limit_error"] else np.inf for c in CLIPS])
        self._posture_damping = (
            values["nullspace.damping"]
            if values["nullspace.damping"] > 0
            else 2 * np.sqrt(values["nullspace.stiffness"])
        )
        margin = values["joint_limit_repulsion.safe_range"]
        self._free_from, self._free_to = self.arm.lower + margin, self.arm.upper - margin
        self._repulsion = values["joint_limit_repulsion.max_torque"] / margin
