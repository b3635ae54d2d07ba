import numpy as np
import pytest
from made_reaches import make_operator, make_stroke

from comanip.errors import InputError
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import PriorSource, guess_prior, known_goals_prior
from comanip.inference.profile import load_profile
from comanip.model.minimum_jerk import minimum_jerk_progress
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
    assert good < none / 2 and wrong < none + 0.015


def test_a_known_goal_stays_likely_while_the_hand_lifts_and_is_certain_once_it_travels():
    t = np.arange(300) / 100
    strokes = [(0.3, 0.8, (0, 0, 0.08)), (0.6, 1.7, (0.4, 0, 0)), (2.1, 0.8, (0, 0, -0.08))]
    path = sum(
        np.outer(minimum_jerk_progress(np.clip((t - begins) / time, 0, 1)), way)
        for begins, time, way in strokes
    )
    prior = known_goals_prior([(0.4, 0, 0)], [0.002], SETTINGS)
    chances = [
        ESTIMATOR.estimate(t[:seen], path[:seen], 0.42, prior).probabilities[0]
        for seen in range(52, 300, 10)
    ]
    assert min(chances) > 0.5 and min(chances[5:]) > 0.9


def test_outside_evidence_decides_what_the_path_leaves_open_and_yields_to_what_it_shows():
    prior = known_goals_prior([(0.3, 0.03, 0), (0.3, -0.03, 0), (0, 0.3, 0)], [0.02] * 3, SETTINGS)
    ahead = make_stroke((0.3, 0, 0))
    chances = estimate(ahead, 0.2, prior.with_likelihoods([200, 1800, 200])).probabilities
    assert chances[1] == pytest.approx(9 * chances[0])
    assert estimate(ahead, 0.2, prior.with_likelihoods([0, 0, 1, 0])).probabilities[2] < 0.1


def test_a_guess_and_known_goals_are_combined():
    source, start = PriorSource(InferenceSettings(guess=(0.1, 0, 0))), np.ones(3)
    assert source.choose(start).positions[0] == pytest.approx((1.1, 1, 1))
    source.known = KNOWN
    source.guess = guess_prior(GOALS[1], 0.03**2 * np.eye(3), SETTINGS)
    assert source.choose(start).chances[1] > 0.99

    elsewhere = make_stroke((0, -0.4, 0))
    source.guess = guess_prior(elsewhere.goal, 0.02**2 * np.eye(3), SETTINGS)
    found = estimate(elsewhere, 0.2, source.choose(start))
    assert found.probabilities.argmax() == len(GOALS)
    assert found.position == pytest.approx(elsewhere.goal, abs=0.03)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: known_goals_prior([0.3, 0, 0], [0.02], SETTINGS), "n × 3"),
        (lambda: known_goals_prior(GOALS, [0.02], SETTINGS), "widths must be 4"),
        (lambda: known_goals_prior(GOALS, -WIDTHS, SETTINGS), "not negative"),
        (lambda: known_goals_prior(GOALS * np.nan, WIDTHS, SETTINGS), "nan"),
        (lambda: guess_prior([0.3, 0], np.eye(3), SETTINGS), "3 numbers"),
        (lambda: guess_prior(GOALS[0], 0.01, SETTINGS), "3 × 3"),
        (lambda: guess_prior(GOALS[0], -np.eye(3), SETTINGS), "negative variance"),
        (lambda: KNOWN.with_likelihoods([1, 2]), "2 likelihoods for 4"),
        (lambda: KNOWN.with_likelihoods([-1, -2, -3, -4]), "logarithms"),
    ],
)
def test_a_bad_argument_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.parametrize(("elapsed", "to_beat"), [(0.2, 0.51), (0.4, 0.73)])
def test_the_recordings_own_goals_are_told_apart(planar, elapsed, to_beat):
    from comanip.benchmarks.goals.new_people import find_goals

    reaches = [reach.turn(0) for reach in planar[::5]]
    goals = find_goals(reaches)
    prior = known_goals_prior(goals, np.full(len(goals), 0.02), SETTINGS)
    right = [
        estimate(reach, elapsed, prior).probabilities.argmax()
        == np.linalg.norm(goals - reach.goal, axis=1).argmin()
        for reach in reaches
    ]
    assert len(goals) >= 15 and np.mean(right) > to_beat
