"""What trackers do and hands cannot: report zeros, hold a position, or jump to another."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array, Mask
from comanip.tables.reach import ONSET_DISTANCE

JUMP_RATIO = 6  # of a step's length, and of its speed, to those of the samples around it
NEIGHBOURS = 3  # on each side
MAX_INTERVAL = 0.06  # s; in a longer one, a hand may really start and stop
MAX_HOLD = 0.1  # s, of a slow tracker that is logged at a faster rate
WAKING = 2  # samples
FAR_FROM_ORIGIN = 0.05  # m


@dataclass(frozen=True, eq=False)
class MendedPath:
    """The samples at `kept`, made continuous by adding `shift` (n, 3) to them."""

    kept: np.ndarray
    shift: Array
    faults: int


def mend_path(t: Array, position: Array) -> MendedPath:
    """Drop the samples in which the marker was lost, and take out the steps that remain."""
    kept = np.flatnonzero(~_find_dropouts(position))
    faults = int(len(kept) < len(t))
    steps = _find_steps(t[kept], position[kept])
    if steps.any():
        faults += int(steps.sum())
        kept = kept[~_find_held(t[kept], position[kept], steps)]
        steps = _find_steps(t[kept], position[kept])
    shift = np.zeros((len(kept), 3))
    if steps.any():
        intervals, moves = np.diff(t[kept])[:, None], np.diff(position[kept], axis=0)
        excess = moves - intervals * _take_median_nearby(moves / intervals)
        # A spike's way back may be too short to count by itself.
        undoes = np.einsum("ij,ij->i", excess[1:], excess[:-1]) < -0.5 * np.maximum(
            (excess[1:] ** 2).sum(axis=1), (excess[:-1] ** 2).sum(axis=1)
        )
        steps |= np.r_[False, undoes & steps[:-1]] | np.r_[undoes & steps[1:], False]
        shift[1:] = -np.cumsum(excess * steps[:, None], axis=0)
    return MendedPath(kept, shift, faults)


def _find_dropouts(position: Array) -> Mask:
    """Rows of zeros, where the marker is nowhere near the origin before or after."""
    is_zero = ~position.any(axis=1)
    if not is_zero.any() or is_zero.all():
        return np.zeros_like(is_zero)
    is_far = np.linalg.norm(position[~is_zero], axis=1) > FAR_FROM_ORIGIN
    seen = np.cumsum(~is_zero)
    return is_zero & is_far[np.maximum(seen - 1, 0)] & is_far[np.minimum(seen, len(is_far) - 1)]


def _find_steps(t: Array, position: Array) -> Mask:
    """The intervals in which the position jumps."""
    intervals, lengths = np.diff(t), np.linalg.norm(np.diff(position, axis=0), axis=1)
    if len(lengths) <= 2 * NEIGHBOURS or np.abs(np.diff(lengths)).max() < ONSET_DISTANCE:
        return np.zeros(len(lengths), bool)
    moved = lengths[lengths > 0]
    resolution = moved.min() if len(moved) > NEIGHBOURS else 0.0
    speeds = lengths / intervals
    return (
        (lengths > JUMP_RATIO * _take_median_nearby(lengths) + max(ONSET_DISTANCE, 2 * resolution))
        & (speeds > JUMP_RATIO * _take_median_nearby(speeds))
        & (intervals <= MAX_INTERVAL)
    )


def _find_held(t: Array, position: Array, steps: Mask) -> Mask:
    """Repeats of a position that the hand had left, as the step after them shows."""
    is_new = np.r_[True, np.diff(position, axis=0).any(axis=1)]
    firsts, run = np.flatnonzero(is_new), np.cumsum(is_new) - 1
    ends = np.r_[firsts[1:], len(t)] - 1
    counts = ends - firsts + 1
    if np.median(counts) > 1 and len(counts) > 2 * NEIGHBOURS:  # Every position is held.
        return ~is_new & (t[ends] - t[firsts] <= MAX_HOLD)[run]
    is_held = np.zeros(len(t), bool)
    for step in np.flatnonzero(steps):
        # The tracker may take a sample or two to wake, and as many to catch up.
        stale = max(run[max(step - WAKING, 0) : step + 1], key=counts.__getitem__)
        if counts[stale] > 1 and counts[run[step + 1]] == 1:
            is_held[firsts[stale] + 1 : step + 1] = True
    return is_held


def _take_median_nearby(values: Array) -> Array:
    padded = np.concatenate([values[NEIGHBOURS:0:-1], values, values[-2 : -NEIGHBOURS - 2 : -1]])
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * NEIGHBOURS + 1, 0), -1)
