"""The minimum-jerk move, over the share `s` of its duration, from 0 to 1."""

from typing import TypeVar

from comanip.arrays import Array

Share = TypeVar("Share", float, Array)

PEAK_SPEED = 1.875  # times the mean speed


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
