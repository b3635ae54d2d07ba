"""Causal detection of the start of a reach, and of rest.

A reach shows as three successive chords of the path that head the same way and get longer. A spike
has one chord, a knock slows down or comes back, and a sinking arm is too slow.
Plain floats keep it quick.
"""

import math
from bisect import bisect_left
from itertools import pairwise
from statistics import median

import numpy as np

from comanip.arrays import Array
from comanip.settings.inference import OnsetSettings

Point = tuple[float, ...]

MIN_INTERVAL = 0.0035  # s: faster streams are thinned, which bounds the cost
MAX_GAP = 0.25  # s without a sample, after which the past says nothing
NOISE_TIME = 0.5  # s over which the sensor's noise is averaged
# A chord's duration, in units of half the confirmation time, and how much the last chord must
# exceed the one before. The longer a motion lasts, the less it has to be speeding up.
SCALES = ((1, 1.2), (3, 1.0), (8, 0.6))
FAR = 5  # times the confirmation distance: no knock goes this far, so it need not speed up


def _take_middle(a: float, b: float, c: float) -> float:
    low, high = (a, b) if a < b else (b, a)
    return low if c < low else high if c > high else c


class OnsetDetector:
    """Reports each reach once, dated back to where it passed the onset's speed and distance.

    `moving` is True from an onset until the hand rests, and from the start until it first does.
    """

    def __init__(self, settings: OnsetSettings) -> None:
        self._settings = settings
        self._chord_time = max(settings.confirm_time / 2, 0.01)
        self._memory = max(4 * SCALES[-1][0] * self._chord_time, settings.rest_time) + MAX_GAP
        self.reset()

    def reset(self) -> None:
        """Forget the past, as after a break in the stream."""
        self.moving = True
        self._armed = True
        self._raw: list[tuple[float, Point]] = []
        self._times: list[float] = []
        self._points: list[Point] = []
        self._noise = 0.0

    def update(self, t: float, position: Array) -> tuple[float, Array] | None:
        """Take one sample (s, m). Return the onset's stamp and position when one is confirmed."""
        if not self._record(float(t), tuple(np.asarray(position, float).tolist())):
            return None
        if self.moving and self._is_at_rest():
            self.moving, self._armed = False, True
        if not self._armed:
            return None
        for scale, growth in SCALES:
            if self._is_reaching(scale * self._chord_time, growth):
                self.moving, self._armed = True, False
                return self._date_back(scale * self._chord_time)
        return None

    def _record(self, t: float, point: Point) -> bool:
        """Add the median of the last three samples to the history, unless it is too soon."""
        if not math.isfinite(t + sum(point)):
            return False
        if self._raw:
            interval = t - self._raw[-1][0]
            if 0 <= interval < MIN_INTERVAL:
                return False
            if not 0 < interval <= MAX_GAP:
                self.reset()
        self._raw = [*self._raw[-2:], (t, point)]
        if len(self._raw) < 3:
            return False
        (_, before), (stamp, middle), _ = self._raw
        self._times.append(stamp)
        self._points.append(tuple(map(_take_middle, before, middle, point)))
        if len(self._points) > 1:
            # Only noise makes a sample differ from the median. The cap keeps spikes from counting.
            deviation = min(math.dist(middle, self._points[-1]), 4 * self._noise + 5e-4)
            weight = max((t - stamp) / NOISE_TIME, 1 / len(self._points))
            self._noise += weight * (deviation - self._noise)
        if stamp - self._times[0] > 2 * self._memory:
            old = bisect_left(self._times, stamp - self._memory)
            del self._times[:old], self._points[:old]
        return True

    def _point_at(self, t: float) -> Point:
        after = min(bisect_left(self._times, t), len(self._times) - 1)
        if after == 0:
            return self._points[0]
        share = (self._times[after] - t) / (self._times[after] - self._times[after - 1])
        (x0, y0, z0), (x, y, z) = self._points[after - 1 : after + 1]
        return x + share * (x0 - x), y + share * (y0 - y), z + share * (z0 - z)

    def _is_at_rest(self) -> bool:
        now, duration = self._times[-1], self._settings.rest_time
        if now - self._times[0] < duration:
            return False
        allowed = self._settings.rest_speed * duration / 3 + 1.5 * self._noise
        later = self._points[-1]
        for third in (1, 2, 3):
            if math.dist(later, later := self._point_at(now - duration * third / 3)) > allowed:
                return False
        return True

    def _is_reaching(self, chord_time: float, growth: float) -> bool:
        settings, now, end = self._settings, self._times[-1], self._points[-1]
        begin = self._points[bisect_left(self._times, now - 3 * chord_time)]
        needed = max(settings.confirm_distance, 2.5 * settings.speed * chord_time) + 5 * self._noise
        if math.dist(begin, end) < needed:
            return False
        points = [self._point_at(now - chord * chord_time) for chord in (3, 2, 1)] + [end]
        first, second, third = (math.dist(a, b) for a, b in pairwise(points))
        total = math.dist(points[0], end)
        is_far = total > FAR * settings.confirm_distance
        return (
            total > 0.8 * (first + second + third)
            and min(second, third) > settings.speed * chord_time + self._noise
            and first > 0.1 * max(second, third) + self._noise
            and second > 0.3 * third
            and third > (0.5 if is_far else growth) * second
        )

    def _date_back(self, chord_time: float) -> tuple[float, Array] | None:
        """Find where the motion began. There is no onset if it began before the stream did."""
        settings, times, points = self._settings, self._times, self._points
        # Speed is taken over a span long enough for the noise not to pass for motion.
        span = min(max(chord_time / 2, 3 * self._noise / settings.speed), 0.2)
        index = bisect_left(times, times[-1] - chord_time)
        while index >= 0 and self._speed_at(times[index], span) > settings.speed:
            index -= 1
        if index < 0:
            return None
        resting = points[bisect_left(times, times[index] - 0.3) : index + 1]
        rest = tuple(median(axis) for axis in zip(*resting, strict=True))
        onset = len(times) - 1
        while onset > index + 1 and math.dist(points[onset - 1], rest) > settings.distance:
            onset -= 1
        return times[onset], np.array(points[onset])

    def _speed_at(self, t: float, span: float) -> float:
        begin, end = max(t - span / 2, self._times[0]), min(t + span / 2, self._times[-1])
        return math.dist(self._point_at(begin), self._point_at(end)) / (end - begin)
