"""The paper's goal estimator, on the model's own reaches."""

import numpy as np
import pytest
from arms import load

from comanip.errors import InputError, PlanningError
from comanip.planning.paper_estimator import PaperEstimator
from comanip.planning.planner import Planner
from comanip.settings.planner import MotorModel, PlannerSettings

ARM, GOAL, WIDTH = load("point", payload_mass=0), np.array([0.25, 0.1, 0.0]), 0.04


@pytest.fixture(scope="module")
def estimate():
    """From a guess, after about 0.2 s of the reach to GOAL."""
    plan = Planner(ARM, MotorModel(), PlannerSettings()).plan(ARM.ready, np.zeros(3), GOAL, WIDTH)
    estimator, k = PaperEstimator(ARM, MotorModel(), PlannerSettings()), round(0.2 / plan.t[1])

    def run(guess, elapsed=plan.t[k], **options):
        return estimator.estimate(
            ARM.ready, plan.q[k], plan.dq[k], elapsed, guess, WIDTH, **options
        )

    return run


def test_a_right_guess_is_drawn_a_little_towards_the_start(estimate):
    """A nearer goal is cheaper to reach, which is all that this estimator asks."""
    goal, covariance = estimate(GOAL)
    assert np.linalg.norm(np.cross(goal, GOAL)) < 1e-6
    assert 0 < np.linalg.norm(GOAL) - np.linalg.norm(goal) < WIDTH / 4
    widening = np.outer(goal - GOAL, goal - GOAL)
    np.testing.assert_allclose(covariance, (WIDTH / 2) ** 2 * np.eye(3) + widening, atol=1e-12)


@pytest.mark.parametrize("error", [(0, 0, 0.1), (-0.04, 0.1, 0), (0.1, 0.04, 0)])
def test_a_wrong_guess_moves_towards_the_goal_but_stays_near_itself(estimate, error):
    shift = estimate(GOAL + error)[0] - (GOAL + error)
    assert shift @ error < 0 and 1e-5 < np.linalg.norm(shift) < WIDTH / 2


def test_too_little_motion_and_a_late_solve_are_errors(estimate):
    with pytest.raises(InputError, match="s of motion"):
        estimate(GOAL, elapsed=0.001)
    with pytest.raises(PlanningError, match="deadline"):
        estimate(GOAL, deadline=1e-9)
