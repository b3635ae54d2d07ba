from dataclasses import replace

import numpy as np
import pytest
from made_reaches import REST, add_noise, make_operator, make_stroke

from comanip.inference.onset import OnsetDetector
from comanip.settings.inference import OnsetSettings


def detect(t, positions):
    """For each onset: when it was reported, and its stamp."""
    detector = OnsetDetector(OnsetSettings())
    return [
        (now, found[0])
        for now, position in zip(t, positions, strict=True)
        if (found := detector.update(now, position))
    ]


def detect_after_rest(reach, elapsed):
    t, path = reach.observe(elapsed)
    rest = t[0] - np.arange(10, 0, -1) * 0.01
    return detect(np.append(rest, t), np.vstack([np.tile(path[0], (len(rest), 1)), path]))


@pytest.mark.parametrize("file", ["planar", "pointing"])
def test_recorded_reaches_are_found_in_time(file, request):
    reaches = request.getfixturevalue(file)[::3]
    found = [(detect_after_rest(reach, 0.5), reach.onset_time) for reach in reaches]
    late = np.array([np.subtract(onsets[0], true) for onsets, true in found if onsets])
    assert len(late) >= 0.99 * len(reaches)
    assert np.mean(late[:, 0] < 0.2) > 0.95
    assert np.mean(np.abs(late[:, 1]) < 0.03) > 0.95


@pytest.mark.parametrize(("rate", "noise"), [(100, 5e-4), (250, 1e-4)])
def test_ten_minutes_of_rest_with_noise_spikes_knocks_and_a_sag_are_silent(rate, noise):
    random = np.random.default_rng(rate)
    t = np.arange(600 * rate) / rate
    path = random.normal(0, noise, (len(t), 3))
    path[random.integers(len(t), size=200)] += random.normal(0, 0.02, (200, 3))
    path[:, 2] -= 0.01 * np.clip(t - 100, 0, 20) + 0.03 * (1 - np.exp(-np.maximum(t - 300, 0) / 2))
    since = t[: 2 * rate]
    for begin in range(5, 595, 10):
        direction = random.normal(size=3)
        direction *= random.uniform(0.002, 0.01) / np.linalg.norm(direction)
        if begin % 20 == 5:  # A stiff arm rings, and a limp one stays where it is knocked to.
            ringing = np.exp(-since / 0.1) * np.sin(2 * np.pi * random.uniform(4, 15) * since)
            path[begin * rate :][: len(since)] += np.outer(ringing, direction)
        else:
            path[begin * rate :] += np.outer(1 - np.exp(-t[: -begin * rate] / 0.08), direction)
    assert detect(t, path) == []


@pytest.mark.parametrize(("duration", "rate"), [(0.4, 30), (0.8, 1000), (5.0, 250)])
def test_a_reach_is_reported_once_and_dated_back(duration, rate):
    reach = make_stroke((0.3, 0, 0), duration, rate=rate)
    ((reported, stamp),) = detect(reach.t, reach.position)
    assert stamp == pytest.approx(reach.onset_time, abs=0.04)
    assert stamp <= reported < stamp + 0.25


def test_after_rest_the_next_reach_is_found():
    out = make_stroke((0.3, 0, 0))
    path = np.vstack([out.position, out.goal - out.position])
    stamps = [stamp for _, stamp in detect(np.arange(len(path)) / 100, path)]
    assert stamps == pytest.approx(out.onset_time + np.array([0, len(out.t) / 100]), abs=0.011)


def test_a_jump_across_a_gap_and_a_sample_that_is_no_number_are_no_reach():
    t = np.r_[0:1:0.01, 2:3:0.01]
    path = np.outer(t > 1.5, (0.2, 0, 0))
    path[50] = np.nan
    assert detect(t, path) == []


def test_a_files_onset_is_not_set_off_by_noise_or_a_spike_at_rest():
    random = np.random.default_rng(0)
    reaches = make_operator(40)
    errors = [add_noise(reach, 7e-4, random).onset_time - reach.onset_time for reach in reaches]
    assert np.mean(np.abs(errors) < 0.05) >= 0.9
    spiked = reaches[0].position.copy()
    spiked[5] += 0.02
    assert replace(reaches[0], position=spiked).onset_time == reaches[0].onset_time > REST
