"""The external force and torque from the arm's motion and what we commanded.

This is its model of the joints, for arrays or, given CasADi's functions, for symbols.
"""

from types import ModuleType
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm

SMOOTHING_TIME = 0.015  # s
SLIDING_SPEED = 0.02  # rad/s; a slower joint may be stuck, and its friction has no known sign
MODEL_ERROR = 0.08  # N·m on each joint, whatever is known of it
FRICTION_ERROR = 0.15  # of a sliding joint's calibrated friction
STUCK_ERROR = 0.7  # of a stuck one's
UNKNOWN_FRICTION = 0.8  # N·m on the strongest joint of an uncalibrated arm
POSTURE_TORQUE = 1.0  # N·m that the controller may spend on the elbow, which moves no hand
USUAL_WRENCH = np.repeat([40.0, 3.0], 3)  # N, N·m; bounds what is found near a singularity


def compute_null_space(jacobian: Any, solve: Any = np.linalg.solve) -> Any:
    """Projects joint torques onto those that no force or torque at the hand makes."""
    moving = jacobian.T @ solve(jacobian @ jacobian.T + 1e-6 * np.eye(6), jacobian)
    return np.eye(moving.shape[0]) - moving


def compute_torque_noise(
    jacobian: Any, friction_variance: Any, solve: Any = np.linalg.solve, library: ModuleType = np
) -> Any:
    """The covariance of the joint torques that no model of ours explains."""
    posture = POSTURE_TORQUE**2 * compute_null_space(jacobian, solve)
    return posture + library.diag(MODEL_ERROR**2 + friction_variance)


def compute_friction(dry: Any, viscous: Any, dq: Any, library: ModuleType = np) -> Any:
    return dry * library.tanh(dq / SLIDING_SPEED) + viscous * dq


def find_friction_error(arm: Arm) -> Array:
    """How far each sliding joint's friction may be from our belief, in N·m."""
    unknown = UNKNOWN_FRICTION * np.sqrt(arm.max_torque / arm.max_torque.max())
    return FRICTION_ERROR * arm.friction if arm.calibrated else unknown
