from dataclasses import replace

import numpy as np
import pytest

from comanip.errors import InputError
from comanip.inference.motor.timing import measure_timing, measure_timings, pool_conditions
from comanip.tables.reach import Reach


def smooth_reach(distance=0.2, width=0.02, rate=100.0, duration=1.0):
    """Half a cosine between two rests, whose landmarks have closed forms."""
    t = np.arange(0, duration + 1, 1 / rate)
    along = distance * (1 - np.cos(np.pi * np.clip((t - 0.5) / duration, 0, 1))) / 2
    heading = np.array([0.6, 0.0, 0.8])
    return Reach("a", "1", t, np.outer(along, heading), distance * heading, width)


@pytest.mark.parametrize("rate", [60, 100, 1000])
def test_landmarks_match_their_closed_forms_at_any_rate(rate):
    onset, entry = np.arccos([1 - 2 * 0.002 / 0.2, 1 - 2 * 0.19 / 0.2]) / np.pi
    timing = measure_timing(smooth_reach(rate=rate), 0.02)
    assert timing.movement_time == pytest.approx(entry - onset, abs=1 / rate)
    assert timing.peak_time == pytest.approx(0.5 - onset, abs=1 / rate + 0.002)
    assert timing.peak_speed == pytest.approx(0.1 * np.pi, rel=0.01)


def test_a_trackers_spike_is_not_the_speed_peak():
    reach = smooth_reach()
    position = reach.position.copy()
    position[120:125] = position[119]
    spiked = measure_timing(replace(reach, position=position), 0.02)
    assert spiked.landmarks == pytest.approx(measure_timing(reach, 0.02).landmarks)


def test_a_near_miss_ends_when_the_hand_is_nearest_and_not_with_the_recording():
    reach = smooth_reach()
    timing = measure_timing(replace(reach, goal=reach.goal + np.array([0, 0.015, 0])), 0.02)
    assert 0.78 < timing.movement_time < 0.94


def test_a_missing_goal_and_width_are_the_end_and_the_default():
    reach = smooth_reach(width=0.04)
    bare = measure_timing(replace(reach, goal=None, width=None), 0.04)
    assert bare.landmarks == pytest.approx(measure_timing(reach, 0.01).landmarks)


def test_what_is_no_aimed_reach_is_left_out_and_nothing_else_is_an_error():
    reach = smooth_reach()
    useless = [
        replace(reach, position=0 * reach.position),
        replace(reach, goal=2 * reach.goal),
        replace(reach, t=reach.t[:1], position=reach.position[:1]),
        smooth_reach(distance=0.03, width=0.04),
    ]
    assert len(measure_timings([*useless, reach], 0.02)) == 1
    with pytest.raises(InputError, match="None of the 4 recordings"):
        measure_timings(useless, 0.02)


def test_a_design_is_found_again_in_order_though_its_distances_scatter():
    rng = np.random.default_rng(0)
    design = [(d, w) for d in (0.088, 0.219, 0.35) for w in (0.005, 0.01, 0.02, 0.04)]
    reaches = [smooth_reach(d * rng.uniform(0.95, 1.05), w) for d, w in design[::-1] * 5]
    conditions = pool_conditions(measure_timings(reaches, 0.02))
    assert [(c.distance, c.width) for c in conditions] == [
        pytest.approx(each, rel=0.05) for each in design
    ]
    assert {len(condition.members) for condition in conditions} == {5}


def test_scattered_reaches_make_at_most_twelve_conditions_and_none_is_lost():
    sizes = np.random.default_rng(1).uniform((0.06, 0.002), (0.9, 0.05), (150, 2))
    conditions = pool_conditions(measure_timings([smooth_reach(*each) for each in sizes], 0.02))
    assert 6 <= len(conditions) <= 12
    assert sum(len(condition.members) for condition in conditions) == 150
