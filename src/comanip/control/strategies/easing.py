"""Taking on part of the arm's own load, judged from the hand's motion alone."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.control.dynamics import HandDynamics
from comanip.control.strategies.lead import split_along
from comanip.messages import State

CRAWL = 0.02  # m/s; a slower hand has no heading to speak of
LAUNCH_TIME = 2.5  # s in which the help with speeding up shrinks by a factor of e
SMOOTHING_TIME = 0.015  # s


class Easing:
    """Feeding acceleration back can make an arm oscillate, so this adds energy only once.

    It pushes while the hand first gathers speed. From the first peak of speed on it only brakes
    the hand or steers it. The shares are of the force that this takes, and must be under 1. Drag
    has the same share as braking, so that an arm that is let go slows down as a limp one does.
    """

    def __init__(self, load: HandDynamics, launch: float, braking: float, steering: float) -> None:
        self._load = load
        self._launch, self._braking, self._steering = launch, braking, steering
        self._state: State | None = None
        self._launched = -math.inf
        self._push: Array | None = None

    def compute_force(self, state: State) -> Array:
        """The force, in N. Call it with every state."""
        self._observe(state)
        if self._push is None:
            return np.zeros(3)
        along, heading, across = split_along(self._push, state.velocity)
        if along < 0:
            self._launched = -math.inf
        launch = self._launch * math.exp((self._launched - state.stamp) / LAUNCH_TIME)
        speed = math.hypot(*state.velocity)
        inertia = (
            launch if along > 0 else self._braking
        ) * along * heading + self._steering * across
        drag = self._braking * self._load.compute_drag(state.velocity)
        return speed / (speed + CRAWL) * inertia + drag

    def _observe(self, state: State) -> None:
        """Follow the net force that changes the hand's motion."""
        last, self._state = self._state, state
        if last is None:
            self._launched = state.stamp
        elif (dt := state.stamp - last.stamp) > 0:
            changes = state.velocity - last.velocity, state.angular_velocity - last.angular_velocity
            push = self._load.compute_push(*changes) / dt
            before = push if self._push is None else self._push
            self._push = before + dt / (dt + SMOOTHING_TIME) * (push - before)
