"""The path that a simulated person means to follow. It owes nothing to the planner's model."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from comanip.arrays import Array
from comanip.model.minimum_jerk import minimum_jerk_coast, minimum_jerk_progress
from comanip.tables.reach import Reach, find_onset

STEP = 0.001  # s: of the physics, the controller and every intent
LEAD_IN = 0.2  # s of a recording that are kept from before its onset
SMOOTHING = 0.01  # s (σ); a person's arm does not repeat the tracker's noise
FROZEN_SPEED = 0.002  # m/s
JUMP_SMOOTHING = 0.06  # s (σ)
STOPPING_TIME = 0.15  # s after a recording's last sample


@dataclass(frozen=True)
class Intent:
    """Offsets from the hand's start, (n, 3) in metres, one per step. It ends at rest."""

    position: Array

    @property
    def duration(self) -> float:
        return (len(self.position) - 1) * STEP

    @property
    def velocity(self) -> Array:
        velocity = np.gradient(self.position, STEP, axis=0)
        velocity[-1] = 0.0
        return velocity

    @property
    def onset_time(self) -> float:
        return (
            find_onset(np.arange(len(self.position), dtype=np.float64) * STEP, self.position) or 0
        ) * STEP

    def find_time(self, fraction: float) -> float:
        """When the path first gets this fraction as far from the start as it ever does."""
        distance = np.linalg.norm(self.position, axis=1)
        return int(np.argmax(distance >= fraction * distance.max())) * STEP

    def redirect(self, time: float, target: Array) -> "Intent":
        """The same path up to `time`, and from there smoothly to rest at `target`."""
        index = min(round(time / STEP), len(self.position) - 2)
        velocity = (self.position[index + 1] - self.position[index]) / STEP
        rest = move_to(self.position[index], velocity, target)
        return Intent(np.vstack([self.position[:index], rest.position]))

    def join(self, position: Array, velocity: Array) -> "Intent":
        """The rest of this path, for a hand that has been carried part of the way."""
        end = self.position[-1]
        progress = np.maximum.accumulate(self.position @ end)
        index = min(int(np.searchsorted(progress, position @ end)), len(progress) - 1)
        rest = self.position[index:]
        merging = move_to(position - rest[0], velocity - self.velocity[index], np.zeros(3))
        return Intent(_add(rest, merging.position, 0))


def move_to(position: Array, velocity: Array, target: Array) -> Intent:
    """A minimum-jerk move to rest at `target`, at a person's pace."""
    distance = float(np.linalg.norm(target - position))
    duration = _usual_duration(distance)
    if (closing := velocity @ (target - position)) > 0:
        # Any slower, and a hand that is already on its way would overshoot.
        duration = min(max(2 * distance**2 / float(closing), 0.2), duration)
    return Intent(position + _minimum_jerk(target - position, duration, velocity))


def draw_reach(goal: Array, width: float, random: np.random.Generator) -> Intent:
    """A noisy transport that falls a little short, and a correction that overlaps its end."""
    distance = float(np.linalg.norm(goal))
    aim = 0.92 * goal + random.normal(0.0, 0.04 * distance, 3)
    transport_time = _usual_duration(distance) * random.lognormal(0.0, 0.08)
    correction_time = (0.2 + 0.07 * np.log2(1 + distance / width)) * random.lognormal(0.0, 0.08)
    transport = _minimum_jerk(aim, transport_time, np.zeros(3))
    correction = _minimum_jerk(goal - aim, correction_time, np.zeros(3))
    overlap_from = round(len(transport) * random.uniform(0.6, 0.75))
    return Intent(_add(transport, correction, overlap_from))


def retrace(reach: Reach) -> tuple[Intent, float]:
    """A recording from the origin, brought to rest, and the time of its last sample in it."""
    began = max(reach.t[0], reach.onset_time - LEAD_IN)
    t = np.arange(began, reach.t[-1] + STEP / 2, STEP)
    path = _mend(t, reach)
    span = min(round(2 * SMOOTHING / STEP), len(path) - 1)
    velocity = (path[-1] - path[-1 - span]) / (max(span, 1) * STEP)
    path = np.vstack([path, path[-1] + _minimum_jerk(np.zeros(3), STOPPING_TIME, velocity)[1:]])
    margin = round(3 * SMOOTHING / STEP)
    padded = np.pad(path - path[0], ((margin, margin), (0, 0)), mode="edge")
    return Intent(_smooth(padded, SMOOTHING)), (margin + len(t) - 1) * STEP


def _mend(t: Array, reach: Reach) -> Array:
    """The recording at these times, less its tracker's faults."""
    # A tracker that has lost its marker repeats the last position, and then jumps.
    steps = np.linalg.norm(np.diff(reach.position, axis=0), axis=1)
    fresh = np.r_[True, steps > FROZEN_SPEED * np.diff(reach.t)]
    times, path = reach.t[fresh], reach.position[fresh]
    # Any other jump is spread over a longer time.
    intervals = np.diff(times)[:, None]
    velocity = np.diff(path, axis=0) / intervals
    windows = sliding_window_view(np.pad(velocity, ((2, 2), (0, 0)), "reflect"), 5, axis=0)
    excess = (velocity - np.median(windows, axis=2)) * np.minimum(intervals, np.median(intervals))
    jumps = _resample(t, times, np.vstack([np.zeros(3), excess.cumsum(axis=0)]))
    return _resample(t, times, path) - jumps + _smooth(jumps, JUMP_SMOOTHING)


def _resample(t: Array, times: Array, path: Array) -> Array:
    return np.column_stack([np.interp(t, times, axis) for axis in path.T])


def _smooth(path: Array, spread: float) -> Array:
    from scipy.ndimage import gaussian_filter1d

    return gaussian_filter1d(path, spread / STEP, axis=0, mode="nearest", truncate=3)


def _add(first: Array, second: Array, delay: int) -> Array:
    """Two paths on top of each other. Each stays put before its start and after its end."""
    steps = np.arange(max(len(first), delay + len(second)))
    return first.take(steps, axis=0, mode="clip") + second.take(steps - delay, axis=0, mode="clip")


def _usual_duration(distance: float) -> float:
    return 0.4 + np.sqrt(distance)


def _minimum_jerk(offset: Array, duration: float, velocity: Array) -> Array:
    steps = round(duration / STEP)
    s = np.linspace(0.0, 1.0, steps + 1)[:, None]
    return minimum_jerk_progress(s) * offset + minimum_jerk_coast(s) * velocity * steps * STEP
