"""Taking on part of the arm's inertia, judged from the hand's own acceleration."""

import math
from typing import ClassVar

import numpy as np

from comanip.arrays import Array
from comanip.control.messages import State
from comanip.control.strategies.lead import ArmLoad

CRAWL = 0.02  # m/s; a slower hand has no heading to speak of


class Easing:
    """Feeding acceleration back can make an arm oscillate, so this adds energy only once.

    It pushes while the hand first gathers speed, and always with less than the inertia takes.
    From the first peak of speed on it only brakes the hand or steers it, which adds none.
    """

    launch_share: ClassVar[float] = 0.8
    launch_time: ClassVar[float] = 1.0  # s in which that share shrinks by a factor of e
    braking_share: ClassVar[float] = 0.65
    steering_share: ClassVar[float] = 0.3
    smoothing_time: ClassVar[float] = 0.012  # s

    def __init__(self, load: ArmLoad) -> None:
        self._load = load
        self._state: State | None = None
        self._launched = -math.inf
        self._push: Array | None = None

    def compute_force(self, state: State) -> Array:
        """The force, in N. Call it with every state."""
        self._observe(state)
        if self._push is None:
            return np.zeros(3)
        speed = math.hypot(*state.velocity)
        heading = state.velocity / max(speed, 1e-9)
        along = float(heading @ self._push)
        if along < 0:
            self._launched = -math.inf
        launch = self.launch_share * math.exp((self._launched - state.stamp) / self.launch_time)
        forward = along * (launch if along > 0 else self.braking_share)
        sideways = self.steering_share * (self._push - along * heading)
        return speed / (speed + CRAWL) * (forward * heading + sideways)

    def _observe(self, state: State) -> None:
        """Follow the net force that changes the hand's motion."""
        last, self._state = self._state, state
        if last is None:
            self._launched = state.stamp
        elif (dt := state.stamp - last.stamp) > 0:
            changes = state.velocity - last.velocity, state.angular_velocity - last.angular_velocity
            push = self._load.compute_push(*changes) / dt
            before = push if self._push is None else self._push
            self._push = before + dt / (dt + self.smoothing_time) * (push - before)
