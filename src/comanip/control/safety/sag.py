"""Telling a reach from the sinking or rising of an arm whose payload is declared wrongly."""

import math
from enum import Enum, auto

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.forces import compute_hand_inertia, compute_mean_force
from comanip.control.spring import LIMP, Spring
from comanip.messages import Onset, State
from comanip.model.arm import Arm

WINDOW = 0.04  # s; the shortest over which the force shows through the sensors' noise
WATCH_TIME = 0.16  # s
PROBE_TIME = 0.4  # s
RESTART_TIME = 0.5  # s
MAX_WEIGHT = 8.0  # N; a harder push is a person's
STEADINESS = 0.25  # a weight stays this close to its mean, and a person's push seldom does
FORCE_NOISE = 0.5  # N
KEPT_SPEED = 0.3  # of the speed before the probe; a slower hand counts as stopped
REGAINED_SPEED = 0.8  # more than a person's recoil from the probe


class Verdict(Enum):
    REACH = auto()
    SAG = auto()
    OVER = auto()  # a short lift that has already ended


def is_vertical(vector: Array) -> bool:
    # Wide, because joint friction turns a weight's motion well away from the plumb line.
    return bool(abs(vector[2]) > 0.7 * np.linalg.norm(vector))


class SagWatch:
    """Holds a trial back for as long as a steady, weak, vertical force explains the motion.

    A slow lift by hand looks just like a weight. So the arm then pushes back with the few newtons
    that would stop a weight, and a person carries on through them. If the hand stops, the arm lets
    go again: a weight sets off anew, and a person who has arrived does not.
    """

    def __init__(self, arm: Arm, config: Config, onset: Onset, state: State) -> None:
        self.onset = onset
        self.weight = 0.0  # N upwards, less friction
        self._damping = config.controller.damping
        # A long, soft spring: some controllers take a while to stiffen.
        self._stretch = 0.7 * config.limits.max_force / config.limits.max_stiffness
        self._inertia = compute_hand_inertia(arm, state.q)
        self._window_start = state
        self._windows = 0
        self._probe_start: State | None = None
        self._stopped = False

    def judge(self, state: State) -> Verdict | None:
        """None while the motion may be either."""
        if not self._stopped and not is_vertical(state.position - self.onset.position):
            return Verdict.REACH
        if self._probe_start is None:
            return self._watch(state)
        elapsed = state.stamp - self._probe_start.stamp
        kept = state.velocity[2] / self._probe_start.velocity[2]
        if not self._stopped:
            self._stopped = elapsed >= PROBE_TIME
            return Verdict.REACH if self._stopped and kept > KEPT_SPEED else None
        if kept > REGAINED_SPEED or elapsed >= PROBE_TIME + RESTART_TIME:
            return Verdict.SAG if kept > KEPT_SPEED else Verdict.OVER
        return None

    def pull(self, state: State) -> Spring:
        if self._probe_start is None or self._stopped:
            return LIMP
        stopping = self._inertia[2, 2] * self._probe_start.velocity[2] / PROBE_TIME
        force = np.array([0, 0, -(self.weight + stopping)])
        return Spring(state.position + self._stretch * np.sign(force), abs(force) / self._stretch)

    def _watch(self, state: State) -> Verdict | None:
        if state.stamp - self._window_start.stamp < WINDOW:
            return None
        force = compute_mean_force(self._inertia, self._damping, self._window_start, state)
        self._window_start = state
        self._windows += 1
        self.weight += (force[2] - self.weight) / self._windows
        unsteady = abs(force[2] - self.weight) > STEADINESS * abs(self.weight) + FORCE_NOISE
        if math.hypot(*force) > MAX_WEIGHT or unsteady or self.weight * state.velocity[2] <= 0:
            return Verdict.REACH
        if self._windows * WINDOW >= WATCH_TIME:
            self._probe_start = state
        return None
