"""The minimum-jerk move, over the share `s` of its duration, from 0 to 1."""

from typing import TypeVar

import numpy as np

from comanip.arrays import Array

Share = TypeVar("Share", float, Array)

PEAK_SPEED = 1.875  # times the mean speed
# The quintics, by rising power, for a unit of distance, of first speed and of first acceleration.
_QUINTICS = np.array([[0, 0, 0, 10, -15, 6], [0, 1, 0, -6, 8, -3], [0, 0, 0.5, -1.5, 1.5, -0.5]]).T
_DERIVATIVE = np.diag(np.arange(1.0, 6.0), 1)


def minimum_jerk_progress(s: Share) -> Share:
    """The share of the distance that is covered, from rest to rest."""
    return s**3 * (10 - 15 * s + 6 * s**2)


def minimum_jerk_speed(s: Share) -> Share:
    """In distances per duration."""
    return 30 * (s * (1 - s)) ** 2


def minimum_jerk_acceleration(s: Share) -> Share:
    """In distances per duration squared."""
    return 60 * s * (1 - s) * (1 - 2 * s)


def minimum_jerk_coast(s: Share) -> Share:
    """What a start at speed adds to the position, in units of that speed times the duration."""
    return s * (1 - s) ** 3 * (1 + 3 * s)


def sample_minimum_jerk(
    t: Array, duration: float, travel: Array, velocity: Array, acceleration: Array
) -> Array:
    """From a moving start to rest after `travel`: offset, velocity and acceleration per time."""
    powers = np.vander(np.minimum(t / duration, 1.0), 6, increasing=True)
    place = _QUINTICS @ np.array([travel, duration * velocity, duration**2 * acceleration])
    speed = _DERIVATIVE @ place / duration
    return np.stack([powers @ place, powers @ speed, powers @ _DERIVATIVE @ speed / duration], 1)
