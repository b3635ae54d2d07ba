"""Whoever holds the hand: a spring and a damper along an intended path, or a subject who aims."""

import numpy as np

from comanip.arrays import Array
from comanip.sim.people.intent import STEP, Intent
from comanip.sim.people.subjects import Subject

RELAXING_TIME = 0.1  # s
RELAXED_DAMPING = 0.1  # of the grip's: the drag of an arm that is being led


class Person:
    """Pulls with K (x_intended − x) + D (v_intended − v), goes along, or keeps off the arm."""

    def __init__(self, stiffness: float, damping: float) -> None:
        self._stiffness = stiffness
        self._damping = damping
        self._pull = np.zeros((1, 3))
        self._step = 0
        self._effort = 0.0
        self._relaxing = False
        self._subject: Subject | None = None
        self.gripping = False

    @property
    def arrived(self) -> bool:
        """Whether the intended path has come to its end."""
        return self._step == len(self._pull) - 1

    def follow(self, intent: Intent, origin: Array) -> None:
        """Begin this path now, and hold its end."""
        self._pull = self._stiffness * (origin + intent.position) + self._damping * intent.velocity
        self._step = 0
        self._effort = 1.0
        self._relaxing = False
        self._subject = None
        self.gripping = True

    def make_way_for(self, subject: Subject) -> None:
        """From now on the force is this subject's."""
        self._subject, self.gripping = subject, True

    def hold(self, position: Array) -> None:
        self.follow(Intent(np.zeros((2, 3))), position)

    def go_along(self) -> None:
        """Stop steering, and keep a light hold."""
        self._relaxing = True

    def let_go(self) -> None:
        self.gripping = False

    def step(self, position: Array, velocity: Array) -> Array:
        """The force on the hand during the next step, in newtons."""
        if not self.gripping:
            return np.zeros(3)
        if self._subject:
            return self._subject.step(position, velocity)
        force = self._pull[self._step] - self._stiffness * position - self._damping * velocity
        self._step = min(self._step + 1, len(self._pull) - 1)
        if not self._relaxing:
            return force
        self._effort = max(self._effort - STEP / RELAXING_TIME, 0.0)
        drag = RELAXED_DAMPING * self._damping * velocity
        return self._effort * force - (1 - self._effort) * drag
