"""Telling a reach from the sinking or rising of an arm whose payload is declared wrongly."""

import numpy as np

from comanip.arrays import Array
from comanip.control.forces import compute_hand_inertia, compute_mean_force, explain_load
from comanip.control.messages import Fault, Onset, State
from comanip.model.arm import Arm

WINDOW = 0.04  # s; the shortest over which the force shows through the sensors' noise
WATCH_TIME = 0.8  # s
MAX_WEIGHT = 8.0  # N; a harder push is a person's
STEADINESS = 0.25  # a weight stays this close to its mean, and a person's push does not


def is_vertical(vector: Array) -> bool:
    # Wide, because joint friction turns a weight's motion well away from the plumb line.
    return bool(abs(vector[2]) > 0.7 * np.linalg.norm(vector))


class SagWatch:
    """Holds an onset back for as long as a steady, weak, vertical force explains the motion."""

    def __init__(self, arm: Arm, damping: float, onset: Onset, state: State) -> None:
        self._onset = onset
        self._damping = damping
        self._inertia = compute_hand_inertia(arm, state.q)
        self._window_start = state
        self._forces: list[float] = []

    def judge(self, state: State) -> Onset | Fault | None:
        """The onset if this is a reach, a fault if it is a sag, and None while it may be either."""
        if not is_vertical(state.position - self._onset.position):
            return self._onset
        if state.stamp - self._window_start.stamp < WINDOW:
            return None
        force = compute_mean_force(self._inertia, self._damping, self._window_start, state)
        self._window_start = state
        self._forces.append(float(force[2]))
        weight = float(np.mean(self._forces))
        unsteady = abs(force[2] - weight) > STEADINESS * abs(weight) + 0.1
        if np.linalg.norm(force) > MAX_WEIGHT or unsteady:
            return self._onset
        if state.stamp - self._onset.stamp > WATCH_TIME:
            return Fault(explain_load(weight))
        return None
