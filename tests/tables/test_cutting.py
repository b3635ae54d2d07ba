"""Recordings that hold more than one reach, or the tracker's faults as well."""

import numpy as np
import pandas as pd
import pytest

from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.tables.reach_files import read_reaches

A, B, C = np.array([(0.4, 0.0, 0.3), (0.6, 0.1, 0.3), (0.45, -0.2, 0.4)])


def visit(*places, rate=100, rest=0.6, noise=0.0):
    """The times and positions of a hand that rests at each place, and takes 0.8 s between."""
    t = np.arange(0, len(places) * (rest + 0.8) - 0.8, 1 / rate)
    position = places[0] + sum(
        np.outer(minimum_jerk_progress(np.clip((t - rest - n * (rest + 0.8)) / 0.8, 0, 1)), move)
        for n, move in enumerate(np.diff(places, axis=0))
    )
    return t, position + np.random.default_rng(0).normal(0, noise, position.shape)


@pytest.fixture
def read(tmp_path):
    def read(t, position, **more):
        table = pd.DataFrame({"t": t, **dict(zip("xyz", position.T, strict=True)), **more})
        table.to_csv(tmp_path / "take.csv", index=False)
        return read_reaches(tmp_path / "take.csv")

    return read


def assert_visits(reaches, *places):
    np.testing.assert_allclose([reach.start for reach in reaches], places[:-1], atol=0.004)
    np.testing.assert_allclose([reach.position[-1] for reach in reaches], places[1:], atol=0.004)


@pytest.mark.parametrize(("rate", "noise"), [(10, 0), (30, 3e-4), (100, 1e-3), (1000, 1e-4)])
@pytest.mark.parametrize("labels", [{}, {"trial": "session"}])
def test_a_continuous_recording_is_cut_from_rest_to_rest(read, rate, noise, labels):
    reaches = read(*visit(A, B, C, A, C, rate=rate, noise=noise), **labels)
    assert_visits(reaches, A, B, C, A, C)
    assert len({reach.trial for reach in reaches}) == 4


def test_a_correction_belongs_to_its_reach_and_an_unfinished_motion_is_left_out(read):
    t, position = visit(A, B, B + 0.01, C, A)
    assert_visits(read(t[:-100], position[:-100]), A, B + 0.01, C)


def test_a_way_back_does_not_get_the_listed_goal(read):
    reaches = read(*visit(A, B, A, B), goal_x=B[0], goal_y=B[1], goal_z=B[2])
    np.testing.assert_allclose([reach.goal for reach in reaches], [B, A, B], atol=1e-3)


@pytest.mark.parametrize("rest", [0.05, 0.6])
def test_a_trial_is_cut_from_its_way_back(read, rest):
    t, position = visit(A, B, A, rest=rest)
    assert_visits(read(t[:-20], position[:-20], trial=1), A, B)


def test_a_trial_that_pauses_on_its_way_is_one_reach(read):
    lift = np.array([0, 0, 0.08])
    t, position = visit(A, A + lift, B + lift, B)
    (reach,) = read(t, position, trial=1)
    assert len(reach.t) == len(t)


@pytest.mark.parametrize("noise", [0, 1e-4])
@pytest.mark.parametrize(
    ("samples", "offset"),
    [
        (np.s_[:1], 0.08),
        (np.s_[:30], 0.05),
        (np.s_[:2], 0.005),
        (np.s_[75:], 0.03),
        (np.s_[80:81], 0.04),
        (np.s_[20:40], 0.2),
    ],
    ids=str,
)
def test_a_tracker_s_step_is_taken_out(read, samples, offset, noise):
    t, position = visit(A, B, noise=noise)
    (clean,) = read(t, position)
    position[samples, 1] += offset
    (reach,) = read(t, position)
    assert reach.onset_time == pytest.approx(clean.onset_time, abs=0.011)
    np.testing.assert_allclose(reach.observe(0.2)[1][-1], clean.observe(0.2)[1][-1], atol=0.004)
    assert_visits([reach], A, B)


@pytest.mark.parametrize("fault", ["zeros", "frozen", "slow"])
def test_samples_of_a_lost_marker_are_dropped(read, fault):
    t, true = visit(A, B, noise=1e-5)
    position = true[np.arange(len(t)) // 4 * 4] if fault == "slow" else true.copy()
    if fault != "slow":
        position[90:110] = 0 if fault == "zeros" else position[89]
    (reach,) = read(t, position)
    np.testing.assert_allclose(reach.position, true[np.isin(t.round(6), reach.t.round(6))])
    assert 40 < len(reach.t) < len(t)


def test_a_lab_s_grasps_are_read_with_options_alone(shared_data):
    options = {"marker": "index", "columns": {"t": "globalTime"}}
    reaches = read_reaches(shared_data / "reaches" / "grasps.txt.gz", "mm", "ms", **options)
    assert len(reaches) == 45
    assert all(0.38 < reach.distance < 0.53 and reach.onset for reach in reaches)
