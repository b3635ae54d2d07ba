"""The solvers' derivatives against finite differences."""

import casadi as ca
import numpy as np
import pytest
from arms import load

from comanip.model.symbolic import SymbolicArm
from comanip.planning.expressions import reference_kernels
from comanip.planning.expressions.step import Form
from comanip.planning.planner import Planner
from comanip.settings.planner import MotorModel, PlannerSettings, paper_motor_model

MODELS = {"fr3": MotorModel(), "planar": paper_motor_model()}


def write_problem(name, **settings):
    arm = load(name)
    planner = Planner(arm, MODELS[name], PlannerSettings(**settings))
    goal = arm.hand_pose(arm.ready)[0] + [0.15, 0.1, 0]
    reach = (arm.ready, np.full(len(arm.ready), 0.1), goal, 0.02)
    planner.write_problem(*reach)
    return planner, reach


@pytest.mark.parametrize(("name", "level"), [("fr3", 0), ("fr3", 1), ("planar", 0)])
def test_the_backward_sweep_predicts_the_costs_slope(name, level):
    """The prediction rests on the whole gradient, the covariance's adjoint included."""
    solver = write_problem(name)[0].solvers[level]
    for damping in (0.03, 30.0):
        solver.evaluate()
        expected = solver._find_law(damping)
        slope = (solver._roll(1e-5) - solver._roll(-1e-5)) / 2e-5
        assert expected > 0 and slope == pytest.approx(-2 * expected, rel=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_no_small_move_improves_a_converged_plan(name):
    planner, reach = write_problem(name, tolerance=1e-9)
    planner.plan(*reach)
    solver, knots = planner.solvers[0], planner.problem.knots
    best, cost, random = knots.copy(), solver.evaluate(), np.random.default_rng(0)
    for frequency in range(1, 11):
        wave = np.sin(np.linspace(0, np.pi * frequency, len(knots) - 3)) ** 2
        for move in np.multiply.outer([1e-4, -1e-4], random.normal(size=knots.shape[1])):
            knots[2:-1] = best[2:-1] + np.outer(wave, move)
            assert solver.evaluate() > cost - 1e-9


@pytest.mark.parametrize("name", MODELS)
def test_the_references_derivatives_are_exact(name):
    planner, _ = write_problem(name)
    planner.solvers[0].evaluate()
    problem, k, random = planner.problem, 25, np.random.default_rng(0)
    values, slopes, jacobian, hessian = (
        getattr(reference_kernels, f"{x}_kernel")(
            SymbolicArm(problem.arm), Form(problem.motor.space)
        )
        for x in ("values", "slopes", "jacobian", "hessian")
    )
    x = np.concatenate([problem.knots[k : k + 3], problem.covariances[k : k + 2]], axis=None)
    given, multipliers = (
        (problem.rows[k], problem.shared),
        random.normal(size=problem.covariances.shape[1]),
    )

    def first(x):
        return np.vstack([slopes(x, *given).full().T, jacobian(x, *given).full()])

    def differences(function):
        moves = 1e-9 * np.eye(len(x))
        return np.array([(function(x + move) - function(x - move)) / 2e-9 for move in moves]).T

    found = differences(lambda x: ca.vertcat(*values(x, *given)).full().ravel())
    np.testing.assert_allclose(first(x), found, rtol=1e-4, atol=1e-6)
    found = differences(lambda x: np.append(0.7, multipliers) @ first(x))
    exact = ca.triu2symm(hessian(x, 0.7, multipliers, *given)).full()
    np.testing.assert_allclose(exact, found, rtol=1e-4, atol=1e-3)
