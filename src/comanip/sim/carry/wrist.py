"""What a carrying person does besides pushing: they turn the hand, and tap on it."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.sim.arms.hand import Hand
from comanip.sim.people.intent import STEP

STIFFNESS, DAMPING = 8.0, 0.4  # N·m/rad, N·m·s/rad
INSISTENCE = 3.0  # 1/s at which an error that stays becomes a steady effort
MOST_TORQUE = 4.0  # N·m
STEERING_STEPS = 4  # between two changes of the muscles' pull
TAP_STEPS, TAP_PERIOD = 50, 300


class Wrist:
    """A spring towards an orientation that turns smoothly to the one wanted."""

    def __init__(self, hand: Hand) -> None:
        self._hand = hand
        self._from, self._turn, self._duration = hand.rotation, np.zeros(3), 1.0
        self._steps = 0
        self._gripping = False
        self._effort, self._pull, self._tap = np.zeros((3, 3))
        self._tap_steps = 2 * TAP_PERIOD

    def turn_to(self, rotation: Array, duration: float) -> None:
        self._from = self._hand.rotation
        self._turn, self._duration = pin.log3(rotation @ self._from.T), duration
        self._steps, self._gripping = 0, True
        self._effort = np.zeros(3)

    def let_go(self) -> None:
        self._gripping = False

    def tap_twice(self, force: Array) -> None:
        self._tap, self._tap_steps = force, 0

    def add_to(self, wrench: Array) -> None:
        """Add the next step's force and torque on the hand."""
        self._tap_steps += 1
        if self._tap_steps < 2 * TAP_PERIOD and self._tap_steps % TAP_PERIOD < TAP_STEPS:
            wrench[:3] += self._tap
        if self._gripping:
            if self._steps % STEERING_STEPS == 0:
                self._steer()
            self._steps += 1
            wrench[3:] += self._pull - DAMPING * self._hand.twist[3:]

    def _steer(self) -> None:
        progress = minimum_jerk_progress(min(self._steps * STEP / self._duration, 1.0))
        meant = pin.exp3(progress * self._turn) @ self._from
        spring = STIFFNESS * pin.log3(meant @ self._hand.rotation.T)
        pull = spring + self._effort
        self._pull = np.fmin(np.fmax(pull, -MOST_TORQUE), MOST_TORQUE)
        if progress == 1:
            self._effort = self._effort + INSISTENCE * STEERING_STEPS * STEP * (
                self._pull - self._effort
            )
