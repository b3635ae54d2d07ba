"""The force that a motion of the hand takes."""

import math

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages import State
from comanip.model.arm import Arm

REFRESH_TIME = 0.03  # s; the arm's posture and its Coriolis force change little in this time
SLIDING_SPEED = 0.05  # rad/s; a slower joint may be stuck, and its friction has no known sign
LEAST_MOBILITY = 1e-3 * np.eye(6)  # 1/kg; keeps the inertia finite along what the arm cannot do


class HandDynamics:
    """What the arm costs whoever moves it: inertia, the controller's damping, joint friction.

    Friction and rotor inertia are the calibration's. Without one there is no friction.
    """

    def __init__(self, arm: Arm, config: Config) -> None:
        self._arm = arm
        self._controller_damping = config.controller.damping * np.eye(3)
        self._stamp = -math.inf
        self._inertia: Array = np.zeros((3, 6))
        self.mass = np.zeros((3, 3))  # kg, that a person feels while the orientation is held
        self._lever = np.zeros((3, 3))
        self._damping = np.zeros((3, 3))
        self._friction = np.zeros((3, len(arm.ready)))
        self._sliding = np.zeros((len(arm.ready), 3))
        self._coriolis = np.zeros(3)

    def update(self, state: State) -> None:
        """Call this first, with each new state."""
        if abs(state.stamp - self._stamp) < REFRESH_TIME:
            return
        arm, self._stamp = self._arm, state.stamp
        jacobian = arm.jacobian(state.q, check=False)
        yielding = np.linalg.solve(arm.mass_matrix(state.q, check=False), jacobian.T)
        self._inertia = np.asarray(np.linalg.inv(jacobian @ yielding + LEAST_MOBILITY), float)[:3]
        self.mass = self._inertia[:, :3].copy()
        self._lever[:] = np.linalg.solve(self.mass, self._inertia[:, 3:])
        to_hand = self._inertia @ yielding.T
        self._sliding, self._friction = to_hand.T / SLIDING_SPEED, to_hand * arm.friction
        self._damping = self._controller_damping + (to_hand * arm.damping) @ to_hand.T
        torque, swing = self._compute_coriolis(state)
        self._coriolis = to_hand @ torque - self._inertia @ swing

    def compute_push(self, acceleration: Array, turning: Array | None = None) -> Array:
        """The force, in N, for this acceleration (m/s²) and angular acceleration (rad/s²).

        The wrist gives way to a sudden push, which then meets a third of the usual mass.
        """
        push = self.mass.dot(acceleration)
        return push if turning is None else push + self._inertia[:, 3:].dot(turning)

    def compute_bulk_velocity(self, state: State) -> Array:
        """The momentum over the mass. The wrist's ringing is not in it, so it bears more gain."""
        return state.velocity + self._lever.dot(state.angular_velocity)

    def compute_bulk_offset(self, state: State, held: Array) -> Array:
        """How far the bulk is from the hand, in m, while the wrist gives way from `held`."""
        (x, y, z, w), (a, b, c, d) = state.orientation.tolist(), held.tolist()
        scale = math.copysign(2.0, x * a + y * b + z * c + w * d)
        turn = (
            d * x - w * a - y * c + z * b,
            d * y - w * b - z * a + x * c,
            d * z - w * c - x * b + y * a,
        )
        return scale * self._lever.dot(turn)

    def compute_drag(self, velocity: Array) -> Array:
        """The force, in N, that keeps this velocity up against damping, friction and Coriolis."""
        friction = self._friction.dot(np.tanh(self._sliding.dot(velocity)))
        return self._damping.dot(velocity) + friction + self._coriolis

    def compute_friction(self, heading: Array) -> float:
        """The dry friction, in N, against a motion along this unit vector."""
        return float(heading.dot(self._friction).dot(np.sign(self._sliding.dot(heading))))

    def _compute_coriolis(self, state: State) -> tuple[Array, Array]:
        """The torques that steady joint speeds take, and the hand's acceleration at them."""
        model, data, q, dq = self._arm.model, self._arm.data, state.q, state.dq
        torque = pin.computeCoriolisMatrix(model, data, q, dq).dot(dq).reshape(-1)
        pin.forwardKinematics(model, data, q, dq, np.zeros(len(q)))
        swing = pin.getFrameClassicalAcceleration(
            model, data, self._arm.tip_id, pin.LOCAL_WORLD_ALIGNED
        )
        return torque, swing.vector
