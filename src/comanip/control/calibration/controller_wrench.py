"""What the controller put on the hand during a recorded motion, for each delay that it may have."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.controllers.adapter import make_adapter
from comanip.control.estimation.commanded_wrench import CommandedWrench
from comanip.messages import NO_WRENCH, Command, State


def compute_wrenches(
    config: Config, states: Sequence[State], commands: Sequence[Command], delays: Array
) -> Iterator[Array]:
    """A force and a torque for each state.

    The force follows from what the controller was really sent, which can fall short of a command.
    The held orientation hardly moves, so its delay does not count.
    """
    adapter, commanded = make_adapter(config), CommandedWrench(config, config.robot.command_delay)
    waiting, targets, torques = deque(commands), [], []
    for state in states:
        while waiting and waiting[0].stamp <= state.stamp:
            command = waiting.popleft()
            targets.append(adapter.adapt(command, state))
            commanded.note(replace(command, support=NO_WRENCH))
        wrench = commanded.compute(state)
        torques.append((NO_WRENCH if wrench is None else wrench)[3:].copy())

    t, hand, velocity = (
        np.array([getattr(state, name) for state in states])
        for name in ("stamp", "position", "velocity")
    )
    sent, settings = _follow_targets(config, targets)
    for delay in delays:
        stiffness, damping, rest, support = np.hsplit(delay_by(t, sent, settings, delay), [3, 6, 9])
        yield support + np.hstack((stiffness * (rest - hand) - damping * velocity, torques))


def delay_by(t: Array, stamps: Array, values: Array, delay: float) -> Array:
    """The rows of `values` as they were this long before each time in `t`."""
    return np.column_stack([np.interp(t - delay, stamps, column) for column in values.T])


def _follow_targets(config: Config, targets: Sequence[Command]) -> tuple[Array, Array]:
    """Stamps, and the controller's stiffness, damping, rest position and support at each."""
    controller = config.controller.description
    sent = np.array([target.stamp for target in targets])
    stiffness = np.array([target.stiffness[:3] for target in targets])
    damping = 2 * np.sqrt(stiffness)
    if controller.fixed_damping:
        damping[:] = config.controller.damping
    others = [(*target.position, *target.support) for target in targets]
    settings = np.hstack((stiffness, damping, others))
    if controller.filter_time:
        memory = math.exp(-np.diff(sent).mean() / controller.filter_time)
        settings = settings[0] + lfilter([1 - memory], [1, -memory], settings - settings[0], axis=0)
    return sent, settings
