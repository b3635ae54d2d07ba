"""The bias of the robot's wrench, found while the arm rests."""

import math

import numpy as np

from comanip.arrays import Array

STILL = 0.02  # rad/s over all joints
SAME_PLACE = 0.05  # rad over all joints, as far as a tap moves them
STEADY, STEADY_TIME = 0.5, 0.2  # a reading stays within this many N for this many s
MOST_BIAS = 4.5  # N
LEAST_CHANGE, CHANGE_RATE = 0.15, 3.0  # N, and N/rad: how far the bias may have changed
LEVER = 0.3  # m, by which a torque counts as a force: a hand that only twists is no bias either


class Tare:
    """The bias changes with the pose alone, and that tells it from a person.

    A steady reading of a resting arm is taken for the bias only if the way since the last tare can
    explain the change. Of several at one place, the one that changes it least counts: so a push is
    never tared, and a hand that lingered after a reach is forgotten once it lets go.
    """

    def __init__(self) -> None:
        self.bias = np.zeros(6)
        self._tared_at: Array | None = None  # the joints' positions
        self._on_arrival = self.bias
        self._least_change = MOST_BIAS
        self._doubt = LEAST_CHANGE  # N, of the last tare
        self._readings: list[Array] = []
        self._since = -math.inf

    def estimate_error(self, q: Array) -> float:
        """How far the force's bias may be off at this pose, in N."""
        if self._tared_at is None:
            return MOST_BIAS
        return min(self._doubt + CHANGE_RATE * math.dist(q, self._tared_at), MOST_BIAS)

    def set(self, bias: Array, q: Array) -> None:
        """For one reading at which nobody touches the arm. The next steady ones refine it."""
        self.bias = self._on_arrival = bias
        self._tared_at = q
        self._doubt = self._least_change = STEADY

    def note(self, stamp: float, q: Array, dq: Array, reading: Array, observed: Array) -> None:
        """`observed` is the force that the arm is known to bear, such as that of its spring."""
        readings = self._readings
        if math.hypot(*dq.tolist()) > STILL:
            if self._tared_at is None or math.dist(q, self._tared_at) > SAME_PLACE:
                self._on_arrival, self._least_change = self.bias, self.estimate_error(q)
            readings.clear()
            return
        if readings and math.dist(reading[:3], readings[0][:3]) > STEADY:
            readings.clear()
        if not readings:
            self._since = stamp
        readings.append(reading)
        if stamp - self._since >= STEADY_TIME:
            steady = np.mean(readings, axis=0)
            readings.clear()
            change = steady[:3] - self._on_arrival[:3]
            size = math.hypot(*change, math.dist(steady[3:], self._on_arrival[3:]) / LEVER)
            if size < self._least_change and change.dot(observed) < size**2 / 2 + STEADY:
                self.bias, self._tared_at, self._least_change = steady, q, size
                self._doubt = LEAST_CHANGE
