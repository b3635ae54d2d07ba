import numpy as np
import pytest
from made_reaches import make_operator, make_stroke

from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.scoring import score
from comanip.inference.profile import load_profile
from comanip.settings.inference import InferenceSettings


def teach(reaches, profile=None):
    estimator = GoalEstimator(profile or load_profile(), InferenceSettings())
    for reach in reaches:
        estimator.learn(reach.t, reach.position, reach.onset_time)
    return estimator


def estimate(estimator, reach, elapsed=0.2):
    return estimator.estimate(*reach.observe(elapsed), reach.onset_time)


@pytest.mark.parametrize(
    ("distances", "slowness"), [((0.05, 0.07), 1.25), ((0.8, 1.0), 1.0), ((0.3, 0.5), 5.0)]
)
def test_an_unusual_operator_is_read_better_and_honestly_after_a_few_reaches(distances, slowness):
    reaches = make_operator(50, distances=distances, slowness=slowness)
    none, learned, extrapolated = (
        score(reaches, list(infer_goals(reaches, 0.2, load_profile(), settings, method)))
        for settings, method in [
            (InferenceSettings(prior="none"), "posterior"),
            (InferenceSettings(), "posterior"),
            (InferenceSettings(), "constant_velocity"),
        ]
    )
    assert learned["median_error"] < min(none["median_error"], extrapolated["median_error"])
    assert learned["coverage"] >= 0.8


def test_a_slow_operators_pace_is_known_before_the_path_shows_it():
    *past, reach = make_operator(11, distances=(0.2, 0.3), slowness=2.5)
    left = np.linalg.norm(reach.position - reach.goal, axis=1)
    duration = reach.t[np.argmax(left < 0.1 * reach.distance)] - reach.onset_time
    found = estimate(teach(past), reach)
    assert 0.2 + found.remaining_time == pytest.approx(duration, rel=0.2)
    assert 0.3 < found.pace < 0.6


def test_repeated_places_are_expected_and_leave_room_for_a_new_one():
    again, other, new = (make_stroke(goal) for goal in [(0.3, 0, 0), (0.1, 0.2, 0), (0, -0.15, 0)])
    estimator = teach([again, other] * 5)
    assert estimate(estimator, again, 0.1).position == pytest.approx(again.goal, abs=0.01)
    assert estimate(estimator, new, 0.4).position == pytest.approx(new.goal, abs=0.05)


def test_the_habits_follow_a_change_of_task():
    *long, reach = make_operator(16, distances=(0.55, 0.6))
    estimator = teach([*make_operator(60, seed=1, distances=(0.08, 0.1)), *long])
    assert np.linalg.norm(estimate(estimator, reach).position) == pytest.approx(0.58, abs=0.08)


def test_a_knock_or_a_reach_that_comes_back_teaches_nothing():
    knock, back = make_stroke((0.01, 0, 0), 0.2), make_stroke((0.3, 0, 0), bow=0.5)
    back.position[:, 0] = 0
    assert teach([knock, back]).model == load_profile().goal


def test_a_path_whose_beginning_is_lost_teaches_nothing():
    reach, estimator = make_stroke((0.3, 0, 0), 2.0), teach([])
    estimator.learn(reach.t[120:], reach.position[120:], reach.onset_time)
    assert estimator.model == load_profile().goal


def test_a_profile_carries_what_was_learned():
    *past, reach = make_operator(12, distances=(0.5, 0.6))
    taught = teach(past)
    restored = teach([], load_profile().model_copy(update={"goal": taught.model}))
    assert estimate(restored, reach).position == pytest.approx(estimate(taught, reach).position)
