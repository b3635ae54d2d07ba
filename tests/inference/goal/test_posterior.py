from dataclasses import replace

import numpy as np
import pytest
from made_reaches import add_noise, make_operator, make_stroke
from scipy.spatial.transform import Rotation

from comanip.inference.fitting.arm_drag import add_arm_drag
from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.scoring import REGION_LIMIT, score, squared_distance
from comanip.inference.profile import load_profile
from comanip.settings.inference import InferenceSettings

SETTINGS = InferenceSettings()
ESTIMATOR = GoalEstimator(load_profile(), SETTINGS)
REACHES = make_operator(20)


def estimate(reach, elapsed):
    return ESTIMATOR.estimate(*reach.observe(elapsed), reach.onset_time)


def judge(reaches, elapsed, method="posterior"):
    return score(reaches, list(infer_goals(reaches, elapsed, load_profile(), SETTINGS, method)))


@pytest.fixture(scope="module")
def turned(planar):
    random = np.random.default_rng(0)
    return [reach.turn(random.uniform(0, 2 * np.pi)) for reach in planar[::5]]


def test_the_estimate_turns_and_moves_with_the_path_whatever_the_clock_says():
    random = np.random.default_rng(1)
    for reach in REACHES:
        turn = Rotation.from_rotvec(random.normal(size=3)).as_matrix()
        shift = random.normal(size=3)
        moved = replace(reach, t=reach.t + 1e5, position=reach.position @ turn.T + shift)
        here, there = estimate(reach, 0.3), estimate(moved, 0.3)
        assert there.position == pytest.approx(turn @ here.position + shift, abs=1e-4)
        assert there.covariance == pytest.approx(turn @ here.covariance @ turn.T, abs=1e-5)


def test_error_and_uncertainty_shrink_as_the_reach_goes_on():
    times = (0.1, 0.35, None)
    errors = [judge(REACHES, time)["median_error"] for time in times]
    sizes = [np.median([np.trace(estimate(r, time).covariance) for r in REACHES]) for time in times]
    assert errors == sorted(errors, reverse=True) and errors[-1] < 0.01
    assert sizes == sorted(sizes, reverse=True) and sizes[-1] < 0.02**2


@pytest.mark.parametrize("rate", [30, 250, 1000])
def test_the_rate_hardly_matters(rate):
    usual, other = (make_stroke((0.3, 0, 0), rate=each) for each in (100, rate))
    found = [ESTIMATOR.estimate(r.t[r.t < 0.8001], r.position[r.t < 0.8001], 0.47).position
             for r in (usual, other)]  # fmt: skip
    assert np.linalg.norm(found[0] - found[1]) < 0.015


def test_a_trackers_spike_changes_little_wherever_it_falls():
    reach = REACHES[0]
    t, path = reach.observe(0.3)
    clean = estimate(reach, 0.3).position
    for index in range(reach.onset + 1, len(t)):
        spiked = path.copy()
        spiked[index, 2] += 0.03
        found = ESTIMATOR.estimate(t, spiked, reach.onset_time).position
        assert np.linalg.norm(found - clean) < 0.025


@pytest.mark.parametrize(("duration", "bow"), [(0.35, 0.0), (2.0, 0.1), (5.0, 0.0), (5.0, 0.2)])
def test_far_faster_or_slower_and_curved_guiding_is_followed(duration, bow):
    reach = make_stroke((0.4, 0.1, 0.1), duration, bow)
    for share, allowed in [(0.4, 0.1), (0.6, 0.06), (0.9, 0.015)]:
        found = estimate(reach, share * duration)
        miss = reach.goal - found.position
        assert np.linalg.norm(miss) < allowed
        assert squared_distance(miss, found.covariance) < REGION_LIMIT
    half_way = estimate(reach, 0.4 * duration)
    assert (half_way.pace > 1) == (duration < 1)
    assert 0.1 * duration < half_way.remaining_time < 0.5 * duration


def test_any_path_gives_a_finite_goal_and_a_proper_covariance():
    random = np.random.default_rng(2)
    for _ in range(200):
        count = int(random.choice([1, 2, 3, 10, 500]))
        t = np.cumsum(random.uniform(1e-4, 0.05, count))
        path = np.cumsum(random.normal(0, random.choice([0, 1e-6, 1e-3, 0.1]), (count, 3)), axis=0)
        found = ESTIMATOR.estimate(t, path, random.uniform(0, t[-1]))
        assert np.isfinite([*found.position, found.pace, found.remaining_time]).all()
        assert np.linalg.eigvalsh(found.covariance).min() > 0


@pytest.mark.parametrize(("elapsed", "allowed"), [(0.2, 0.065), (0.3, 0.05), (0.4, 0.04)])
def test_on_recorded_people_it_beats_the_baselines_and_knows_its_error(turned, elapsed, allowed):
    ours = judge(turned, elapsed)
    assert ours["median_error"] < allowed
    assert 0.85 <= ours["coverage"] <= 0.95
    for method in ("constant_velocity", "minimum_jerk"):
        assert ours["median_error"] < 0.95 * judge(turned, elapsed, method)["median_error"]


@pytest.mark.parametrize("change", ["carried", "noisy", "other_sizes"])
def test_it_holds_when_the_recordings_are_changed(turned, change):
    random = np.random.default_rng(3)
    apply = {
        "carried": lambda reach: add_arm_drag(reach, random),
        "noisy": lambda reach: add_noise(reach, 3e-4, random),
        "other_sizes": lambda reach: reach.stretch(size=random.lognormal(0, 0.3)),
    }[change]
    reaches = [apply(reach) for reach in turned[::3]]
    ours = judge(reaches, 0.2)
    assert ours["median_error"] < 0.95 * judge(reaches, 0.2, "constant_velocity")["median_error"]
    assert ours["coverage"] > 0.8


@pytest.mark.parametrize("elapsed", [0.2, 0.3])
def test_it_holds_on_another_labs_pointing(pointing, elapsed):
    ours = judge(pointing, elapsed)
    assert ours["median_error"] < 0.05 and ours["coverage"] >= 0.85
    assert ours["median_error"] < judge(pointing, elapsed, "constant_velocity")["median_error"] / 2
