"""The force that a motion of the hand takes, and the spring that supplies a force."""

import math

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.messages import State
from comanip.control.spring import Spring
from comanip.model.arm import Arm

REFRESH_TIME = 0.05  # s; the arm's posture changes little in this time
SLIDING_SPEED = 0.05  # rad/s; a slower joint may be stuck, and its friction has no known sign
LEAST_MOBILITY = 1e-3 * np.eye(6)  # 1/kg; keeps the inertia finite along what the arm cannot do
USUAL_LEAD = 0.015  # m from the hand to the rest position, while stiffness is left to spare


class ArmLoad:
    """What the arm costs whoever moves it: inertia, the controller's damping, joint friction."""

    def __init__(self, arm: Arm, config: Config) -> None:
        self._arm = arm
        self._damping = config.controller.damping
        self._stamp = -math.inf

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


def lead_by(force: Array, state: State, stiffness: Array, most: Array) -> Spring:
    """A spring that puts `force` on the hand, as stiff as asked unless the force needs more."""
    needed = math.hypot(*force) / USUAL_LEAD
    stiffness = np.minimum(np.maximum(stiffness, needed), most)
    lead = np.divide(force, stiffness, out=np.zeros(3), where=stiffness > 0)
    return Spring(state.position + lead, stiffness)


def split_along(force: Array, velocity: Array) -> tuple[float, Array, Array]:
    """The force's size along the velocity, the unit vector that way, and the rest of the force."""
    heading = velocity / max(math.hypot(*velocity), 1e-9)
    along = float(heading @ force)
    return along, heading, force - along * heading
