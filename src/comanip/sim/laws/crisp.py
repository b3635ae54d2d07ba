"""CRISP's Cartesian controller."""

from types import SimpleNamespace
from typing import Any, ClassVar

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.model.symbolic import SymbolicArm
from comanip.sim.arms.hand import Hand
from comanip.sim.laws.law import PER_JOINT, Law
from comanip.sim.laws.terms import (
    approach,
    blend,
    blend_orientation,
    clamp,
    find_turn,
    project,
)

REGULARISATION = 1e-6
UNLIMITED = 1e9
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
    sizes: ClassVar[dict[str, int]] = {
        **Law.sizes,
        **dict.fromkeys(("seen_q", "seen_dq", "free_from", "free_to", "feedforward"), PER_JOINT),
        **dict.fromkeys(("q_gain", "dq_gain", "pose_gain", "torque_gain", "enabled"), 1),
        **dict.fromkeys(("repulsion", "most_posture", "most_change"), 1),
        "error_clip": 6,
    }

    def activate(self, hand: Hand) -> None:
        self._streamed: Array | None = None
        self._set(seen_q=hand.q, seen_dq=hand.dq, support=0.0)
        super().activate(hand)

    def set_stiffness(self, stiffness: Array) -> None:
        if len(stiffness) == 6:
            self._streamed = np.minimum(np.maximum(stiffness, 0), self._ceiling)
            self._values.stiffness[:] = self._streamed

    def compute_spring_force(self, position: Array) -> Array:
        most = self._values.stiffness[:3] * self._values.error_clip[:3]
        force = super().compute_spring_force(position)
        return self._values.enabled * np.fmin(np.fmax(force, -most), most)

    def compute_torque(self, hand: Hand) -> Array:
        gravity = self.parameters["use_gravity_compensation"]
        coriolis = self.parameters["use_coriolis_compensation"]
        if gravity or coriolis:
            self._set(feedforward=gravity * hand.gravity + coriolis * hand.compute_coriolis())
        return super().compute_torque(hand)

    @staticmethod
    def _cycle(arm: SymbolicArm, v: SimpleNamespace) -> None:
        v.seen_q, v.seen_dq = blend(v.seen_q, v.q, v.q_gain), blend(v.seen_dq, v.dq, v.dq_gain)
        v.rest_position = blend(v.rest_position, v.target_position, v.pose_gain)
        v.rest_orientation = blend_orientation(
            v.rest_orientation, v.target_orientation, v.pose_gain
        )
        tip = arm.locate_tip(v.seen_q, v.seen_dq)
        axis, angle = find_turn(tip, v.rest_orientation)
        error = clamp(ca.vertcat(v.rest_position - tip.position, angle * axis), v.error_clip)
        posture = v.posture_stiffness * (v.posture - v.seen_q) - v.posture_damping * v.seen_dq
        torque = (
            tip.jacobian.T @ (v.stiffness * error - v.damping * tip.twist + v.support)
            + clamp(project(tip, posture, REGULARISATION), v.most_posture)
            + v.repulsion * (ca.fmin(ca.fmax(v.seen_q, v.free_from), v.free_to) - v.seen_q)
            + v.feedforward
        )
        limited = approach(v.command, torque, v.most_change)
        v.command = v.enabled * blend(v.command, limited, v.torque_gain)

    def _read_parameters(self) -> None:
        values = self.parameters
        declared = np.array([values[f"task.k_{axis}"] for axis in AXES])
        damping = np.array([values[f"task.d_{axis}"] for axis in AXES])
        kinds = ("translational", "rotational")
        self._ceiling = np.repeat([values[f"variable_max_stiffness.{kind}"] for kind in kinds], 3)
        wanted = declared if self._streamed is None else self._streamed
        posture, posture_damping = values["nullspace.stiffness"], values["nullspace.damping"]
        margin = values["joint_limit_repulsion.safe_range"]
        self._set(
            stiffness=np.minimum(wanted, self._ceiling),
            damping=np.where(damping > 0, damping, 2 * np.sqrt(declared)),
            error_clip=[values[clip] if values["limit_error"] else UNLIMITED for clip in CLIPS],
            posture_stiffness=posture,
            posture_damping=posture_damping if posture_damping > 0 else 2 * np.sqrt(posture),
            most_posture=values["nullspace.max_tau"],
            free_from=self.arm.lower + margin,
            free_to=self.arm.upper - margin,
            repulsion=values["joint_limit_repulsion.max_torque"] / max(margin, 0.01),
            most_change=values["max_delta_tau"] if values["limit_torques"] else UNLIMITED,
            # A filter's parameter weights the old value, but the torque's weights the new one.
            q_gain=1 - values["filter.q"],
            dq_gain=1 - values["filter.dq"],
            pose_gain=1 - values["filter.target_pose"],
            torque_gain=values["filter.output_torque"],
            enabled=not values["stop_commands"],
            feedforward=0.0,
        )
