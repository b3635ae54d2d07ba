"""From a command to what one particular controller must be told, so that all three feel alike."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages import Command, State

POSE_LEAD = 0.02  # s by which a new rest pose is sent ahead of the stiffness that relies on it
NEAR = 0.005  # m from the hand, where a rest position that was far counts as back
TRAIL = 0.1  # s of the hand's motion, by which a rest position may trail or lead it
CATCH_UP_TIME = 0.03  # s in which a filtered rest position is driven to where it should be


class CommandAdapter:
    """A command means a spring with fixed damping that acts at once. Only CRISP is like that.

    Where damping is 2√k, a limp axis keeps the stiffness that gives the configured damping, with
    its rest position on the hand; on a stiff axis the rest position leads, to cancel the excess.
    Where the controller filters, the filter is modelled here and the target is sent ahead of it.
    """

    def __init__(self, config: Config) -> None:
        controller, limits = config.controller.description, config.limits
        self._controller = controller
        self._damping = config.controller.damping
        self._least = controller.compute_least_stiffness(self._damping)
        self._longest_offset = limits.max_force / limits.max_stiffness
        self._most_rise = 2 * limits.stiffness_rate / config.task.rate
        self._max_state_age = limits.max_state_age
        self._longest_pause = config.controller.watchdog_timeout / 2
        self._blind = np.full(3, controller.blind_stiffness)
        self._last: Command | None = None
        self._may_stiffen_from = -math.inf
        # What the controller has, as far as we can tell. At first, assume the worst.
        self._stiffness = np.full(3, limits.max_stiffness)
        self._controller_damping = 2 * np.sqrt(self._stiffness)
        self._rest = np.zeros(3)

    def adapt(self, command: Command, state: State, held: Array | None = None) -> Command:
        """What to send for this command, which answers this state. Call it for every command.

        `held` is the stiffness (N/m along x, y, z) that the controller may still have, because
        its stiffness service has not answered.
        """
        pause = command.stamp - self._last.stamp if self._last else 0.0
        self._follow_controller(state, max(pause, 0.0), held)
        stale = command.stamp - state.stamp > self._max_state_age
        if stale or not 0 <= pause <= self._longest_pause:
            return self.release(command, state)

        wanted, rest, rise = command.stiffness[:3], command.position, self._most_rise
        if self._awaits_pose(command.stamp, state):
            rest, rise = state.position, 0.0
        aim = np.maximum(wanted, self._least)
        if not self._controller.fixed_damping:
            rest = self._place_rest(wanted * (rest - state.position), aim, state, held)
        previous = self._last.stiffness[:3] if self._last else self._blind
        return self._send(command, rest, np.minimum(aim, previous + rise))

    def release(self, command: Command, state: State) -> Command:
        """The least pull that is safe to leave behind, when no fresh rest pose will follow."""
        self._may_stiffen_from = command.stamp + POSE_LEAD
        return self._send(command, state.position, self._blind)

    def compute_pull(self, state: State) -> Array:
        """The force, in N, that the controller now puts on the hand, beyond the usual damping.

        It falls short of what was commanded while a filter catches up, or damping eats into it.
        """
        if self._last is None:
            return np.zeros(3)
        stiffness, damping = self._stiffness, self._controller_damping
        if not self._controller.filter_time:
            stiffness = self._last.stiffness[:3]
            damping = 2 * np.sqrt(stiffness)
        excess = 0.0 if self._controller.fixed_damping else damping - self._damping
        return stiffness * (self._rest - state.position) - excess * state.velocity

    def _send(self, command: Command, rest: Array, stiffness: Array) -> Command:
        all_axes = np.concatenate((stiffness, command.stiffness[3:]))
        self._last = Command(command.stamp, rest, command.orientation, all_axes)
        return self._last

    def _awaits_pose(self, stamp: float, state: State) -> bool:
        """Pose and stiffness travel apart, so stiffness waits until a far rest pose is gone."""
        waiting = stamp < self._may_stiffen_from
        far = NEAR if waiting else 1.5 * self._longest_offset
        if math.dist(self._rest, state.position) > far + TRAIL * math.hypot(*state.velocity):
            self._may_stiffen_from = stamp + POSE_LEAD
        return stamp < self._may_stiffen_from

    def _place_rest(
        self, force: Array, stiffness: Array, state: State, held: Array | None
    ) -> Array:
        # Never less than what the controller may have, so the force is never more than was asked.
        firmest = stiffness if held is None else np.maximum(stiffness, held)
        damping = 2 * np.sqrt(firmest)
        lag = self._controller.filter_time
        if lag:
            firmest, damping = np.maximum(firmest, self._stiffness), self._controller_damping
        excess = np.maximum(damping - self._damping, 0.0)
        offset = self._shorten((force + excess * state.velocity) / firmest)
        if not lag:
            return state.position + offset
        present = self._rest - state.position
        drive = self._shorten(present + (offset - present) * lag / CATCH_UP_TIME)
        return state.position + lag * state.velocity + drive

    def _shorten(self, offset: Array) -> Array:
        length = math.hypot(*offset)
        return offset if length <= self._longest_offset else offset * self._longest_offset / length

    def _follow_controller(self, state: State, dt: float, held: Array | None) -> None:
        """Advance our model of the controller over the time in which the last command held."""
        if self._last is None:
            self._rest = state.position
        elif not self._controller.filter_time:
            self._rest = self._last.position
        else:
            gain = -math.expm1(-dt / self._controller.filter_time)
            target = self._last.stiffness[:3]
            if held is not None:
                target = np.maximum(target, held)
            self._rest = self._rest + gain * (self._last.position - self._rest)
            self._stiffness += gain * (target - self._stiffness)
            self._controller_damping += gain * (2 * np.sqrt(target) - self._controller_damping)
