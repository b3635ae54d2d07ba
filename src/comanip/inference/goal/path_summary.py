"""A path of any length and rate as a few numbers, which do not change when it turns or moves."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.tables.reach import STAMP_TOLERANCE

# The time since onset is cut into segments at these shares. The first and the last are short.
CUTS = np.array([0.0, 0.08, 0.19, 0.31, 0.43, 0.55, 0.66, 0.76, 0.85, 0.93, 1.0])
LEAD_IN = np.array([0.4, 0.1])  # s before the onset: a slow reach is well under way by then
MIN_ELAPSED = 0.02  # s
MAX_SAMPLES = 200
SPEED_FLOOR = 0.02  # of the mean speed, so that a hand at rest has a finite log speed
SHORTEST = 1e-4  # m
USUAL_FORCE = 5.0  # N
TRUSTED_SPREAD = 3.0  # N: a force that is known this well counts half
DIRECTIONS = 8  # of which the one to the goal is a sum

_SHARES = np.diff(CUTS)
_ONES, _UP = np.ones(3), np.array([0.0, 0.0, 1.0])
# Weights of the segments in the heading, the lately travelled way, the way before it, the chord.
_STRETCHES = np.array(
    [
        [0.002] * 8 + [0.3, 1],  # the chord decides once the hand has all but stopped
        [0] * 6 + [1] * 4,
        [0] * 3 + [1] * 3 + [0] * 4,
        [1] * 10,
    ]
)
# Weights of the cuts in the force at first, on average and now.
_PUSHES = np.array([[1 / 2] * 2 + [0] * 9, [1 / 11] * 11, [0] * 9 + [1 / 2] * 2])


@dataclass(frozen=True, slots=True)
class PathSummary:
    """Of one path, or of many along a first axis.

    `directions` (8, 3) are those of four stretches of the path, latest first, of the person's
    force at three times, and up. `travelled` (m) is the path's length since the onset.
    """

    features: Array
    directions: Array
    travelled: Array


def cut_path(
    t: Array, positions: Array, onset_stamp: float, forces: Array | None = None
) -> tuple[float, Array, Array]:
    """The time since the onset, the positions at `LEAD_IN` and `CUTS`, and the forces at `CUTS`."""
    first = max(int(t.searchsorted(min(onset_stamp, t[-1] - MIN_ELAPSED))) - 2, 0)
    stride = 1 + (len(t) - first) // MAX_SAMPLES
    used = slice(first + (len(t) - 1 - first) % stride, None, stride)
    sound_t, sound = drop_sensor_faults(t[used], positions[used])
    # A spike in the last sample moves the present back, or the hand would seem to have stopped.
    now = sound_t[-1]
    elapsed = max(float(now - onset_stamp), MIN_ELAPSED)
    times = now + (CUTS - 1) * elapsed
    points = resample(times, sound_t, sound)
    has_lead_in = t[0] < times[0] - LEAD_IN[-1] / 2
    earlier = t.searchsorted(times[0] - STAMP_TOLERANCE - LEAD_IN)
    before = positions[earlier] if has_lead_in else points[[0, 0]]
    pushes = np.zeros(points.shape) if forces is None else resample(times, t[used], forces[used])
    return elapsed, np.concatenate([before, points]), pushes


def summarise_path(
    elapsed: Array | float, points: Array, forces: Array, force_spread: Array | float
) -> PathSummary:
    """From what `cut_path` gives, and the standard deviation (N) of the force's error."""
    before, points = points[..., : len(LEAD_IN), :], points[..., len(LEAD_IN) :, :]
    segments = points[..., 1:, :] - points[..., :-1, :]
    lengths = measure(segments)
    travelled = lengths.sum(axis=-1, keepdims=True) + SHORTEST
    speeds = lengths / (_SHARES * travelled)
    trust = 1 / (1 + (np.asarray(force_spread)[..., None] / TRUSTED_SPREAD) ** 2)
    stretches, pushes = _STRETCHES @ segments, _PUSHES @ forces * (trust[..., None] / USUAL_FORCE)
    stretch_lengths, push_sizes = measure(stretches), measure(pushes)

    directions = np.empty((*points.shape[:-2], DIRECTIONS, 3))
    directions[..., :4, :] = stretches / (stretch_lengths[..., None] + 1e-12)
    directions[..., 4:7, :] = pushes / (push_sizes[..., None] + 0.3)
    directions[..., 7, :] = _UP
    lately = directions[..., 1, :, None]
    cosines = directions @ directions[..., :4:3, :].swapaxes(-1, -2)
    bends = 1 - (segments @ lately)[..., 0] / (lengths + 1e-12)
    features = (
        np.log(speeds + SPEED_FLOOR),
        speeds[..., -3:],
        np.log(np.abs(bends) + 2e-4),
        np.log(np.abs(1 - cosines[..., 1:4, 0]) + 2e-4),
        cosines[..., 3:7, 0],
        cosines[..., 4:7, 1],
        np.maximum(cosines[..., 7, :], 0) ** 4,  # only a path that heads up may be a lift
        np.arcsinh((forces[..., ::2, :] @ lately)[..., 0] * (trust / USUAL_FORCE)),
        np.arcsinh(push_sizes),
        trust,
        np.log(1.001 - stretch_lengths[..., 3:] / travelled),
        np.log(measure(before - points[..., :1, :]) + 3 * SHORTEST),
        np.log(travelled),
        np.log(np.asarray(elapsed)[..., None]),
    )
    return PathSummary(np.concatenate(features, axis=-1), directions, travelled[..., 0])


def drop_sensor_faults(t: Array, positions: Array) -> tuple[Array, Array]:
    """Leave out samples that a tracker repeated while it was blind, and one-sample spikes."""
    if len(t) < 5:
        return t, positions
    steps = positions[1:] - positions[:-1]
    lengths = measure(steps)
    detours = lengths[1:] + lengths[:-1] - 2 * measure(steps[1:] + steps[:-1])
    keep = np.ones(len(t), bool)
    keep[1:-1] = (lengths[:-1] > 0) & (detours < 0.003)
    # The last sample has no successor to give it away, only a step that no hand could take.
    if lengths[-1] > 0.003 and lengths[-2] > 0:
        before, last = lengths[-2:] / np.maximum(t[-2:] - t[-3:-1], 1e-6)
        if last > 2.5 * before + 0.3:
            keep[-2:] = True, False
    return (t, positions) if keep.all() else (t[keep], positions[keep])


def resample(times: Array, t: Array, vectors: Array) -> Array:
    """Vectors (n, 3) that were sampled at `t`, at other times."""
    return np.array([np.interp(times, t, axis) for axis in vectors.T]).T


def measure(vectors: Array) -> Array:
    """Their lengths, several times quicker than `np.linalg.norm` on a few."""
    return np.sqrt((vectors * vectors).dot(_ONES))


def unit(vectors: Array) -> Array:
    """Their directions, or zero for one that has none."""
    return vectors / (measure(vectors)[..., None] + 1e-12)
