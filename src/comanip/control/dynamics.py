"""The force that a motion of the hand takes."""

import math

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages import State
from comanip.model.arm import Arm

REFRESH_TIME = 0.05  # s; the arm's posture changes little in this time
SLIDING_SPEED = 0.05  # rad/s; a slower joint may be stuck, and its friction has no known sign
LEAST_MOBILITY = 1e-3 * np.eye(6)  # 1/kg; keeps the inertia finite along what the arm cannot do


class HandDynamics:
    """What the arm costs whoever moves it: inertia, the controller's damping, joint friction."""

    def __init__(self, arm: Arm, config: Config) -> None:
        self._arm = arm
        self._damping = config.controller.damping
        self._stamp = -math.inf
        self._inertia = np.zeros((3, 6))
        self._to_hand = np.zeros((3, len(arm.ready)))
        self._joints_drag = np.zeros(3)

    def update(self, state: State) -> None:
        """Call this first, with each new state."""
        if abs(state.stamp - self._stamp) >= REFRESH_TIME:
            self._stamp = state.stamp
            jacobian = self._arm.jacobian(state.q)
            yielding = np.linalg.solve(self._arm.mass_matrix(state.q), jacobian.T)
            self._inertia = np.linalg.inv(jacobian @ yielding + LEAST_MOBILITY)[:3]
            self._to_hand = self._inertia @ yielding.T
        torque, swing = self._compute_coriolis(state)
        torque += self._arm.friction * np.tanh(state.dq / SLIDING_SPEED)
        self._joints_drag = self._to_hand @ torque - self._inertia @ swing

    @property
    def mass(self) -> Array:
        """The 3×3 mass, in kg, that a person feels while the orientation is held."""
        return self._inertia[:, :3]

    def compute_push(self, acceleration: Array, turning: Array | None = None) -> Array:
        """The force, in N, for this acceleration (m/s²) and angular acceleration (rad/s²).

        The wrist gives way to a sudden push, which then meets a third of the usual mass.
        """
        push = self._inertia[:, :3] @ acceleration
        return push if turning is None else push + self._inertia[:, 3:] @ turning

    def compute_drag(self, velocity: Array) -> Array:
        """The force, in N, that keeps this velocity up against damping, friction and Coriolis."""
        return self._damping * velocity + self._joints_drag

    def _compute_coriolis(self, state: State) -> tuple[Array, Array]:
        """The torques that steady joint speeds take, and the hand's acceleration at them."""
        model, data, q, dq = self._arm.model, self._arm.data, state.q, state.dq
        torque = pin.computeCoriolisMatrix(model, data, q, dq).dot(dq).reshape(-1)
        pin.forwardKinematics(model, data, q, dq, np.zeros(len(q)))
        swing = pin.getFrameClassicalAcceleration(
            model, data, self._arm.tip_id, pin.LOCAL_WORLD_ALIGNED
        )
        return torque, swing.vector
