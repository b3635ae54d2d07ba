"""From a command to what one particular controller must be told, so that all three feel alike."""

import math
from abc import ABC, abstractmethod

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.controllers.parameters import compute_error_clip
from comanip.control.safety.liveness import LOST_STATE
from comanip.messages import NO_WRENCH, Command, State
from comanip.settings.controller import BLIND_STIFFNESS

POSE_LEAD = 0.02  # s by which a new rest pose is sent ahead of the stiffness that relies on it
NEAR = 0.005  # m from the hand, where a rest position that was far counts as back
FAR = 1.8  # times the error clip; an offset that is at the clip on all three axes is √3 times it
TRAIL = 0.1  # s of the hand's motion, by which a rest position may trail or lead it
CATCH_UP_TIME = 0.03  # s in which a filtered rest position is driven to where it should be
STOPPING_TIME = 0.05  # s from stale state until a controller has stopped, delays included
BORNE_SUPPORT = 0.5  # of the force limit: a blind hold bears that, should the load be taken off
STUCK_WEIGHT = 0.4  # of the force limit
SWERVE = 0.1  # of the force limit, kept for a hand that turns or speeds up meanwhile


class CommandAdapter(ABC):
    """A command means a spring with fixed damping that acts at once.

    While `must_stop` is set, the controller cannot keep the arm in place within the force
    limit, and has to be stopped.
    """

    def __init__(self, config: Config) -> None:
        limits = config.limits
        self.must_stop = False
        self.is_stuck = False  # Set this while the stiffness service does not answer.
        self._longest_offset = compute_error_clip(config)
        self._max_stiffness = limits.max_stiffness
        self._most_rise = 2 * limits.stiffness_rate / config.task.rate
        self._max_state_age = limits.max_state_age
        self._may_stiffen_from = -math.inf
        self._sent_stiffness = np.zeros(3)
        self._rest: Array | None = None  # the controller's, as far as we can tell

    @abstractmethod
    def adapt(self, command: Command, state: State, held: Array | None = None) -> Command:
        """What to send for this command, which answers this state. Call it for every command.

        `held` is the stiffness (N/m along x, y, z) that the controller may still have, because
        its stiffness service has not answered.
        """

    @abstractmethod
    def part(self, hold: Command) -> Command:
        """What to leave behind for the blind hold, when no fresh rest pose will follow."""

    def _awaits_pose(self, stamp: float, state: State) -> bool:
        """Pose and stiffness travel apart, so stiffness waits until a far rest pose is gone."""
        if self._rest is None:
            return False
        far = NEAR if stamp < self._may_stiffen_from else FAR * self._longest_offset
        speed = math.hypot(*state.velocity.tolist())
        if math.dist(self._rest.tolist(), state.position.tolist()) > far + TRAIL * speed:
            self._may_stiffen_from = stamp + POSE_LEAD
        self._may_stiffen_from = min(self._may_stiffen_from, stamp + POSE_LEAD)
        return stamp < self._may_stiffen_from

    def _send(self, command: Command, rest: Array, stiffness: Array, support: Array) -> Command:
        self._sent_stiffness = stiffness
        all_axes = np.concatenate((stiffness, command.stiffness[3:]))
        return Command(command.stamp, rest, command.orientation, all_axes, support)


class ClippingAdapter(CommandAdapter):
    """For a controller that clips its error on each axis, as CRISP does.

    The three stiffnesses that it gets have a root sum of squares within `limits.max_stiffness`.
    So whichever command is the last, and wherever the hand then goes, the force limit holds.
    The rest position makes up the difference, so the force is the one that was commanded.
    """

    def adapt(self, command: Command, state: State, held: Array | None = None) -> Command:
        age = command.stamp - state.stamp
        if age > self._max_state_age:
            target = self.part(command)
            self.must_stop &= age > self._max_state_age + LOST_STATE  # A lapse is soon over.
            return target
        self.must_stop = False
        wanted = command.stiffness[:3]
        if self._awaits_pose(command.stamp, state):
            self._rest, stiffness = state.position, np.minimum(wanted, self._sent_stiffness)
            return self._send(
                command, self._rest, self._share_out(stiffness, 0 * wanted), command.support
            )
        if not any(wanted.tolist()):
            self._rest = state.position
            return self._send(command, self._rest, wanted, command.support)
        force = wanted * (command.position - state.position)
        shared = self._share_out(wanted, abs(force) / self._longest_offset)
        self._rest = state.position + force / np.maximum(shared, 1e-9)
        stiffness = np.minimum(shared, self._sent_stiffness + self._most_rise)
        return self._send(command, self._rest, stiffness, command.support)

    def part(self, hold: Command) -> Command:
        self._rest = hold.position
        self.must_stop = (
            abs(hold.support[2]) > BORNE_SUPPORT * self._max_stiffness * self._longest_offset
        )
        stiffness = self._share_out(hold.stiffness[:3], np.zeros(3))
        return self._send(hold, hold.position, stiffness, hold.support)

    def _share_out(self, wanted: Array, needed: Array) -> Array:
        """The stiffness that the force needs, and as much of the wanted one as the bound allows."""
        least = needed * needed
        extra = np.maximum(wanted * wanted - least, 0.0)
        least_sum, extra_sum = sum(least.tolist()), sum(extra.tolist())
        spare = self._max_stiffness**2 - least_sum
        if spare < 0:
            return needed * (self._max_stiffness / math.sqrt(least_sum))
        return np.sqrt(least + (extra if extra_sum <= spare else extra * (spare / extra_sum)))


class UnclippedAdapter(CommandAdapter):
    """For a controller whose damping is 2√k and whose pull grows without bound.

    A limp axis keeps the stiffness that gives the configured damping, with its rest position on
    the hand; on a stiff axis the rest position leads, to cancel the excess. Where the controller
    filters, the filter is modelled here and the target is sent ahead of it.
    """

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        controller = config.controller.description
        self._lag = controller.filter_time
        self._takes_support = bool(controller.support_topic)
        self._damping = config.controller.damping
        self._least = (self._damping / 2) ** 2
        self._longest_offset *= 1 - SWERVE
        self._last: Command | None = None
        self._sent_stiffness = np.full(3, BLIND_STIFFNESS)
        # What the controller has, as far as we can tell. At first, assume the worst.
        self._stiffness = np.full(3, self._max_stiffness)
        self._controller_damping = 2 * np.sqrt(self._stiffness)

    def adapt(self, command: Command, state: State, held: Array | None = None) -> Command:
        self._follow_controller(command.stamp, state, held)
        if command.stamp - state.stamp > self._max_state_age:
            return self.part(command)
        wanted, rise = command.stiffness[:3], self._most_rise
        force = wanted * (command.position - state.position)
        # A stiffness that is stuck low cannot keep a load from sinking or rising.
        weight = STUCK_WEIGHT * self._max_stiffness * self._longest_offset
        self.must_stop = self.is_stuck and abs(force[2]) > weight
        if self._awaits_pose(command.stamp, state):
            force, rise = np.zeros(3), 0.0
        support = command.support if self._takes_support else NO_WRENCH
        force = force + (command.support - support)[:3]
        aim = np.maximum(np.maximum(wanted, abs(force) / self._longest_offset), self._least)
        aim = np.minimum(aim, self._max_stiffness)
        rest = self._place_rest(force, aim, state, held)
        self._last = self._send(
            command, rest, np.minimum(aim, self._sent_stiffness + rise), support
        )
        return self._last

    def part(self, hold: Command) -> Command:
        """As little pull as leaves some damping, until the controller has stopped."""
        self.must_stop = True
        self._may_stiffen_from = hold.stamp + POSE_LEAD
        support = hold.support if self._takes_support else NO_WRENCH
        self._last = self._send(hold, hold.position, np.full(3, BLIND_STIFFNESS), support)
        return self._last

    def _place_rest(
        self, force: Array, stiffness: Array, state: State, held: Array | None
    ) -> Array:
        # Never less than what the controller may have, so the force is never more than was asked.
        firmest = stiffness if held is None else np.maximum(stiffness, held)
        damping = 2 * np.sqrt(firmest)
        if self._lag:
            firmest, damping = np.maximum(firmest, self._stiffness), self._controller_damping
        excess = np.maximum(damping - self._damping, 0.0)
        offset = (force + excess * state.velocity) / firmest
        if not self._lag:
            # If this command is the last, the hand goes on until the controller has stopped.
            ahead = (self._max_state_age + STOPPING_TIME) * state.velocity
            return state.position + self._shorten(ahead + self._shorten(offset - ahead))
        assert self._rest is not None
        present = self._rest - state.position
        drive = present + (self._shorten(offset) - present) * self._lag / CATCH_UP_TIME
        return state.position + self._lag * state.velocity + self._shorten(drive)

    def _shorten(self, offset: Array) -> Array:
        """Bounded for the greatest stiffness, since pose and stiffness may arrive in any order."""
        length = math.hypot(*offset.tolist())
        return offset if length <= self._longest_offset else offset * self._longest_offset / length

    def _follow_controller(self, stamp: float, state: State, held: Array | None) -> None:
        """Advance our model of the controller over the time in which the last command held."""
        if self._last is None or self._rest is None:
            self._rest = state.position
        elif not self._lag:
            self._rest = self._last.position
        else:
            gain = -math.expm1(-max(stamp - self._last.stamp, 0.0) / self._lag)
            target = self._last.stiffness[:3]
            if held is not None:
                target = np.maximum(target, held)
            self._rest = self._rest + gain * (self._last.position - self._rest)
            self._stiffness += gain * (target - self._stiffness)
            self._controller_damping += gain * (2 * np.sqrt(target) - self._controller_damping)


def make_adapter(config: Config) -> CommandAdapter:
    clips = config.controller.description.clips_error
    return ClippingAdapter(config) if clips else UnclippedAdapter(config)
