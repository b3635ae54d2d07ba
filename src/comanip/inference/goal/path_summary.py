"""A path of any length and rate as a few numbers, of which none but the heading turns with it."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array

# The time since onset is cut into segments at these shares. The latest are the shortest.
CUTS = np.array([0.0, 0.14, 0.28, 0.42, 0.56, 0.7, 0.82, 0.92, 1.0])
SEGMENT_SHARES = np.diff(CUTS)
SEGMENTS = len(SEGMENT_SHARES)
SPEED_FLOOR = 0.04  # of the mean speed, so that a hand at rest has a finite log speed
MIN_ELAPSED = 0.02  # s
MAX_SAMPLES = 200
TINY = 1e-5  # m


@dataclass(frozen=True, slots=True)
class PathSummary:
    """`features` holds each segment's log speed, in metres per `elapsed`, and then log `elapsed`.

    `chord` runs from the onset to the hand. `heading` is a unit vector, and `turn` is that less
    the chord's direction.
    """

    features: Array
    elapsed: float
    travelled: float
    position: Array
    chord: Array
    heading: Array
    turn: Array


def summarise_path(t: Array, positions: Array, onset_stamp: float) -> PathSummary:
    """Summarise the samples from the onset up to the last one."""
    first = max(int(np.searchsorted(t, min(onset_stamp, t[-1] - MIN_ELAPSED))) - 2, 0)
    stride = 1 + (len(t) - first) // MAX_SAMPLES
    first += (len(t) - 1 - first) % stride
    t, positions = drop_sensor_faults(t[first::stride], positions[first::stride])
    elapsed = max(float(t[-1] - onset_stamp), MIN_ELAPSED)
    times = t[-1] + (CUTS - 1) * elapsed
    points = np.array([np.interp(times, t, axis) for axis in positions.T]).T
    segments = points[1:] - points[:-1]
    lengths = np.sqrt((segments * segments).sum(axis=1))
    travelled = float(lengths.sum()) + TINY
    features = np.log(np.append(lengths / SEGMENT_SHARES + SPEED_FLOOR * travelled, elapsed))
    chord = points[-1] - points[0]
    # The chord decides once the hand has all but stopped.
    heading = unit(segments[-1] + 0.3 * segments[-2] + 0.002 * chord)
    return PathSummary(
        features, elapsed, travelled, points[-1], chord, heading, heading - unit(chord)
    )


def drop_sensor_faults(t: Array, positions: Array) -> tuple[Array, Array]:
    """Leave out samples that a tracker repeated while it was blind, and one-sample spikes."""
    if len(t) < 5:
        return t, positions
    steps = positions[1:] - positions[:-1]
    lengths = np.sqrt((steps * steps).sum(axis=1))
    across = steps[1:] + steps[:-1]
    detours = lengths[1:] + lengths[:-1] - 2 * np.sqrt((across * across).sum(axis=1))
    keep = np.ones(len(t), bool)
    keep[1:-1] = (lengths[:-1] > 0) & (detours < 0.003)
    # The last sample has no successor to give it away, only a step that no hand could take.
    speeds = lengths[-2:] / np.maximum(t[-2:] - t[-3:-1], 1e-6)
    if lengths[-1] > 0.003 and speeds[1] > 2.5 * speeds[0] + 0.3 and lengths[-2] > 0:
        keep[-2:] = True, False
    return t[keep], positions[keep]


def unit(vector: Array) -> Array:
    """The direction of a vector, or zero if it has none."""
    return vector / (np.sqrt((vector * vector).sum(axis=-1, keepdims=True)) + 1e-12)
