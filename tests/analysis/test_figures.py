"""A trial's figures, on motions whose answers are known."""

import numpy as np
import pytest

from comanip import messages as m
from comanip.analysis.figures import compute_figures
from comanip.analysis.trials import cut_trials

X = np.array([1.0, 0.0, 0.0])


def play(times, places, *extra, goal=0.3, width=0.02):
    """The figures of a hand that moves along x, at constant speed between the given places."""
    t = np.arange(0, times[-1] + 0.3, 0.002)
    x = np.interp(t, times, places)
    speeds = np.gradient(x, t)
    states = [
        m.State(*row)
        for row in zip(t, *[np.outer(x, X)] * 4, *[np.outer(speeds, X)] * 2, strict=True)
    ]
    opening = [m.TrueGoal(0.0, goal * X, width), states[0], m.Onset(0, 0 * X), m.Phase.OBSERVING]
    (trial,) = cut_trials([*opening, *states[1:], *extra, m.Rest(times[-1], X), m.Phase.READY])
    return compute_figures(trial)


def test_a_hand_that_passes_through_the_target_settles_when_it_comes_back():
    figures = play([0, 1, 1.5], [0, 0.35, 0.305])
    assert figures["hit"]
    assert figures["settle_time"] == pytest.approx(1 + 0.04 / 0.09, abs=0.003)
    assert (figures["overshoot"], figures["axis_error"]) == pytest.approx((0.05, 0.005), abs=1e-4)
    assert figures["movement_time"] == pytest.approx(1.5, abs=0.01)


def test_a_hand_that_stops_short_misses_and_never_settles():
    figures = play([0, 1], [0, 0.28])
    assert (figures["hit"], figures["settle_time"], figures["overshoot"]) == (False, None, 0)


def test_each_partner_has_its_own_effort():
    stamps = np.arange(0, 2.001, 0.001)
    person = [m.PersonForce(stamp, np.array([-3.0, 4.0, 0])) for stamp in stamps]
    robot = [m.Command(stamp, (0.2 * stamp + 0.02) * X, X, np.full(6, 400.0)) for stamp in stamps]
    figures = play([0, 2], [0, 0.4], *person, *robot)
    expected = {"work": 1.2, "impulse": 10, "rms_force": 5, "peak_force": 5}
    expected |= {"robot_work": 3.2, "robot_impulse": 16, "robot_peak_force": 8}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=0.01)


def test_effort_is_unknown_without_forces_or_commands():
    figures = play([0, 1], [0, 0.3])
    assert (figures["impulse"], figures["robot_work"]) == (None, None)
