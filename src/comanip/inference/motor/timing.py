"""What likeness is judged by, measured in the same way on recordings and on plans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.ndimage import gaussian_filter1d, median_filter

from comanip.arrays import Array
from comanip.errors import InputError
from comanip.tables.reach import Reach

SHORTEST, LONGEST = 0.02, 1.5  # m
NARROWEST = 0.001  # m
MAX_DURATION = 20.0  # s
ABANDONED = 0.25  # A reach that stays this share of its distance from the goal was given up.
MAX_CONDITIONS = 12

_SPEED_INTERVAL = 0.01  # s
_SAME_CONDITION = 0.35  # in the logarithms of distance and width


@dataclass(frozen=True, eq=False)
class Timing:
    """One reach's landmarks. Lengths are in m, and times in s from its onset.

    `t`, `speed` and `remaining` run evenly from the onset to the end of the recording or plan.
    """

    subject: str
    distance: float
    width: float
    movement_time: float  # until the hand enters the target
    peak_time: float
    peak_speed: float
    t: Array
    speed: Array
    remaining: Array  # the distance to the goal

    @property
    def landmarks(self) -> tuple[float, float, float]:
        return self.movement_time, self.peak_time, self.peak_speed


@dataclass(frozen=True, eq=False)
class Condition:
    """Reaches of about one distance and width (m), and the mean of each person's medians."""

    distance: float
    width: float
    landmarks: Array
    members: Sequence[Timing]


def measure_timing(reach: Reach, default_width: float) -> Timing | None:
    """None for a recording that is no aimed reach: no onset, no way to go, or no arrival."""
    width = max(reach.width or default_width, NARROWEST)
    if reach.onset is None or not max(SHORTEST, width) < reach.distance < LONGEST:
        return None
    since_onset = reach.t - reach.onset_time
    remaining = np.linalg.norm(reach.position - reach.end, axis=1)
    closest = remaining.min()
    if closest > max(width / 2, ABANDONED * reach.distance):
        return None
    # A near miss counts until it is about as near as it gets.
    radius = width / 2 if closest <= width / 2 else 1.1 * closest
    movement_time = float(since_onset[np.argmax(remaining <= radius)])
    if not 4 * _SPEED_INTERVAL < movement_time < MAX_DURATION:
        return None

    t = np.arange(0.0, min(since_onset[-1], 2 * MAX_DURATION) + 1e-9, _SPEED_INTERVAL)
    path = np.array([np.interp(t, since_onset, axis) for axis in reach.position.T])
    raw_speed = np.linalg.norm(np.gradient(path, _SPEED_INTERVAL, axis=1), axis=0)
    # The median removes a tracker's spikes, and the smoothing the plateaus that it leaves.
    speed = gaussian_filter1d(median_filter(raw_speed, 5, mode="nearest"), 1.5, mode="nearest")
    top = int(speed[t <= movement_time + 0.1].argmax())
    return Timing(
        subject=reach.subject,
        distance=reach.distance,
        width=width,
        movement_time=movement_time,
        peak_time=max(_refine_peak(speed, top), 1.0) * _SPEED_INTERVAL,
        peak_speed=float(speed[top]),
        t=t,
        speed=speed,
        remaining=np.interp(t, since_onset, remaining),
    )


def measure_timings(reaches: Sequence[Reach], default_width: float) -> list[Timing]:
    """The timings of those recordings that are aimed reaches. There must be one."""
    timings = [timing for reach in reaches if (timing := measure_timing(reach, default_width))]
    if not timings:
        raise InputError(
            f"None of the {len(reaches)} recordings is an aimed reach. One must pass 3 cm/s, be "
            f"{SHORTEST} to {LONGEST} m long and longer than its target is wide, and arrive near "
            f"its goal within {MAX_DURATION:.0f} s. Check the units, the goals and the widths."
        )
    return timings


def pool_conditions(timings: Sequence[Timing]) -> list[Condition]:
    """At most twelve groups of like distance and width, by rising distance and then width."""
    rounded = np.log([(timing.distance, timing.width) for timing in timings]).round(1)
    cells, cell_of = np.unique(rounded, axis=0, return_inverse=True)
    groups = np.zeros(len(cells), int)
    if len(cells) > 1:
        tree = hierarchy.linkage(cells, "complete")
        needed = tree[-MAX_CONDITIONS, 2] if len(cells) > MAX_CONDITIONS else 0.0
        groups = hierarchy.fcluster(tree, max(_SAME_CONDITION, needed), "distance")
    group_of = groups[cell_of.ravel()]
    conditions = []
    for group in np.unique(group_of):
        members = [timings[index] for index in np.flatnonzero(group_of == group).tolist()]
        values = np.array([(each.distance, each.width, *each.landmarks) for each in members])
        subjects = np.array([member.subject for member in members])
        own = [np.median(values[subjects == subject], axis=0) for subject in np.unique(subjects)]
        medians = np.exp(np.log(own).mean(axis=0))
        conditions.append(Condition(float(medians[0]), float(medians[1]), medians[2:], members))
    levels = _number_levels([condition.distance for condition in conditions])
    order = np.lexsort((np.array([condition.width for condition in conditions]), levels))
    return [conditions[index] for index in order]


def weigh_alike(reaches: Sequence[Reach]) -> Array:
    """Shares by which every person, distance and width counts alike, however often recorded."""
    levels = _number_levels([reach.distance for reach in reaches])
    cells = [(r.subject, level, r.width) for r, level in zip(reaches, levels, strict=True)]
    counts = Counter(cells)
    kinds = Counter(subject for subject, *_ in counts)
    weights = np.array([1 / (counts[cell] * kinds[cell[0]]) for cell in cells])
    return weights / weights.sum()


def _number_levels(distances: list[float]) -> Array:
    """Equal numbers for distances that differ by under a tenth from the next."""
    order = np.argsort(distances)
    levels = np.zeros(len(order))
    levels[order[1:]] = np.cumsum(np.diff(np.log(distances)[order]) > 0.1)
    return levels


def _refine_peak(values: Array, top: int) -> float:
    """The index, between samples, of a parabola's peak."""
    if not 0 < top < len(values) - 1:
        return top
    left, middle, right = values[top - 1 : top + 2]
    if right > middle:
        return top
    return float(top + (right - left) / (2 * (2 * middle - left - right) + 1e-12))
