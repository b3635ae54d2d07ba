"""How far the hand is from joint limits and singular poses, and whether a goal can be reached."""

import math
from dataclasses import replace

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.control.safety.workspace import Workspace
from comanip.messages import State
from comanip.model.arm import Arm
from comanip.model.joint_limits import JointLimits
from comanip.settings.limits import LimitSettings

PROBE = 1e-4  # m, for the singular value's slope
JOINT_LEAD = 0.1  # s; a joint's top speed is taken where the joint will be by then
DRIVEN_SPEED, DRIVE_TIME = 0.8, 0.12  # of that speed, which a pull may bring about in so many s
LEAST_MASS = 0.1 * np.eye(3)  # kg, along what an arm with few joints cannot do
LEAST_SWING = 0.02  # rad/s
STRIDE = 0.02  # m; the joints follow a straight line in steps of this length
TOLERANCE = 0.003  # m


class Clearance:
    """The margins at one posture, and how a move with the orientation held uses them up.

    There is one margin for each joint's upper limit, then for each lower one, in rad, and last
    one for the square of the Jacobian's least singular value, which is in proportion to travel.
    """

    def __init__(
        self, arm: Arm, limits: LimitSettings, joint_limits: JointLimits, state: State
    ) -> None:
        q = state.q
        jacobian = _task_jacobian(arm, q)
        squares, directions = np.linalg.eigh(jacobian @ jacobian.T)
        twists = np.zeros((len(squares), 6))
        twists[:, : len(squares)] = directions.T
        inverse = jacobian.T @ (directions / (squares + 1e-9)) @ twists
        self._q, joint_steps = q, inverse[:, :3]  # rad/m
        self._turn_slopes = np.vstack((inverse[:, 3:], -inverse[:, 3:]))
        outwards = twists[0, :3] / (math.hypot(*twists[0, :3]) + 1e-9)
        probed = directions[:, 0] @ _task_jacobian(arm, q + PROBE * joint_steps @ outwards)
        singular_loss = (squares[0] - probed @ probed) / PROBE * outwards
        self.slopes = np.vstack((joint_steps, -joint_steps, singular_loss))  # per m
        self.room = np.concatenate(
            (
                arm.upper - limits.joint_margin - q,
                q - arm.lower - limits.joint_margin,
                [squares[0] - limits.singularity_margin**2],
            )
        )
        lowest, highest = joint_limits.compute_speed_range(q + JOINT_LEAD * state.dq)
        self.top_speeds = np.concatenate((highest, -lowest))  # rad/s, towards each limit
        inertia = joint_steps.T @ arm.mass_matrix(q, check=False) @ inverse
        mobility = np.linalg.inv(inertia[:, :3] + LEAST_MASS)
        self._speed_gains = DRIVE_TIME * self.slopes[:-1] @ mobility  # rad/s per N
        self._swing = mobility @ inertia[:, 3:]  # m/rad

    def remove_swing(self, state: State) -> State:
        """The state with the velocity that the hand keeps once its wrist has stopped swinging.

        A light wrist swings so fast that a late brake on the hand's own velocity would feed it.
        """
        if math.hypot(*state.angular_velocity.tolist()) < LEAST_SWING:
            return state
        return replace(state, velocity=state.velocity + self._swing.dot(state.angular_velocity))

    def compute_room(self, travel: Array) -> Array:
        """What is left of each margin once the hand has moved this far, in m."""
        return self.room - self.slopes.dot(travel)

    def compute_clear_fraction(self, travel: Array, offset: Array) -> float:
        """How much of a further offset the hand can follow before it meets a margin.

        An arm already inside a margin may be pulled out of it, but no further in.
        """
        return _find_fraction(self.compute_room(travel), self.slopes.dot(offset))

    def compute_safe_drive(self, velocity: Array, pull: Array) -> float:
        """How much of a force, in N, leaves every joint clear of its top speed a moment later."""
        room = DRIVEN_SPEED * self.top_speeds - self.slopes[:-1].dot(velocity)
        return _find_fraction(room, self._speed_gains.dot(pull))

    def compute_clear_turn(self, q: Array, made: Array, turn: Array, reserve: float) -> float:
        """The same for a rotation vector that follows the one `made`, keeping `reserve` rad."""
        room = self.room[:-1] - np.concatenate((q - self._q, self._q - q)) - reserve
        return _find_fraction(room - self._turn_slopes @ made, self._turn_slopes @ turn)


def follow_line(arm: Arm, limits: LimitSettings, q: Array, target: Array) -> Array | None:
    """The joints after a straight move with the orientation held. None if a margin stops it."""
    start = arm.hand_placement(q).copy()
    strides = int(math.dist(target, start.translation) / STRIDE) + 2
    least_singular, least_room = limits.singularity_margin, limits.joint_margin
    for index, point in enumerate([*np.linspace(start.translation, target, strides), target]):
        hand, jacobian = arm.hand_placement(q).copy(), _task_jacobian(arm, q)
        twist = np.append(point - hand.translation, pin.log3(start.rotation @ hand.rotation.T))
        step, _, _, singular = np.linalg.lstsq(jacobian, twist[: len(jacobian)], None)
        room = np.minimum(q - arm.lower, arm.upper - q).min()
        if index == 0:  # An arm that starts inside a margin may leave it.
            least_singular, least_room = (
                min(least_singular, 0.9 * singular[-1]),
                min(least_room, room - 1e-3),
            )
        if singular[-1] < least_singular or room < least_room:
            return None
        q = q + step
    return q if math.dist(arm.hand_placement(q).translation, target) < TOLERANCE else None


def explain_unreachable(arm: Arm, limits: LimitSettings, q: Array, goal: Array) -> str:
    """Why the robot must not lead to this goal. Empty if it may."""
    workspace = Workspace(arm, limits)
    place = f"The goal, at {workspace.in_base_frame(goal).round(2).tolist()} m from the base,"
    if not workspace.contains(goal):
        return f"{place} is outside limits.workspace_min and limits.workspace_max."
    if follow_line(arm, limits, q, workspace.pull_inside(goal)) is None:
        return f"{place} is out of reach with the hand's orientation held: choose a nearer one."
    return ""


def _find_fraction(room: Array, needed: Array) -> float:
    return 1 / max(1.0, *(needed / np.maximum(room, 1e-12)).tolist())


def _task_jacobian(arm: Arm, q: Array) -> Array:
    """An arm with fewer than six joints cannot hold its orientation."""
    return arm.jacobian(q, check=False)[: 6 if len(q) >= 6 else min(3, len(q))]
