import numpy as np
import pytest
from made_reaches import make_operator, make_stroke

from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import PriorSource, guess_prior, known_goals_prior, learned_prior
from comanip.inference.goal.scoring import score
from comanip.inference.profile import load_profile
from comanip.settings.inference import InferenceSettings

SETTINGS = InferenceSettings()
ESTIMATOR = GoalEstimator(load_profile(), SETTINGS)
GOALS = np.array([(0.3, 0, 0), (0.2, 0.2, 0), (0, 0.25, 0.1), (0.12, 0, 0)])
WIDTHS = np.array([0.01, 0.02, 0.03, 0.04])
KNOWN = known_goals_prior(GOALS, WIDTHS, SETTINGS)


def estimate(reach, elapsed, prior=None):
    return ESTIMATOR.estimate(*reach.observe(elapsed), reach.onset_time, prior)


@pytest.mark.parametrize("index", range(len(GOALS)))
def test_a_known_goal_is_recognised_with_its_width(index):
    found = estimate(make_stroke(GOALS[index]), 0.35, KNOWN)
    assert found.probabilities.shape == (len(GOALS) + 1,)
    assert found.probabilities.sum() == pytest.approx(1)
    assert found.probabilities[index] > 0.9
    assert found.position == pytest.approx(GOALS[index], abs=0.005)
    assert found.width == WIDTHS[index]


@pytest.mark.parametrize(
    ("goal", "elapsed"), [((-0.25, 0, 0), 0.2), ((0.1, -0.2, 0), 0.3), ((0.5, 0, 0), 0.6)]
)
def test_a_goal_that_is_not_listed_is_recognised_and_still_estimated(goal, elapsed):
    reach = make_stroke(goal)
    found = estimate(reach, elapsed, KNOWN)
    assert found.probabilities[-1] > 0.8
    assert found.position == pytest.approx(estimate(reach, elapsed).position)


def test_two_goals_that_the_path_cannot_tell_apart_share_the_probability_and_widen_the_region():
    goals = np.array([(0.3, 0.04, 0), (0.3, -0.04, 0)])
    found = estimate(
        make_stroke((0.3, 0, 0)), 0.2, known_goals_prior(goals, WIDTHS[[1, 1]], SETTINGS)
    )
    assert found.probabilities[0] == pytest.approx(found.probabilities[1])
    assert found.covariance[1, 1] > 0.04**2


def test_slow_curved_guiding_finds_its_known_goal():
    assert estimate(make_stroke(GOALS[0], 5.0, 0.2), 3.0, KNOWN).probabilities.argmax() == 0


def test_an_empty_list_is_no_prior():
    empty = known_goals_prior(np.empty((0, 3)), np.empty(0), SETTINGS)
    assert estimate(make_stroke(GOALS[0]), 0.2, empty).probabilities is None


def test_a_good_guess_helps_and_one_in_the_wrong_direction_is_set_aside():
    errors = []
    for reach in make_operator(30):
        guesses = [guess_prior(s * reach.goal, 0.03**2 * np.eye(3), SETTINGS) for s in (1, -1)]
        found = [estimate(reach, 0.2, prior).position for prior in (None, *guesses)]
        errors.append(np.linalg.norm(found - reach.goal, axis=1))
    none, good, wrong = np.median(errors, axis=0)
    assert good < none / 2 and wrong < 1.1 * none


def test_past_trials_teach_a_repeated_goal_and_leave_room_for_a_new_one():
    prior = learned_prior(np.tile(GOALS[:2], (5, 1)), SETTINGS)
    again, new = make_stroke(GOALS[0], 1.2), make_stroke((0, -0.3, 0))
    assert estimate(again, 0.2, prior).position == pytest.approx(again.goal, abs=0.02)
    assert estimate(new, 0.3, prior).position == pytest.approx(
        estimate(new, 0.3).position, abs=0.01
    )


def test_the_most_specific_prior_is_chosen():
    start, profile = np.ones(3), load_profile()
    source = PriorSource(profile, InferenceSettings(prior="learned"))
    assert not len(source.choose(start).weights)
    source.add_past_goal(GOALS[0])
    assert (source.choose(start).positions == GOALS[:1]).all()
    source.set_guess(GOALS[1], np.eye(3))
    assert (source.choose(start).positions == GOALS[1:2]).all()
    source.set_known_goals(GOALS, WIDTHS)
    assert (source.choose(start).widths == WIDTHS).all()
    offset = PriorSource(profile, InferenceSettings(guess=(0.1, 0, 0)))
    assert offset.choose(start).positions[0] == pytest.approx((1.1, 1, 1))


def test_a_learned_prior_helps_recorded_people(planar):
    reaches = [reach for reach in planar if reach.subject == "2"][::2]
    none, learned = (
        score(reaches, list(infer_goals(reaches, 0.2, load_profile(), settings)))
        for settings in (SETTINGS, InferenceSettings(prior="learned"))
    )
    assert learned["median_error"] < none["median_error"] / 2


@pytest.mark.parametrize(("elapsed", "to_beat"), [(0.2, 0.51), (0.4, 0.73)])
def test_the_recordings_own_goals_are_told_apart(planar, elapsed, to_beat):
    from comanip.benchmarks.goals import find_goals

    reaches = [reach.turn(0) for reach in planar[::5]]
    goals = find_goals(reaches)
    prior = known_goals_prior(goals, np.full(len(goals), 0.02), SETTINGS)
    right = [
        estimate(reach, elapsed, prior).probabilities.argmax()
        == np.linalg.norm(goals - reach.goal, axis=1).argmin()
        for reach in reaches
    ]
    assert len(goals) >= 15 and np.mean(right) > to_beat
