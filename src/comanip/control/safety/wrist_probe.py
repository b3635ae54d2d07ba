"""Seeing that the controller follows its targets, without moving the hand from its place."""

import dataclasses
import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages import Command, State

TORQUE = 3.0  # N·m; several times the friction of a Franka's last joint
TURN_RATE = 0.6  # rad/s, of the target
SEEN_TURN = 0.01  # rad, of the hand
TURN_TIMEOUT = 2.5  # s; Franka's example needs about one
# Signs of a person: a sideways force in N, a new torque in N·m, and a move of the hand in m.
PULL, TWIST, DRAG = 5.0, 1.5, 0.01
SURE = 3.0  # standard deviations of the force's estimate
LEVER = 0.25  # m, from that estimate's error to the torque's


class WristProbe:
    """Turns the target about the tool's axis until the hand follows, then back until it returns.

    It lets go at once when somebody touches the hand.
    """

    def __init__(self, config: Config, state: State) -> None:
        self.followed: bool | None = None  # None until the probe is over
        self.is_touched = False
        self._reach = TORQUE / config.task.rotational_stiffness
        self._max_twist = config.limits.max_twist
        self._start = state
        self._direction = 1
        self._returned = False
        self._angle = 0.0
        self._stamp = self._turn_began = state.stamp

    def turn(self, command: Command, state: State) -> Command:
        """The command with the probe's turn added."""
        if self.is_touched or self._feels_person(state):
            self.is_touched, self.followed = True, False
            return command
        step = TURN_RATE * min(max(command.stamp - self._stamp, 0.0), 0.02)
        self._stamp = command.stamp
        self._follow_turn(_measure_turn(self._start.orientation, state.orientation))
        twist = measure_angle(command.orientation, state.orientation)
        aim = self._direction * max(min(self._reach, self._max_twist - twist), 0.0)
        self._angle = min(max(aim, self._angle - step), self._angle + step)
        if self._direction == 0 and self._angle == 0:
            self.followed = self._returned
        return dataclasses.replace(command, orientation=_turn(command.orientation, self._angle))

    def _feels_person(self, state: State) -> bool:
        """An upright force is no sign of one: it may be a load that is yet to be weighed."""
        doubt = SURE * state.force_spread
        return (
            math.hypot(*state.force[:2].tolist()) > max(PULL, doubt)
            or math.dist(state.torque, self._start.torque) > max(TWIST, LEVER * doubt)
            or math.dist(state.position, self._start.position) > DRAG
        )

    def _follow_turn(self, turned: float) -> None:
        if self._direction == 1 and turned > SEEN_TURN:
            self._direction, self._turn_began = -1, self._stamp
        elif self._direction == -1 and turned < SEEN_TURN / 2:
            self._direction, self._returned = 0, True
        elif not 0 <= self._stamp - self._turn_began < TURN_TIMEOUT:
            self._direction = 0


def measure_angle(one: Array, other: Array) -> float:
    """The angle in rad between two orientations, whichever sign their quaternions have."""
    return 2 * math.acos(min(abs(float(one @ other)), 1.0))


def _turn(orientation: Array, angle: float) -> Array:
    """Turn about the orientation's own z axis."""
    x, y, z, w = orientation
    return math.cos(angle / 2) * orientation + math.sin(angle / 2) * np.array([y, -x, w, -z])


def _measure_turn(start: Array, now: Array) -> float:
    """The angle about `start`'s own z axis, whichever sign the quaternions have."""
    along, across = float(start @ now), float(_turn(start, math.pi) @ now)
    return 2 * math.atan2(math.copysign(1, along) * across, abs(along))
