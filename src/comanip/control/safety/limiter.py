"""The limits that every command passes through, whoever asked for it."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.clearance import Clearance
from comanip.control.safety.hold import compute_blind_stiffness, place_blind_hold
from comanip.control.safety.walls import Walls
from comanip.control.safety.workspace import Workspace
from comanip.control.safety.wrist import HELD, Turning, Wrist
from comanip.control.spring import LIMP, Spring
from comanip.messages import NO_WRENCH, ZERO, Command, State
from comanip.model import GRAVITY
from comanip.model.arm import Arm
from comanip.model.joint_limits import JointLimits

CLEARANCE_RANGE = 0.05  # rad that the joints may turn before the margins are worked out anew
LONGEST_LEVER = 0.15  # m from the hand to the centre of a weighed load
FARTHEST_REST = 1e3  # m


class Limiter:
    """Turns the spring that is asked for into a safe command.

    The protections are forces that add up: the hold first, then the brake and the walls. A pull
    may act across them but never against them, and gets what they leave of `limits.max_force`.
    """

    def __init__(self, arm: Arm, config: Config) -> None:
        self.workspace = Workspace(arm, config.limits)
        self.pull = ZERO  # N, that the last command adds beyond the protections
        self.carried_force = 0.0  # N upwards, with which a hold or a wall keeps the hand's height
        self.is_blocked = False  # whether a wall or a margin held the last pull back
        self._arm, self._limits = arm, config.limits
        self._joint_limits = JointLimits(arm)
        self._walls = Walls(config.limits, self.workspace)
        self._rotational = np.full(3, config.task.rotational_stiffness)
        self._support = NO_WRENCH
        weight = GRAVITY * config.limits.max_load
        self._most_support = weight * np.array([0.0, 0.0, 1.0, LONGEST_LEVER, LONGEST_LEVER, 0.0])
        self._stiffness = ZERO
        self._pull_rest: Array | None = None
        self._wrist = Wrist(config)
        self._clearance: tuple[Clearance, State] | None = None

    @property
    def orientation(self) -> Array | None:
        """The one that the controller holds."""
        return self._wrist.held

    @property
    def is_turning(self) -> bool:
        return self._wrist.is_turning

    def set_support(self, wrench: Array) -> None:
        """Carry a weighed load from now on, with this force and this torque about the hand."""
        most = self._most_support if math.isfinite(sum(wrench.tolist())) else NO_WRENCH
        self._support = np.fmin(np.fmax(wrench, -most), most)

    def command(
        self, dt: float, state: State, spring: Spring, holds: bool = False, turning: Turning = HELD
    ) -> Command:
        """The command that follows the last one after `dt` seconds, for a fresh state.

        If the spring `holds`, it is a protection, and the hand may be dragged out of the box.
        """
        limits = self._limits
        clearance, travel = self._update_clearance(state)
        state = clearance.remove_swing(state)
        walls = self._walls.compute_walls(state, clearance, travel, armed=not holds)
        brake = self._walls.compute_brake(state)
        protections = [self._limit_force(f) for f in (*walls, brake) if f is not None]
        force = ZERO
        if holds:
            hold = spring.stiffness * (spring.rest - state.position)
            # The weight comes first: a load that sinks has no floor but the table.
            force = self._limit_force(np.array([0.0, 0.0, hold[2]]))
            protections.append(hold - force)
        if protections:
            force = self._add_within_limit(force, sum(protections[1:], protections[0]))
        self.carried_force = float(force[2]) if abs(state.velocity[2]) < 0.05 else 0.0

        stiffness = spring.stiffness if holds else ZERO
        self.pull, self.is_blocked = ZERO, False
        if holds or spring is LIMP or not self._makes_sense(spring):
            self._pull_rest = state.position
        else:
            stiffness = self._limit_stiffness(spring.stiffness)
            offset = self._limit_speed(spring.rest - state.position, state.position, dt)
            wanted = self._limit_force(stiffness * offset)
            pull = self._give_way(wanted, protections)
            pull = self._limit_clearance(self._limit_workspace(pull, state), clearance, travel)
            self.is_blocked = bool(walls) or bool(pull.dot(pull) < 0.5 * (wanted.dot(wanted)))
            pull = self._limit_joint_speeds(pull, clearance, state)
            self.pull = self._add_within_limit(force, pull) - force
            self._pull_rest = state.position + _divide(self.pull, stiffness)
            force = force + self.pull

        offset = ZERO if force is ZERO else _divide(force, stiffness)
        if protections or (
            any(force.tolist()) and not self.workspace.contains(state.position + offset)
        ):
            stiffness = np.where(force != 0, limits.max_stiffness, stiffness)
            offset = _divide(force, stiffness)
        orientation = self._wrist.update(dt, state, clearance, turning)
        return self._emit(state.stamp, dt, state.position + offset, stiffness, orientation)

    def hold_blind(self, stamp: float, dt: float, last_state: State) -> Command:
        """The command for when the hand's position is not known, or no other will follow."""
        self._pull_rest, self.pull = None, ZERO
        rest = place_blind_hold(self._limits, last_state, self.carried_force)
        hand = last_state.position
        rest = hand + self.workspace.clip_offset(hand, rest - hand)
        orientation = self._wrist.hold_blind(last_state)
        return self._emit(stamp, dt, rest, compute_blind_stiffness(self._limits), orientation)

    def _emit(self, stamp: float, dt: float, rest: Array, stiffness: Array, turn: Array) -> Command:
        self._stiffness = self._limit_stiffness_rate(stiffness, dt)
        all_axes = np.concatenate((self._stiffness, self._rotational))
        return Command(stamp, rest, turn, all_axes, self._support)

    def _update_clearance(self, state: State) -> tuple[Clearance, Array]:
        known = self._clearance
        if known is None or math.dist(state.q.tolist(), known[1].q.tolist()) > CLEARANCE_RANGE:
            known = self._clearance = (
                Clearance(self._arm, self._limits, self._joint_limits, state),
                state,
            )
        return known[0], state.position - known[1].position

    def _makes_sense(self, spring: Spring) -> bool:
        size = sum(map(abs, spring.rest.tolist()))
        return size < FARTHEST_REST and math.isfinite(sum(spring.stiffness.tolist()))

    def _limit_stiffness(self, stiffness: Array) -> Array:
        return np.minimum(np.maximum(stiffness, 0.0), self._limits.assist_stiffness)

    def _limit_stiffness_rate(self, stiffness: Array, dt: float) -> Array:
        return np.minimum(stiffness, self._stiffness + self._limits.stiffness_rate * dt)

    def _limit_force(self, force: Array) -> Array:
        size, most = math.hypot(*force.tolist()), self._limits.max_force
        return force if size <= most else force * (most / size)

    def _add_within_limit(self, force: Array, extra: Array) -> Array:
        """`force`, and as much of `extra` as the force limit has room for."""
        total, most = force + extra, self._limits.max_force
        if math.hypot(*total.tolist()) <= most or not any(extra.tolist()):
            return total
        size, overlap = float(extra.dot(extra)), float(force.dot(extra))
        spare = max(most**2 - float(force.dot(force)), 0.0)
        return force + extra * ((math.sqrt(overlap**2 + size * spare) - overlap) / size)

    def _give_way(self, pull: Array, protections: list[Array]) -> Array:
        for protection in protections:
            pull = (
                pull
                - min(float(pull.dot(protection)), 0.0) / (protection.dot(protection)) * protection
            )
        # In a corner, clearing one wall can lead into another.
        return pull if all(pull.dot(protection) > -1e-9 for protection in protections) else ZERO

    def _limit_speed(self, offset: Array, hand: Array, dt: float) -> Array:
        """The rest position may fall back towards the hand at once, but leaves it slowly."""
        previous = ZERO if self._pull_rest is None else self._pull_rest - hand
        free = np.minimum(np.maximum(offset, np.minimum(previous, 0.0)), np.maximum(previous, 0.0))
        length, longest = math.hypot(*(offset - free).tolist()), self._limits.max_speed * dt
        return offset if length <= longest else free + (offset - free) * (longest / length)

    def _limit_workspace(self, pull: Array, state: State) -> Array:
        stiffness = self._limits.max_stiffness
        return stiffness * self.workspace.clip_pull(state, pull / stiffness)

    def _limit_clearance(self, pull: Array, clearance: Clearance, travel: Array) -> Array:
        return pull * clearance.compute_clear_fraction(travel, pull / self._limits.max_stiffness)

    def _limit_joint_speeds(self, pull: Array, clearance: Clearance, state: State) -> Array:
        return pull * clearance.compute_safe_drive(state.velocity, pull)


def _divide(force: Array, stiffness: Array) -> Array:
    """The offset that gives a force. There is none on an axis without stiffness."""
    return np.array(
        [f / k if k else 0.0 for f, k in zip(force.tolist(), stiffness.tolist(), strict=True)]
    )
