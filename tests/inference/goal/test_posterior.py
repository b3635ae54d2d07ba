from dataclasses import replace

import numpy as np
import pytest
from made_reaches import add_noise, make_operator, make_stroke
from scipy.spatial.transform import Rotation

from comanip.errors import InputError
from comanip.inference.goal.clouds import REGION_LIMIT
from comanip.inference.goal.estimator import MeasuredForce
from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.scoring import score, squared_distance
from comanip.inference.motor.timing import weigh_alike
from comanip.inference.profile import load_profile
from comanip.settings.inference import InferenceSettings

SETTINGS = InferenceSettings(prior="none")
ESTIMATOR = GoalEstimator(load_profile(), SETTINGS)
REACHES = make_operator(20)


def estimate(reach, elapsed):
    return ESTIMATOR.estimate(*reach.observe(elapsed), reach.onset_time)


def judge(reaches, elapsed, method="posterior", prior="none"):
    settings = InferenceSettings(prior=prior)
    return score(reaches, list(infer_goals(reaches, elapsed, load_profile(), settings, method)))


@pytest.fixture(scope="module")
def turned(planar):
    random = np.random.default_rng(0)
    chosen = random.choice(len(planar), 360, replace=False, p=weigh_alike(planar))
    return [planar[index].turn(random.uniform(0, 2 * np.pi)) for index in chosen]


def test_the_estimate_turns_about_the_vertical_and_moves_with_the_path_on_any_clock():
    random = np.random.default_rng(1)
    for reach in REACHES:
        turn = Rotation.from_rotvec([0, 0, random.uniform(0, 7)]).as_matrix()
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


def test_lists_give_the_same_as_arrays():
    t, path = REACHES[0].observe(0.2)
    found = ESTIMATOR.estimate(t.tolist(), path.tolist(), REACHES[0].onset_time)
    assert (found.position == estimate(REACHES[0], 0.2).position).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"t": [0, 0.1]}, "positions must be 2 × 3"),
        ({"t": [0, 0.2, 0.1]}, "rising"),
        ({"t": [], "positions": np.empty((0, 3))}, "one time or more"),
        ({"positions": np.zeros((3, 2))}, "3 × 3"),
        ({"positions": np.full((3, 3), np.nan)}, "nan"),
        ({"positions": np.full((3, 3), 1e200)}, "metres"),
        ({"onset_stamp": np.nan}, "nan"),
        ({"onset_stamp": 5.0}, "one clock"),
        ({"prior": [[0.3, 0, 0]]}, "known_goals_prior"),
        ({"force": MeasuredForce([1, 2, 3], 1.0)}, "force.values"),
        ({"force": np.zeros((3, 3))}, "MeasuredForce"),
    ],
)
def test_a_bad_argument_is_named(change, cause):
    sound = {"t": [0, 0.1, 0.2], "positions": 0.01 * np.tri(3), "onset_stamp": 0.0}
    with pytest.raises(InputError, match=cause):
        ESTIMATOR.estimate(**sound | change)


def test_the_force_says_where_a_hand_that_friction_deflects_is_meant_to_go():
    reach = make_stroke((0.3, 0, 0), 1.2)
    t, path = reach.observe(0.15)
    push = np.outer(np.clip((t - 0.35) / 0.2, 0, 1), (10, 5, 0))
    sideways = [
        ESTIMATOR.estimate(t, path, reach.onset_time, force=MeasuredForce(push, spread)).position[1]
        for spread in (np.inf, 0.5)
    ]
    assert abs(sideways[0]) < 1e-3 and sideways[1] > 0.03


def test_the_region_holds_the_goal_of_a_long_reach_from_the_start():
    reach = make_stroke((0.9, 0, 0), 1.3)
    found = estimate(reach, 0.2)
    assert squared_distance(reach.goal - found.position, found.covariance) < REGION_LIMIT


def test_the_region_holds_for_reaches_of_any_length_and_duration():
    random = np.random.default_rng(4)
    sizes = np.exp(random.uniform(np.log([0.05, 0.4]), np.log([1.0, 6.0]), (100, 2)))
    reaches = [make_stroke((size, 0, 0), time, random.normal(0, 0.05)) for size, time in sizes]
    ours = judge(reaches, 0.2)
    assert ours["coverage"] >= 0.8
    assert ours["median_error"] < judge(reaches, 0.2, "constant_velocity")["median_error"]


@pytest.mark.parametrize(("elapsed", "allowed"), [(0.2, 0.065), (0.3, 0.05), (0.4, 0.035)])
def test_on_recorded_people_it_beats_the_baselines_and_knows_its_error(turned, elapsed, allowed):
    ours = judge(turned, elapsed, prior="learned")
    assert ours["median_error"] < allowed
    assert 0.85 <= ours["coverage"] <= 0.95
    for method in ("constant_velocity", "minimum_jerk"):
        assert ours["median_error"] < 0.95 * judge(turned, elapsed, method)["median_error"]


@pytest.mark.parametrize("change", ["noisy", "other_sizes"])
def test_it_holds_when_the_recordings_are_changed(turned, change):
    random = np.random.default_rng(3)
    apply = {
        "noisy": lambda reach: add_noise(reach, 3e-4, random),
        "other_sizes": lambda reach: reach.stretch(size=random.lognormal(0, 0.3)),
    }[change]
    reaches = [apply(reach) for reach in turned[::2]]
    ours = judge(reaches, 0.2)
    assert ours["median_error"] < 0.95 * judge(reaches, 0.2, "constant_velocity")["median_error"]
    assert ours["coverage"] > 0.8


@pytest.mark.parametrize("elapsed", [0.2, 0.3])
def test_it_holds_on_another_labs_pointing(pointing, elapsed):
    reaches = [reach.turn(yaw) for yaw, reach in enumerate(pointing[::3])]
    first, learned = (judge(reaches, elapsed, prior=prior) for prior in ("none", "learned"))
    assert learned["median_error"] < 0.05 and min(first["coverage"], learned["coverage"]) >= 0.85
    assert first["median_error"] < judge(reaches, elapsed, "constant_velocity")["median_error"] / 2
