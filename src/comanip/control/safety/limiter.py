"""The limits that every command passes through, whoever asked for it."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.clearance import compute_clear_fraction, compute_stretch_offset
from comanip.control.safety.workspace import Workspace
from comanip.control.spring import LIMP, Spring
from comanip.messages import Command, State
from comanip.model.arm import Arm

BRAKE_ONSET = 0.9  # of the speed limit, so that the brake bites before the limit is passed
BRAKE_DAMPING = 120.0  # N·s/m
COMMAND_LAG = 0.02  # s; how long a command may be in force after the state that it answers
DRIFT = 0.0003  # m by which a hand that swerves or speeds up may stretch the spring meanwhile


class Limiter:
    """Turns the spring that is asked for into a safe command.

    Each limit on the rest position only shortens its offset from the hand, so none undoes another.
    """

    def __init__(self, arm: Arm, config: Config, state: State) -> None:
        self._arm = arm
        self._limits = config.limits
        self._workspace = Workspace(arm, config.limits)
        self._rotational = np.full(3, config.task.rotational_stiffness)
        self._rest = state.position
        self._orientation = state.orientation
        self._stiffness = np.zeros(3)
        self.force = np.zeros(3)  # N, that the last command puts on the hand

    def command(
        self, stamp: float, dt: float, state: State, spring: Spring, walls: bool
    ) -> Command:
        """The command that follows the last one after `dt` seconds, for a fresh state."""
        spring = self._discard_nonsense(spring)
        stiffness = self._limit_stiffness(spring.stiffness)
        force = stiffness * (spring.rest - state.position)
        protection = self._brake(state.velocity)
        if walls:
            protection += self._limits.max_stiffness * self._find_way_back(state)
        if protection.any():
            # A strategy must not outweigh the protection, only act across it.
            direction = protection / np.linalg.norm(protection)
            force = force - min(force @ direction, 0) * direction + protection
            stiffness = np.where(force != 0, self._limits.max_stiffness, stiffness)

        offset = np.divide(force, stiffness, out=np.zeros(3), where=stiffness > 0)
        if offset.any():
            offset = self._limit_speed(self._limit_force(offset, state), state.position, dt)
            offset = self._limit_workspace(offset, state)
            offset = self._limit_clearance(offset, state)
        self._orientation = self._limit_twist(state.orientation)
        return self._emit(stamp, state, offset, self._limit_stiffness_rate(stiffness, dt))

    def release(self, stamp: float, last_state: State) -> Command:
        """No pull at all, for when the hand's position is not known."""
        return self._emit(stamp, last_state, np.zeros(3), np.zeros(3))

    def _emit(self, stamp: float, state: State, offset: Array, stiffness: Array) -> Command:
        self._rest, self._stiffness = state.position + offset, stiffness
        self.force = stiffness * offset
        all_axes = np.concatenate([stiffness, self._rotational])
        return Command(stamp, self._rest, self._orientation, all_axes)

    def _discard_nonsense(self, spring: Spring) -> Spring:
        sane = np.abs(spring.rest).max() < 1e3 and np.isfinite(spring.stiffness).all()
        return spring if sane else LIMP

    def _find_way_back(self, state: State) -> Array:
        """The box's corners are out of reach, so a hand on a wall could slide into the stretch."""
        offset = self._workspace.compute_wall_offset(state)
        if offset.any():
            offset += compute_stretch_offset(self._arm, self._limits, state)
        return offset

    def _brake(self, velocity: Array) -> Array:
        speed = math.hypot(*velocity)
        excess = speed - BRAKE_ONSET * self._limits.max_speed
        return -BRAKE_DAMPING * excess / speed * velocity if excess > 0 else np.zeros(3)

    def _limit_stiffness(self, stiffness: Array) -> Array:
        return stiffness.clip(0, self._limits.max_stiffness)

    def _limit_stiffness_rate(self, stiffness: Array, dt: float) -> Array:
        return np.minimum(stiffness, self._stiffness + self._limits.stiffness_rate * dt)

    def _limit_force(self, offset: Array, state: State) -> Array:
        """Bound the offset for the greatest stiffness, not the present one.

        The force then holds whichever stiffness the controller has: pose and stiffness travel
        apart, and a stiffness service can hang.
        """
        length = math.hypot(*offset)
        retreat = max(-COMMAND_LAG * float(state.velocity @ offset) / length, 0)
        longest = max(self._limits.max_force / self._limits.max_stiffness - retreat - DRIFT, 0)
        return offset * min(longest / length, 1)

    def _limit_speed(self, offset: Array, hand: Array, dt: float) -> Array:
        """The rest position may fall back towards the hand at once, but leaves it slowly."""
        previous = self._rest - hand
        free = offset.clip(np.minimum(previous, 0), np.maximum(previous, 0))
        length = math.hypot(*(offset - free))
        longest = self._limits.max_speed * dt
        return offset if length <= longest else free + (offset - free) * longest / length

    def _limit_workspace(self, offset: Array, state: State) -> Array:
        return self._workspace.clip_offset(state.position, offset)

    def _limit_clearance(self, offset: Array, state: State) -> Array:
        return offset * compute_clear_fraction(self._arm, self._limits, state.q, offset)

    def _limit_twist(self, hand: Array) -> Array:
        """The held orientation, slipped towards the hand's if that is far. Its sign never flips."""
        held = self._orientation
        cosine = float(held @ hand)
        slack = self._limits.max_twist / 2  # quaternions turn by half the angle
        if abs(cosine) >= math.cos(slack):
            return held
        hand = math.copysign(1, cosine) * hand
        away = held - abs(cosine) * hand
        return math.cos(slack) * hand + math.sin(slack) * away / np.linalg.norm(away)
