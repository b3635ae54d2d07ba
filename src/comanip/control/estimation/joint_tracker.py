"""The joints' motion from a stream that repeats, holds, lags and breaks, as real ones do."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.joint_filter import SLOW_SOURCE, JointFilter
from comanip.model.arm import Arm

JUMP_SLACK = 0.02  # rad, on top of what twice a joint's top speed covers between samples
LEAST_LAG = 3e-4  # rad; a smaller step against the motion may be noise, or a reversal
LONGEST_HOLD = 1.0  # s; positions that stay the same for longer are those of a resting arm
HOLD_GAIN = 0.15  # with which the period of the holds is averaged
HELD_STEP = 2e-3  # rad; a resting arm does not start with such a step
HELD_SPEED = 0.05  # rad/s; positions cannot stay the same at such a reported speed


class BrokenStreamError(Exception):
    """Filtering across this would invent a speed. The text has the cause and the way out."""


class JointTracker:
    """Follows one unbroken stream of samples."""

    def __init__(self, arm: Arm, config: Config, stamp: float, q: Array) -> None:
        self._filter = JointFilter(config.task.filter_bandwidth, q)
        self._longest_step = 2 * arm.max_speed
        self._max_age = config.limits.max_state_age
        self._q, self._dq = q, np.zeros(len(q))
        self._stamp = stamp  # of the last sample that was answered
        self._filtered = stamp  # … that the filter took
        self._changed = stamp  # … whose positions were new
        self._hold_period = 0.0
        self._was_moving = False  # when the positions last changed

    def follow(self, stamp: float, q: Array, dq: Array | None) -> tuple[Array, Array] | None:
        """The filtered positions and speeds. None for a sample from a lagging second publisher."""
        self._check_clock(stamp - self._stamp)
        step = q - self._q
        size = math.hypot(*step.tolist())
        dt, held = stamp - self._filtered, stamp - self._changed
        if size:
            if size > LEAST_LAG and dt < SLOW_SOURCE and self._goes_back(step, size):
                return None
            self._check_step(step, size, dt, held)
            self._q, self._changed = q, stamp
            if self._stamp > self._filtered:
                dt = self._find_hold_period(dt, stamp - self._stamp)
        elif held <= self._max_age:  # an old reading under a new stamp says nothing
            self._stamp = stamp
            return self._filter.predict(dt)
        elif dq is not None and math.hypot(*dq.tolist()) > HELD_SPEED:
            raise BrokenStreamError(_explain_hold(held))
        self._stamp = self._filtered = stamp
        filtered, self._dq = self._filter.update(dt, q, dq)
        return filtered, self._dq

    def _find_hold_period(self, dt: float, interval: float) -> float:
        """A held reading was taken at some time since the last sample, but at a steady rate."""
        error = dt - self._hold_period
        self._hold_period += error * (HOLD_GAIN if abs(error) < 1.1 * interval else 1.0)
        return self._hold_period if dt > 2.5 * interval else dt

    def _goes_back(self, step: Array, size: float) -> bool:
        return float(step.dot(self._dq)) < -0.5 * size * math.hypot(*self._dq.tolist())

    def _check_clock(self, dt: float) -> None:
        if dt < 0:
            raise BrokenStreamError(
                f"The joint states' stamps jumped back by {-dt:.3f} s: check the robot's clock."
            )
        if dt > 2 * self._max_age:
            raise BrokenStreamError(
                f"The joint states' stamps jumped ahead by {dt:.3f} s: "
                "check the connection and the robot's clock."
            )

    def _check_step(self, step: Array, size: float, dt: float, held: float) -> None:
        is_held = dt < held and self._max_age < held < LONGEST_HOLD
        if is_held and self._was_moving and size > HELD_STEP:
            raise BrokenStreamError(_explain_hold(held))
        self._was_moving = is_held or size > HELD_SPEED * dt
        if size > JUMP_SLACK and (np.abs(step) > self._longest_step * dt + JUMP_SLACK).any():
            raise BrokenStreamError(
                "A joint jumped faster than it can move: check for a second state publisher."
            )


def _explain_hold(duration: float) -> str:
    return (
        f"The joint states repeat old positions under new stamps, for {duration:.2f} s or more: "
        "use the topic on which the robot publishes at its full rate."
    )
