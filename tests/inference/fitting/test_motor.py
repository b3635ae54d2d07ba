from dataclasses import replace

import pytest

from comanip.inference.fitting.motor import FITTED, fit_motor, score_motor
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.inference.profile import load_profile
from comanip.settings.planner import paper_motor_model
from comanip.tables.reach_files import read_reaches

DESIGN = [(0.12, 0.01), (0.12, 0.04), (0.35, 0.01), (0.35, 0.04)]


@pytest.fixture(scope="module")
def default():
    return load_profile().motor


def make_reaches(motor, design=DESIGN):
    reacher = Reacher(load_point_mass(), motor)
    return [reacher.reach((0, 0.6 * d, 0.8 * d), width)[1] for d, width in design]


def test_a_model_is_found_again_from_its_own_reaches(default):
    other = default.model_copy(update={"damping": 3.0, "feedback_rate": 5.0, "rise_time": 0.08})
    fitted = fit_motor(make_reaches(other) * 20, 0.02)
    unseen = make_reaches(other, [(0.22, 0.02)])
    before, after = (score_motor(motor, unseen, 0.02) for motor in (default, fitted))
    assert after["movement_time_error"] < 0.04
    assert after["peak_time_error"] < 0.015
    assert after["path_error"] < before["path_error"] / 3


@pytest.mark.parametrize("slowness", [0.5, 4.0])
def test_a_few_reaches_adapt_the_model_to_a_far_other_pace(default, slowness):
    reaches = [reach.stretch(slowness) for reach in make_reaches(default)]
    fitted = fit_motor(reaches, 0.02, default)
    unseen = [reach.stretch(slowness) for reach in make_reaches(default, [(0.22, 0.02)])]
    assert score_motor(default, unseen, 0.02)["movement_time_error"] > 0.6
    assert score_motor(fitted, unseen, 0.02)["movement_time_error"] < 0.06


def test_reaches_that_a_model_already_explains_leave_it_as_it_is(default):
    fitted = fit_motor(make_reaches(default), 0.02, default)
    for name in FITTED:
        assert getattr(fitted, name) == pytest.approx(getattr(default, name), rel=0.02)


def test_the_fit_repeats_exactly_and_its_progress_rises_to_one(default):
    reaches = [replace(r, goal=None, width=None).stretch(1.5) for r in make_reaches(default)]
    shares = []
    assert fit_motor(reaches, 0.02, default, shares.append) == fit_motor(reaches, 0.02, default)
    assert shares == sorted(shares) and shares[0] < shares[-1] == 1


def test_the_papers_model_is_no_start_for_a_fit(default):
    reaches = make_reaches(default, DESIGN[:1])
    assert fit_motor(reaches, 0.02, paper_motor_model()) == fit_motor(reaches, 0.02)


def test_a_minority_of_odd_reaches_does_not_move_the_fit(default):
    reaches = make_reaches(default, DESIGN[2:])
    odd = [reach.stretch(5) for reach in reaches]
    fitted = fit_motor(4 * reaches + odd, 0.02, default)
    assert score_motor(fitted, reaches, 0.02)["movement_time_error"] < 0.02


def test_twenty_free_3d_reaches_without_widths_predict_the_rest(default, shared_data):
    reaches = read_reaches(shared_data / "reaches" / "pointing_3d.csv.gz")
    scores = score_motor(fit_motor(reaches[:240:12], 0.02, default), reaches[1::4], 0.02)
    assert scores["movement_time_error"] < 0.15
    assert scores["peak_time_error"] < 0.04


def test_the_shipped_model_is_the_fit_to_the_recordings(default, shared_data):
    fitted = fit_motor(read_reaches(shared_data / "reaches" / "planar.csv.gz"), 0.02)
    # Another processor rounds otherwise, and parameters can stand in for each other.
    reachers = [Reacher(load_point_mass(), motor) for motor in (fitted, default)]
    for condition in DESIGN:
        fresh, shipped = (reacher.time(*condition).landmarks for reacher in reachers)
        assert fresh == pytest.approx(shipped, rel=0.03)
