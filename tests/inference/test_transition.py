from dataclasses import replace

import numpy as np
import pytest
from made_reaches import make_stroke
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from comanip.errors import InputError
from comanip.inference.fitting.transition import (
    STD_FLOOR,
    fit_transition,
    measure_transitions,
    read_transition_table,
)
from comanip.inference.profile import load_profile
from comanip.inference.transition import EARLIEST, LATEST, TransitionPoint, to_inputs

MODEL = load_profile().transition
HEADER = "distance_over_arm,width,peak_fraction,fraction_lo95,fraction_hi95\n"


def test_predictions_agree_with_scikit_learn():
    process = GaussianProcessRegressor(
        MODEL.amplitude**2 * RBF(MODEL.length_scales),
        alpha=np.array([point.std**2 for point in MODEL.points]),
        optimizer=None,
    ).fit(to_inputs(MODEL.points), [point.fraction - MODEL.mean for point in MODEL.points])
    for distance, width in np.random.default_rng(0).uniform((0.1, 0.005), (0.35, 0.03), (20, 2)):
        (mean,), (std,) = process.predict([[distance / MODEL.arm_length, np.log2(width)]], True)
        assert MODEL.predict(distance, width) == pytest.approx((MODEL.mean + mean, std))


def test_the_transition_is_farther_from_far_and_from_narrow_targets():
    left = np.array(
        [[d * (1 - MODEL.predict(d, w)[0]) for w in (0.005, 0.04)] for d in (0.09, 0.22, 0.35)]
    )
    assert (np.diff(left, axis=0) > 0).all() and (np.diff(left, axis=1) < 0).all()


def test_outside_the_data_it_stays_sane_and_grows_uncertain():
    inside = MODEL.predict(0.22, 0.015)[1]
    for distance, width in [(0.0, 0.02), (1.5, 0.02), (0.22, 0.0), (0.22, 0.5), (100, 100)]:
        fraction, std = MODEL.predict(distance, width)
        assert EARLIEST <= fraction <= LATEST
        assert inside < std <= MODEL.amplitude
    assert MODEL.predict(0.8, 0.02)[0] == MODEL.predict(1.5, 0.02)[0]


def test_a_point_counts_by_its_interval():
    def predict_with(std):
        odd = TransitionPoint(distance_over_arm=0.375, width=0.014, fraction=0.5, std=std)
        return fit_transition([*MODEL.points, odd]).predict(0.219, 0.014)[0]

    assert predict_with(1.0) == pytest.approx(MODEL.predict(0.219, 0.014)[0], abs=0.005)
    assert predict_with(0.03) < predict_with(1.0) - 0.1


@pytest.mark.parametrize("peak", [0.5, 0.8])
def test_the_peak_of_sideways_spread_is_found_and_a_habitual_bow_is_not(peak):
    random, reaches = np.random.default_rng(0), []
    for _ in range(20):
        reach = make_stroke((0.3, 0, 0), bow=0.03)
        bump = np.exp(-(((reach.position[:, 0] / 0.3 - peak) / 0.15) ** 2))
        path = reach.position + np.outer(bump, (0, *random.normal(0, 0.003, 2)))
        reaches.append(replace(reach, position=path))
    (point,) = measure_transitions(reaches, 0.02)
    assert point.fraction == pytest.approx(peak, abs=0.021)
    assert measure_transitions(reaches[:10], 0.02) == []


def test_an_interval_of_no_width_is_not_certainty_and_percentages_are_refused(tmp_path):
    table = tmp_path / "peaks.csv"
    table.write_text(HEADER + "0.3,0.02,0.95,0.95,0.95\n")
    assert read_transition_table(table)[0].std == STD_FLOOR
    table.write_text(HEADER + "0.3,0.02,80,70,90\n")
    with pytest.raises(InputError, match="line 2: give fractions"):
        read_transition_table(table)


def test_the_shipped_model_is_the_fit_to_the_tables_straight_starts(shared_data):
    fitted = fit_transition(read_transition_table(shared_data / "transition.csv"))
    for place in [(0.1, 0.005), (0.2, 0.02), (0.35, 0.04)]:
        assert fitted.predict(*place) == pytest.approx(MODEL.predict(*place), abs=1e-3)


@pytest.mark.parametrize("asked", [(np.nan, 0.02), (0.2, -0.02), ([0.2, 0.3], 0.02), ("far", 0.02)])
def test_a_bad_argument_is_refused(asked):
    with pytest.raises(InputError, match=r"distance|width"):
        MODEL.predict(*asked)
