import numpy as np
import pytest

from comanip.control.load.cues import DoubleTapWatch, LoadStepWatch
from comanip.messages import ZERO, State

T = np.arange(0, 3, 0.004)
UP = np.array([0.0, 0.0, 1.0])


def resting(forces):
    """The states of a hand that friction holds, under these vertical forces."""
    rows = zip(T, forces, strict=True)
    return [State(t, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, f * UP, ZERO, 0.4) for t, f in rows]


@pytest.mark.parametrize(("width", "is_a_tap"), [(0.012, True), (0.05, False)])
def test_two_smooth_pushes_are_no_double_tap(width, is_a_tap):
    forces = sum(10 * np.exp(-(((T - at) / width) ** 2) / 2) for at in (1.0, 1.3))
    assert any(map(DoubleTapWatch().is_complete, resting(forces))) == is_a_tap


@pytest.mark.parametrize(
    ("forces", "is_a_load"),
    [
        (-3.0 * (T > 0.5), True),
        (-5.0 * (abs(T - 1.2) < 0.6), False),  # a press of over a second
        (-3.0 * (T > 0.5) + 3.0 * (abs(T - 0.3) < 0.1), False),  # just after a touch
    ],
)
def test_a_step_that_moves_nothing_is_a_load_only_if_it_lasts_on_a_hand_left_alone(
    forces, is_a_load
):
    watch = LoadStepWatch()
    assert any(watch.find_step(state, 15.0) for state in resting(forces)) == is_a_load
