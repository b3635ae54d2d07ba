"""What every plan promises, and what is refused."""

import dataclasses
import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pinocchio as pin
import pytest
from arms import assert_arrives, load
from scipy.integrate import cumulative_trapezoid

from comanip.benchmarks.cases import Cases
from comanip.benchmarks.rows import Run
from comanip.config import Config
from comanip.errors import InputError, PlanningError
from comanip.model.joint_limits import JointLimits
from comanip.planning.planner import Planner
from comanip.settings.planner import MotorModel, PlannerSettings, paper_motor_model

FR3 = load("fr3")
HAND, STILL = FR3.hand_pose(FR3.ready)[0], np.zeros(7)


def make_planner(arm=FR3, solver="fast", **settings):
    return Planner(arm, MotorModel(), PlannerSettings(**settings), solver)


def reach(planner, by, width=0.02, **options):
    """From rest at the ready pose, checked."""
    arm = planner.problem.arm
    goal = arm.hand_pose(arm.ready)[0] + by
    plan = planner.plan(arm.ready, 0 * arm.ready, goal, width, **options)
    assert_arrives(plan, arm, goal, width, planner.problem.settings.max_speed)
    return plan


@functools.cache
def draw(name, count):
    cases = Cases(Run(Config().with_values({"robot.name": name}), seed=1))
    return cases, cases.draw(count)


@pytest.mark.parametrize(("name", "count"), [("fr3", 200), ("panda", 100), ("point", 50)])
def test_random_reaches_arrive_within_the_limits(name, count):
    cases, drawn = draw(name, count)
    planner, arm = cases.make_planner(), cases.arm
    for case in drawn:
        plan = planner.plan(*case)
        assert_arrives(plan, arm, case.goal, case.width)
        np.testing.assert_array_equal(plan.q[0], case.q)
        np.testing.assert_allclose(plan.dq[0], case.dq, atol=5e-3)
        assert np.linalg.norm(plan.velocity[-2]) < 0.03
        held = arm.hand_placement(case.q).rotation.copy()
        turns = [pin.log3(held.T @ arm.hand_placement(q).rotation) for q in plan.q[::5]]
        assert np.linalg.norm(turns, axis=1).max() < 0.2


@pytest.mark.parametrize("motor", [MotorModel(), paper_motor_model()], ids=["ours", "paper"])
def test_the_planar_arm_reaches_all_of_its_ring(motor):
    arm, random = load("planar"), np.random.default_rng(0)
    planner, start = Planner(arm, motor, PlannerSettings()), arm.hand_pose(arm.ready)[0]
    goals = [arm.hand_pose(q)[0] for q in random.uniform([-3, 0.2], [3, 2.9], (150, 2))]
    for goal in goals:
        if 0.02 < np.linalg.norm(goal - start) < 0.5:
            reach(planner, goal - start, random.uniform(0.005, 0.04))


def test_a_goal_behind_the_shoulder_is_reached_round_it():
    plan = reach(make_planner(load("planar")), (-0.45, 0, 0))
    assert abs(plan.position[:, 1]).max() > 0.05


def test_the_torques_are_those_of_the_motion():
    plan, model = reach(make_planner(), (0.2, 0.2, -0.1)), FR3.model.copy()
    model.gravity, h = pin.Motion.Zero(), plan.t[1]
    for k, ddq in enumerate(np.diff(plan.q, 2, axis=0) / h**2, start=1):
        torque = pin.rnea(model, model.createData(), plan.q[k], plan.dq[k], ddq)
        np.testing.assert_allclose(plan.tau[k], torque, atol=1e-6)


def test_longer_reaches_and_smaller_targets_get_more_time():
    planner = make_planner()
    horizons = [
        [reach(planner, (0, distance, 0), width).t[-1] for distance in (0.02, 0.1, 0.5)]
        for width in (0.04, 0.01, 0.005)
    ]
    assert (np.diff(horizons, axis=0) > 0).all() and (np.diff(horizons, axis=1) > 0).all()


def test_a_width_per_axis_and_a_fixed_horizon_are_kept():
    plan = reach(make_planner(horizon=1.75), (0.1, 0.2, 0), (0.005, 0.04, 0.02))
    np.testing.assert_allclose(plan.t, 0.035 * np.arange(51))


def test_a_joint_slows_down_before_its_end():
    """Drawing the hand in folds the elbow. Unbraked, it would arrive too fast for an FR3."""
    q = FR3.ready + np.array([0, 0.3, 0, -0.2, 0, 0.5, 0])
    end = q + np.array([0, -0.5, 0, -0.45, 0, -0.05, 0])
    hasty = Planner(FR3, MotorModel(effort=2e-5, noise=1e-3), PlannerSettings(max_speed=2))
    plan = hasty.plan(q, STILL, FR3.hand_pose(end)[0], 0.04)
    lowest, _ = JointLimits(FR3).compute_speed_range(plan.q)
    assert 0.8 < (plan.dq[:, 3] / lowest[:, 3])[lowest[:, 3] > -2].max() <= 1


def test_a_new_load_changes_the_torques_as_a_payload_would():
    planner = make_planner()
    bare = reach(planner, (0.1, 0.2, 0))
    planner.set_load(2.0)
    declared = make_planner(load("fr3", payload_mass=2.0, payload_radius=1e-6))
    loaded = reach(planner, (0.1, 0.2, 0))
    np.testing.assert_allclose(loaded.tau, reach(declared, (0.1, 0.2, 0)).tau, atol=1e-6)
    planner.set_load(0)
    assert abs(loaded.tau - bare.tau).max() > 0.5
    np.testing.assert_array_equal(reach(planner, (0.1, 0.2, 0)).tau, bare.tau)


@pytest.mark.parametrize("by", [(0, 0.4, 0), (0.2, -0.2, -0.05), (0.1, 0, 0.05), (0, 0, -0.1)])
@pytest.mark.parametrize("clearance", [0.03, 0.1])
def test_a_carry_lifts_first_and_comes_down_from_above(by, clearance):
    planner, goal = make_planner(), HAND + by
    plan = planner.plan(FR3.ready, STILL, goal, 0.002, clearance=clearance)
    onward, left = (np.hypot(*(plan.position - point).T[:2]) for point in (HAND, goal))
    between = (onward > 0.01) & (left > 0.015)
    assert (plan.position[between, 2] > goal[2] + clearance).all()
    assert left[(plan.position[:, 2] < goal[2] + 0.01) & (onward > 0.01)].max(initial=0) < 0.002
    np.testing.assert_allclose(plan.position[-1], goal, atol=1e-3)
    moved = cumulative_trapezoid(plan.velocity, plan.t, axis=0)
    np.testing.assert_allclose(plan.position[1:] - HAND, moved, atol=3e-3)


def test_threads_take_turns_at_one_planner():
    planner, offsets = make_planner(), np.random.default_rng(0).uniform(-0.1, 0.1, (200, 3))

    def solve(by):
        return planner.plan(list(FR3.ready), [0] * 7, FR3.hand_pose(FR3.ready)[0] + by, 0.02).q

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(solve, offsets)), list(map(solve, offsets)))


def test_a_goal_at_the_hand_leaves_it_there():
    assert abs(reach(make_planner(), (0, 0, 0)).position - HAND).max() < 1e-6


@pytest.mark.parametrize("limit", ["max_torque", "max_speed"])
@pytest.mark.parametrize("share", [0.3, 0.4])
def test_a_tight_joint_limit_binds_and_holds(limit, share):
    free = reach(make_planner(), (0, 0.4, 0), 0.04)
    field = {"max_torque": "tau", "max_speed": "dq"}[limit]
    bound = np.full(7, share * abs(getattr(free, field)).max())
    held = reach(make_planner(dataclasses.replace(FR3, **{limit: bound})), (0, 0.4, 0), 0.04)
    assert held.objective != free.objective and abs(getattr(held, field)).max() > 0.7 * bound[0]
    assert np.linalg.norm(held.velocity[-2]) < 0.03


@pytest.mark.parametrize("max_speed", [0.05, 0.3])
def test_the_hands_speed_limit_binds_and_holds(max_speed):
    plan = reach(make_planner(max_speed=max_speed), (0, 0.4, 0), 0.04)
    assert 0.9 * max_speed < np.linalg.norm(plan.velocity, axis=1).max() <= max_speed


def test_a_start_that_is_too_fast_comes_back_within_the_limit():
    dq = np.linalg.pinv(FR3.jacobian(FR3.ready))[:, 1] * 0.8
    goal = HAND + np.array([0, 0.4, 0])
    assert_arrives(
        make_planner(max_speed=0.4).plan(FR3.ready, dq, goal, 0.02), FR3, goal, 0.02, 0.4
    )


def test_a_start_just_under_the_limit_stays_under_it():
    dq = np.linalg.pinv(FR3.jacobian(FR3.ready))[:, 1] * 0.399
    plan = make_planner(max_speed=0.4).plan(FR3.ready, dq, HAND + np.array([0, 0.4, 0]), 0.04)
    assert np.linalg.norm(plan.velocity, axis=1).max() <= 0.4


def test_a_replan_is_as_good_as_a_cold_plan():
    cases, drawn = draw("fr3", 200)
    planner, excess = cases.make_planner(), []
    for case in drawn[:40]:
        first, goal = planner.plan(*case), cases.move_goal(case, 0.03)
        again = (first.q[3], first.dq[3], goal, case.width)
        warm = planner.plan(*again, dataclasses.replace(first, iterations=9), first.t[3])
        assert_arrives(warm, FR3, goal, case.width)
        excess.append(1 - warm.objective / planner.plan(*again).objective)
    assert np.percentile(excess, 90) < 0.01


def test_a_plan_depends_on_nothing_that_went_before():
    planner = make_planner()
    first = reach(planner, (0.1, 0.2, 0))
    kept = first.q.copy()
    reach(planner, (0.1, -0.2, 0.1), warm=first, elapsed=0.1)
    with pytest.raises(PlanningError):
        reach(planner, (2, 0, 0))
    with pytest.raises(InputError):
        reach(planner, (np.nan, 0, 0))
    np.testing.assert_array_equal(first.q, kept)
    np.testing.assert_array_equal(reach(planner, (0.1, 0.2, 0)).q, kept)


@pytest.mark.parametrize(
    ("name", "by", "settings", "message"),
    [
        ("fr3", (2, 0, 0), {}, "out of reach"),
        ("fr3", (0.5, 0, 0), {}, "planner.max_tilt"),
        ("fr3", (0, 0.4, 0), {"horizon": 0.2}, "raise planner.horizon"),
        ("planar", (0.1, 0, 0.1), {}, "ends 100 mm from it"),
        ("point", (2.5, 0, 0), {}, "out of reach|range"),
    ],
)
def test_an_impossible_reach_is_an_error(name, by, settings, message):
    with pytest.raises(PlanningError, match=message):
        reach(make_planner(load(name), **settings), by)


def test_a_late_solve_is_an_error():
    with pytest.raises(PlanningError, match="deadline"):
        reach(make_planner(), (0.1, 0, 0), deadline=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": np.zeros(6)}, "7 joint positions"),
        ({"goal": 0.3}, "goal of three"),
        ({"width": (0.1, 0.1)}, "one or three"),
        ({"dq": np.full(7, np.nan)}, "not a number"),
        ({"goal": (np.inf, 0, 0)}, "not a number"),
        ({"width": 20}, "in metres"),
        ({"q": np.degrees(FR3.ready)}, "outside its range"),
        ({"warm": "earlier"}, "must be a plan"),
        ({"deadline": np.nan}, "deadline"),
        ({"clearance": -0.1}, "clearance"),
        ({"width": 0}, "in metres"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(InputError, match=message):
        make_planner().plan(**{"q": FR3.ready, "dq": STILL, "goal": HAND, "width": 0.02} | change)


def test_the_reference_finds_the_same_plans():
    cases, drawn = draw("fr3", 200)
    fast, reference = cases.make_planner(), cases.make_planner("reference")
    for case in drawn[:16]:
        ours, theirs = fast.plan(*case), reference.plan(*case)
        assert_arrives(theirs, FR3, case.goal, case.width)
        excess = (ours.objective - theirs.objective) / abs(theirs.objective)
        assert -0.02 < excess < 0.01  # IPOPT may stop short of the optimum too.
        distance = np.linalg.norm(case.goal - ours.position[0])
        assert abs(ours.position - theirs.position).max() < 0.06 * distance + 0.002
