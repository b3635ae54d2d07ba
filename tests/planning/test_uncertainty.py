"""The closed forms against Monte Carlo."""

import casadi as ca
import numpy as np
import pytest
from arms import load

from comanip.planning.expressions.uncertainty import expected_reward
from comanip.planning.planner import Planner
from comanip.settings.planner import MotorModel, PlannerSettings, paper_motor_model

SAMPLES = 40_000


def plan_with_covariances(arm, motor, by):
    planner = Planner(arm, motor, PlannerSettings())
    plan = planner.plan(arm.ready, 0 * arm.ready, arm.hand_pose(arm.ready)[0] + by, 0.02)
    return plan, planner.problem.covariances


def assert_matches(entries, pattern, errors):
    """`entries` are those of a lower triangle's `pattern`, column by column."""
    sampled = np.cov(errors.T)
    scale = np.sqrt(np.outer(np.diag(sampled), np.diag(sampled)))
    assert (abs(entries - sampled[np.triu(pattern)]) < 0.03 * scale[np.triu(pattern)]).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_expected_reward_is_the_mean_of_sampled_rewards(seed):
    random = np.random.default_rng(seed)
    miss, (a, b) = random.normal(0, 0.005, 3), random.normal(0, 0.01, (2, 3, 3))
    spread, target = a @ a.T / 4, b @ b.T + 1e-5 * np.eye(3)
    x = random.multivariate_normal(miss, spread, 5 * SAMPLES)
    sampled = np.exp(-np.sum(x @ np.linalg.inv(target) * x, axis=1) / 2).mean()
    closed = float(expected_reward(ca.SX(miss), ca.SX(spread), ca.SX(target)))
    assert closed == pytest.approx(sampled, rel=0.015)


def test_the_papers_covariance_is_that_of_noisy_torques():
    """As in the paper, every sample has the mass matrix of the mean."""
    arm, random = load("planar", payload_mass=0), np.random.default_rng(0)
    motor = paper_motor_model().model_copy(update={"noise": 1e-6})
    plan, covariances = plan_with_covariances(arm, motor, (0.1, 0.1, 0))
    h, q, dq = plan.t[1], np.tile(arm.ready, (SAMPLES, 1)), np.zeros((SAMPLES, 2))
    for k in range(50):
        torque = plan.tau[k] * (1 + np.sqrt(motor.noise / h) * random.normal(size=(SAMPLES, 2)))
        ddq = (torque - motor.damping * dq) @ np.linalg.inv(arm.mass_matrix(plan.q[k]))
        q, dq = q + h * dq, dq + h * ddq
        if k in (5, 25, 49):
            np.testing.assert_allclose(q.mean(axis=0), plan.q[k + 1], atol=1e-3)
            assert_matches(covariances[k + 1], np.ones((4, 4), bool), np.hstack([q, dq]))


@pytest.mark.parametrize("feedback_rate", [0.0, 3.0])
def test_the_hands_covariance_is_that_of_a_noisy_mass_with_feedback(feedback_rate):
    motor, random = MotorModel(feedback_rate=feedback_rate, rise_time=0), np.random.default_rng(0)
    plan, covariances = plan_with_covariances(load("point"), motor, (0.2, 0, 0))
    h, (x, v) = plan.t[1], np.zeros((2, SAMPLES, 3))
    shares = np.array([1, motor.sideways_noise, motor.sideways_noise])
    for k in range(50):
        command = plan.acceleration[k, 0] + motor.damping * plan.velocity[k, 0]
        span = h if k else h / 2
        kick = command * np.sqrt(motor.noise * shares * span) * random.normal(size=(SAMPLES, 3))
        slowed = np.exp(-motor.damping * span / 2)
        v = (v * slowed + kick) * slowed
        x, v = np.exp(-feedback_rate * h) * np.array([x + h * v, v])
        if k in (5, 25, 49):
            same_axis = np.tile(np.eye(3, dtype=bool), (2, 2))
            assert_matches(covariances[k + 1], same_axis, np.hstack([x, v]))
