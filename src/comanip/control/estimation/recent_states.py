"""The last few seconds of the arm's motion."""

import numpy as np

from comanip.arrays import Array
from comanip.messages import State


class RecentStates:
    """Keeps at least `capacity` states, and hands out the hand's path without copying it."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._states: list[State] = []
        self._stamps = np.empty(2 * capacity)
        self._positions, self._forces = np.empty((2, 2 * capacity, 3))

    def add(self, state: State) -> None:
        """A repeated state is ignored, and one from the past starts the record again."""
        if self._states and state.stamp <= self._states[-1].stamp:
            if state.stamp == self._states[-1].stamp:
                return
            self._states.clear()
        if len(self._states) == 2 * self._capacity:
            del self._states[: self._capacity]
            self._stamps[: self._capacity] = self._stamps[self._capacity :]
            self._positions[: self._capacity] = self._positions[self._capacity :]
            self._forces[: self._capacity] = self._forces[self._capacity :]
        self._stamps[len(self._states)] = state.stamp
        self._positions[len(self._states)] = state.position
        self._forces[len(self._states)] = state.force
        self._states.append(state)

    def get_path(self, since: float) -> tuple[Array, Array]:
        """Stamps and hand positions from a stamp on, valid until the next `add`."""
        stamps = self._stamps[: len(self._states)]
        first = int(np.searchsorted(stamps, since))
        return stamps[first:], self._positions[first : len(stamps)]

    def get_forces(self, count: int) -> tuple[Array, float]:
        """The last so many forces on the hand, and the spread of the latest one's error."""
        held = len(self._states)
        return self._forces[held - count : held], self._states[-1].force_spread

    def get_state(self, stamp: float) -> State | None:
        """The last state at or before a stamp."""
        count = int(np.searchsorted(self._stamps[: len(self._states)], stamp + 1e-6))
        return self._states[count - 1] if count else None
