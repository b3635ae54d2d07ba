"""Noticing a person who keeps pulling against the spring."""

import math

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.forces import compute_hand_inertia, compute_mean_force
from comanip.messages import State
from comanip.model.arm import Arm

WINDOW = 0.04  # s


class ConflictWatch:
    """The part of the spring's force that moves nothing is what the person resists with."""

    def __init__(self, arm: Arm, config: Config, state: State) -> None:
        self._limits = config.limits
        self._damping = config.controller.damping
        self._inertia = compute_hand_inertia(arm, state.q)
        self._window_start = state
        self._resisted_time = 0.0

    def should_yield(self, state: State, spring_force: Array) -> bool:
        elapsed = state.stamp - self._window_start.stamp
        if elapsed >= WINDOW:
            moving = compute_mean_force(self._inertia, self._damping, self._window_start, state)
            self._window_start = state
            pull = math.hypot(*spring_force)
            threshold = min(self._limits.yield_force, self._limits.max_force / 2)
            resisted = pull > threshold and pull - moving @ spring_force / pull > threshold
            # It runs down instead of resetting, so that tugging on and off counts too.
            self._resisted_time = max(self._resisted_time + (elapsed if resisted else -elapsed), 0)
        return self._resisted_time >= self._limits.yield_time
