"""Keeping the rest pose clear of joint limits and singular poses."""

import numpy as np

from comanip.arrays import Array
from comanip.control.settings import LimitSettings
from comanip.model.arm import Arm

PROBE = 1e-3  # of the way to the rest pose, for the singular value's slope


def compute_clear_fraction(arm: Arm, limits: LimitSettings, q: Array, offset: Array) -> float:
    """How much of an offset the hand can follow, orientation held, before it meets a margin.

    An arm already inside a margin may be pulled out of it, but no further in.
    """
    jacobian = _task_jacobian(arm, q)
    eigenvalues, eigenvectors = np.linalg.eigh(jacobian @ jacobian.T)
    twist = np.concatenate([offset, np.zeros(3)])[: len(jacobian)]
    joint_step = jacobian.T @ (eigenvectors @ (twist @ eigenvectors / (eigenvalues + 1e-9)))

    # The square of the least singular value falls in proportion to the hand's travel.
    probed = eigenvectors[:, 0] @ _task_jacobian(arm, q + PROBE * joint_step)
    singular_loss = (eigenvalues[0] - probed @ probed) / PROBE

    room = np.concatenate(
        [
            arm.upper - limits.joint_margin - q,
            q - arm.lower - limits.joint_margin,
            [eigenvalues[0] - limits.singularity_margin**2],
        ]
    ).clip(min=0)
    needed = np.concatenate([joint_step, -joint_step, [singular_loss]])
    short = needed > room
    return float((room[short] / needed[short]).min(initial=1.0))


def _task_jacobian(arm: Arm, q: Array) -> Array:
    """An arm with fewer than six joints cannot hold its orientation."""
    return arm.jacobian(q)[: 6 if len(q) >= 6 else min(3, len(q))]
