"""Cutting a path into reaches, each from rest to rest, and a trial from its way back."""

import math
from itertools import pairwise

import numpy as np

from comanip.arrays import Array
from comanip.settings.inference import OnsetSettings

LEAD_IN = 0.2  # s of rest before a reach; less than the rest that every onset follows
SETTLING = 0.1  # s of rest after one
MIN_REACH = 0.02  # m
CORRECTION = 0.2  # of a reach's length: a shorter motion soon after belongs to it
CORRECTION_TIME = 1.0  # s
WAY_BACK = 1 / 3  # of its farthest distance that a hand comes back; no overshoot is so large
FAR_END = 0.7  # of that distance, beyond which a reach may have ended
SAME_PLACE = 0.03  # m

Span = tuple[int, int]  # the first and the last sample


def find_motions(t: Array, position: Array) -> list[slice]:
    """The reaches in a continuous recording. One that its start or end cuts short is left out."""
    motions: list[tuple[int, int, float]] = []  # from the end of a rest to the start of one
    for (_, start), (end, _) in pairwise(_find_rests(t, position)):
        length = float(np.linalg.norm(position[start : end + 1] - position[start], axis=1).max())
        if motions:
            first, last, before = motions[-1]
            if length < CORRECTION * before and t[start] - t[last] < CORRECTION_TIME:
                motions[-1] = (first, end, before)
                continue
        if length >= MIN_REACH:
            motions.append((start, end, length))
    cuts, previous = [], 0
    for start, end, _ in motions:
        first = max(previous, _lead_in(t, start))
        cuts.append(slice(first, _settle(t, end)))
        previous = end
    return cuts


def find_way_out(t: Array, position: Array, goal: Array | None) -> slice | None:
    """The part of a trial before its way back, or None if the hand does not come back."""
    away = np.linalg.norm(position - position[0], axis=1)
    # Two samples in a row, so that a stray one is not the far end.
    reached = np.minimum(away[1:], away[:-1])
    farthest = float(reached.max(initial=0.0))
    if farthest < MIN_REACH or away[-2:].max() > (1 - WAY_BACK) * farthest:
        return None
    if goal is not None and math.dist(goal, position[-1]) < WAY_BACK * farthest:
        return None
    is_far = away > FAR_END * farthest
    rests = _find_rests(t, position)
    if stays := [rest for rest in rests if is_far[rest[0]]]:
        longest = position[max(stays, key=lambda rest: t[rest[1]] - t[rest[0]])[0]]
        end = next(end for end, _ in stays if math.dist(position[end], longest) < SAME_PLACE)
        stop = _settle(t, end)
    else:
        stop = int(reached.argmax()) + 2
    start = max((last for _, last in rests if last < stop and away[last] < MIN_REACH), default=0)
    return slice(_lead_in(t, start), stop)


def _lead_in(t: Array, start: int) -> int:
    return int(np.searchsorted(t, t[start] - LEAD_IN))


def _settle(t: Array, end: int) -> int:
    return int(np.searchsorted(t, t[end] + SETTLING, side="right"))


def _find_rests(t: Array, position: Array) -> list[Span]:
    """Where the hand is at rest, by the speed and the time that the nodes go by."""
    if len(t) < 3:
        return []
    settings = OnsetSettings()
    span = settings.rest_time / 3
    # The speed from the mean over the span before each sample to that over the span after it.
    index = np.arange(len(t))
    first = np.minimum(np.searchsorted(t, t - span), np.maximum(index - 1, 0))
    last = np.maximum(np.searchsorted(t, t + span, "right") - 1, np.minimum(index + 1, len(t) - 1))
    samples = np.column_stack([t - t[0], position - position[0]])
    sums = np.vstack([np.zeros(4), np.cumsum(samples, axis=0)])
    before = (sums[index + 1] - sums[first]) / (index + 1 - first)[:, None]
    change = (sums[last + 1] - sums[index]) / (last + 1 - index)[:, None] - before
    noise = np.percentile(np.linalg.norm(np.diff(position, 2, axis=0), axis=1), 25)
    allowed = settings.rest_speed * change[:, 0] + 2 * noise / np.sqrt(last + 1 - first)
    is_calm = np.linalg.norm(change[:, 1:], axis=1) <= allowed
    edges = np.flatnonzero(np.diff(np.r_[False, is_calm, False])).reshape(-1, 2) - (0, 1)
    # The means blur each end of a rest. At the recording's ends, any calm counts.
    is_long = np.diff(t[edges], axis=1)[:, 0] >= settings.rest_time - span
    is_outer = (edges[:, 0] == 0) | (edges[:, 1] == len(t) - 1)
    return [(start, end) for start, end in edges[is_long | is_outer].tolist()]
