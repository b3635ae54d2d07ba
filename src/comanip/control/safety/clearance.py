"""Keeping the rest pose clear of joint limits and singular poses."""

import numpy as np

from comanip.arrays import Array
from comanip.control.safety.workspace import LOOK_AHEAD
from comanip.messages import State
from comanip.model.arm import Arm
from comanip.settings.limits import LimitSettings

PROBE = 1e-3  # of the way to the rest pose, for the singular value's slope
NUDGE = 0.01  # m


class _Posture:
    """What follows, to first order, if the hand moves with its orientation held."""

    def __init__(self, arm: Arm, q: Array) -> None:
        self._arm, self._q = arm, q
        self._jacobian = _task_jacobian(arm, q)
        self.squares, self.directions = np.linalg.eigh(self._jacobian @ self._jacobian.T)

    def compute_joint_step(self, offset: Array) -> Array:
        twist = np.concatenate([offset, np.zeros(3)])[: len(self._jacobian)]
        shares = twist @ self.directions / (self.squares + 1e-9)
        return self._jacobian.T @ (self.directions @ shares)

    def compute_singular_loss(self, joint_step: Array) -> float:
        """The fall in the least singular value's square, which is in proportion to the travel."""
        probed = self.directions[:, 0] @ _task_jacobian(self._arm, self._q + PROBE * joint_step)
        return (self.squares[0] - probed @ probed) / PROBE


def compute_clear_fraction(arm: Arm, limits: LimitSettings, q: Array, offset: Array) -> float:
    """How much of an offset the hand can follow, orientation held, before it meets a margin.

    An arm already inside a margin may be pulled out of it, but no further in.
    """
    posture = _Posture(arm, q)
    joint_step = posture.compute_joint_step(offset)
    room = np.concatenate(
        [
            arm.upper - limits.joint_margin - q,
            q - arm.lower - limits.joint_margin,
            [posture.squares[0] - limits.singularity_margin**2],
        ]
    ).clip(min=0)
    needed = np.concatenate([joint_step, -joint_step, [posture.compute_singular_loss(joint_step)]])
    short = needed > room
    return float((room[short] / needed[short]).min(initial=1.0))


def compute_stretch_offset(arm: Arm, limits: LimitSettings, state: State) -> Array:
    """The way back from a soft wall before the nearest singular pose, in m. Zero far from one."""
    posture = _Posture(arm, state.q)
    weakest = np.concatenate([posture.directions[:, 0], np.zeros(2)])[:3]
    weakest /= np.linalg.norm(weakest) + 1e-9
    slope = posture.compute_singular_loss(posture.compute_joint_step(NUDGE * weakest)) / NUDGE
    outwards = np.sign(slope) * weakest
    room = (posture.squares[0] - limits.singularity_margin**2) / (abs(slope) + 1e-9)
    return -max(limits.wall_depth + LOOK_AHEAD * state.velocity @ outwards - room, 0) * outwards


def _task_jacobian(arm: Arm, q: Array) -> Array:
    """An arm with fewer than six joints cannot hold its orientation."""
    return arm.jacobian(q)[: 6 if len(q) >= 6 else min(3, len(q))]
