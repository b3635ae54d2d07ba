"""The external force and torque from the arm's motion and what we commanded."""

import numpy as np
import pinocchio as pin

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


def compute_null_space(jacobian: Array) -> Array:
    """Projects joint torques onto those that no force or torque at the hand makes."""
    moving = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + 1e-6 * np.eye(6), jacobian)
    return np.eye(len(moving)) - moving


def compute_torque_noise(jacobian: Array, friction_variance: Array) -> Array:
    """The covariance of the joint torques that no model of ours explains."""
    posture = POSTURE_TORQUE**2 * compute_null_space(jacobian)
    return posture + np.diag(MODEL_ERROR**2 + friction_variance)


class MomentumObserver:
    """The smoothed change of the joints' momentum that neither command nor friction explains.

    Seven joints tell of six components, and each counts as far as its friction is known.
    """

    def __init__(self, arm: Arm) -> None:
        self._friction, self._damping = arm.friction, arm.damping
        self._weightless = pin.Model(arm.model)
        self._weightless.gravity = pin.Motion.Zero()
        self._data = self._weightless.createData()
        joints = len(arm.ready)
        self._torque = np.zeros(joints)
        self._to_hand = np.zeros((6, joints))
        unknown = UNKNOWN_FRICTION * np.sqrt(arm.max_torque / arm.max_torque.max())
        self._error = FRICTION_ERROR * arm.friction if arm.calibrated else unknown
        self._prior = np.diag(USUAL_WRENCH**-2)
        self.spread = np.inf  # N, the standard deviation of the force's error

    def weigh_joints(self, jacobian: Array, dq: Array) -> None:
        """Call this first, and again as the posture and the speeds change."""
        stuck = STUCK_ERROR * self._friction * (1 - np.tanh(np.abs(dq) / SLIDING_SPEED))
        noise = compute_torque_noise(jacobian, self._error**2 + stuck**2)
        weighted = np.linalg.solve(noise, jacobian.T).T
        covariance = np.linalg.inv(weighted @ jacobian.T + self._prior)
        self._to_hand = covariance @ weighted
        self.spread = float(np.sqrt(covariance[:3, :3].trace()))

    def update(self, dt: float, q: Array, dq: Array, ddq: Array, known: Array) -> Array:
        """`known` is the joint torque of the controller and of the load's weight."""
        residual = self.compute_torque(q, dq, ddq) - known
        self._torque += dt / (dt + SMOOTHING_TIME) * (residual - self._torque)
        return self._to_hand.dot(self._torque)

    def compute_torque(self, q: Array, dq: Array, ddq: Array) -> Array:
        """The joint torques that this motion takes, beside gravity's."""
        friction = self._friction * np.tanh(dq / SLIDING_SPEED) + self._damping * dq
        return pin.rnea(self._weightless, self._data, q, dq, ddq) + friction
