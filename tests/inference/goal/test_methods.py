from dataclasses import replace

import numpy as np
import pytest
from made_reaches import make_operator, make_stroke

from comanip.errors import InputError
from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.network import USUAL_DISTANCE
from comanip.inference.profile import load_profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

STROKE = make_stroke((0.25, 0.1, 0))


def infer(reach, elapsed, method, **settings):
    return next(
        infer_goals([reach], elapsed, load_profile(), InferenceSettings(**settings), method)
    )


def test_each_baseline_is_right_where_its_assumption_holds():
    assert infer(STROKE, 0.5, "minimum_jerk").goal == pytest.approx(STROKE.goal, abs=0.02)
    t = np.arange(100) / 100
    steady = Reach("1", "1", t, np.outer(t, (0.5, 0, 0)))
    assert infer(steady, 0.2, "constant_velocity").goal == pytest.approx((0.5 * 0.51, 0, 0))


def test_the_papers_method_stays_near_its_guess_and_is_drawn_towards_the_hand():
    hand = STROKE.observe(0.2)[1][-1]
    for guess in [(0.3, 0.1, 0), (0.2, 0.15, 0.05)]:
        answer = infer(STROKE, 0.2, "paper", guess=guess)
        assert 0 < np.linalg.norm(answer.goal - guess) < 0.03
        assert np.linalg.norm(answer.goal - hand) < np.linalg.norm(guess - hand)
        assert np.linalg.eigvalsh(answer.covariance).min() > 0


def test_the_papers_method_guesses_the_listed_goal_ahead_or_else_a_usual_distance(tmp_path):
    goals = tmp_path / "goals.csv"
    goals.write_text("x,y\n-0.3,0\n0.25,0.1\n")
    listed = infer(STROKE, 0.2, "paper", goals_file=str(goals))
    assert listed.goal == pytest.approx(STROKE.goal, abs=0.02)
    usual = USUAL_DISTANCE * STROKE.goal / STROKE.distance
    assert infer(STROKE, 0.2, "paper").goal == pytest.approx(usual, abs=0.02)


def test_a_reach_without_an_estimate_says_why():
    assert "never sets off" in infer(STROKE.stretch(size=0.001), 0.2, "posterior").problem
    assert "s of motion" in infer(STROKE, 0.01, "paper").problem
    with pytest.raises(InputError, match="Choose from posterior"):
        infer(STROKE, 0.2, "oracle")


def infer_all(reaches, **settings):
    answers = infer_goals(reaches, 0.2, load_profile(), InferenceSettings(**settings))
    return np.array([answer.goal for answer in answers])


def test_each_subject_is_learned_from_their_own_earlier_reaches():
    reaches = make_operator(6)
    reaches[3] = replace(reaches[3], subject="someone else")
    is_same = (infer_all(reaches) == infer_all(reaches, prior="none")).all(axis=1)
    assert is_same.tolist() == [True, False, False, True, False, False]


def test_nothing_is_learned_from_a_subject_whose_recordings_are_cut_short():
    whole = make_operator(6)
    cut = [Reach("1", reach.trial, *reach.observe(0.25)) for reach in whole]
    assert (infer_all([whole[0], *cut[1:]]) == infer_all(whole, prior="none")).all()
