"""The strategies in closed loop, with the simulated arm and person."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip import messages as m
from comanip.analysis.figures import compute_robot_force, resample, sample_person_force
from comanip.analysis.study import CONDITIONS
from comanip.analysis.study.trial import play_trial, score_trial
from comanip.config import load_config
from comanip.control.strategies.registry import BUILT_IN, find_strategy
from comanip.errors import ConfigError
from comanip.shipped import find_shipped
from comanip.sim.calibration import calibrate
from comanip.sim.lockstep import Lockstep
from comanip.sim.people.intent import Intent
from comanip.sim.scripts import write_scripts

ASSISTING = [name for name in BUILT_IN if name != "transparent"]


@cache
def play(strategy, task="sync", slowing=1, more=(), files=(), **sim):
    """The trial on the calibrated default arm, and its figures."""
    values = {f"sim.{name}": value for name, value in sim.items()} | dict(more)
    values |= {"task.strategy": strategy, "task.name": task, "sim.trials": 1}
    calibrated = calibrate(load_config(*files, overrides=CONDITIONS))
    config = calibrated.with_values(values)
    (script,) = write_scripts(config)
    steps = np.arange(len(script.intent.position))
    path = resample(np.arange(0, steps[-1], 1 / slowing), steps, script.intent.position)
    with Lockstep(config, config.load_profile()) as lockstep:
        trial, end = play_trial(lockstep, config, replace(script, intent=Intent(path)))
    assert trial.status == "ok", trial.reason
    return trial, score_trial(trial, end)


def change(key, strategy, task="sync", **sim):
    """The figure over the limp arm's."""
    return play(strategy, task, **sim)[1][key] / play("transparent", **sim)[1][key]


def find_pull(trial, since=None):
    t = np.array([c.stamp for c in trial.commands if c.stamp >= (since or trial.true_goal.stamp)])
    return t, compute_robot_force(trial, t)


@pytest.mark.parametrize("strategy", ASSISTING)
def test_every_strategy_saves_work_within_the_limits(strategy):
    trial, _ = play(strategy)
    assert change("work", strategy) < 0.95
    assert 1 < np.linalg.norm(find_pull(trial)[1], axis=1).max() <= 30.001
    assert max(command.stiffness[:3].max() for command in trial.commands) <= 400


def test_transparent_neither_pulls_nor_plans():
    trial, _ = play("transparent")
    assert not trial.goals
    assert not find_pull(trial)[1].any()


def test_one_shot_is_limp_until_its_single_solve_and_adaptive_keeps_estimating():
    (once, _), (again, _) = play("one_shot"), play("adaptive")
    assert [goal.stamp - once.onset.stamp for goal in once.goals] == [pytest.approx(0.2, abs=0.01)]
    assert len(once.solves) == 1
    t, pull = find_pull(once)
    assert not pull[t < once.goals[0].stamp].any()
    assert np.median(np.diff([goal.stamp for goal in again.goals])) == pytest.approx(
        0.02, abs=0.003
    )
    assert len(again.paths) > 5


def test_the_papers_file_plays_the_plan_by_the_clock_on_a_vertical_spring():
    trial, _ = play("one_shot", files=(find_shipped("config/paper.yaml"),))
    (path,) = trial.paths
    during = [c for c in trial.commands if 0.1 < c.stamp - path.stamp < 0.4]
    assert np.allclose([c.stiffness[:3] for c in during], [0, 0, 400])
    planned = np.interp([c.stamp - path.stamp for c in during], path.t, path.position[:, 2])
    assert [c.position[2] for c in during] == pytest.approx(planned, abs=0.001)


@pytest.mark.parametrize(("strategy", "most"), [("one_shot", 0.6), ("adaptive", 0.45)])
@pytest.mark.parametrize("task", ["sync", "handover"])
def test_a_known_goal_spares_a_person_who_aims_most_of_the_effort(strategy, most, task):
    sim = {"person": "goal", "known_goals": 1, "seed": 1}
    assert change("impulse", strategy, task, **sim) < most
    assert change("settle_time", strategy, task, **sim) < 0.75


@pytest.mark.parametrize("key", ["impulse", "settle_time"])
def test_the_plan_adds_to_what_amplifying_the_force_saves(key):
    def total(strategy):
        sim = {"person": "goal", "known_goals": 1}
        return sum(play(strategy, "sync", **sim, seed=seed)[1][key] for seed in (1, 2, 3))

    assert total("adaptive") < 0.9 * total("admittance")


@pytest.mark.parametrize("behaviour", ["change_of_mind", "unlisted", "stop_half_way"])
def test_a_person_who_does_something_else_is_not_fought(behaviour):
    sim = {"behaviour": behaviour, "known_goals": 3}
    limp = play("transparent", **sim)[1]
    assert play("one_shot", **sim)[1]["peak_force"] < limp["peak_force"] + 5
    assert change("work", "adaptive", **sim) < 1
    assert play("adaptive", **sim)[1]["final_error"] < 0.02


def test_a_slow_person_is_not_hurried_to_a_known_goal():
    assert change("rms_force", "adaptive", slowing=3, known_goals=1) < 1


@pytest.mark.parametrize("strategy", ["adaptive", "easing"])
def test_an_arm_that_is_let_go_comes_to_rest(strategy):
    trial, _ = play(strategy, behaviour="let_go")
    assert np.linalg.norm(trial.velocity[-1]) < 0.02
    assert np.linalg.norm(trial.velocity, axis=1).max() < 1.0


@pytest.mark.parametrize("task", ["sync", "handover"])
@pytest.mark.parametrize("strategy", ["one_shot", "adaptive"])
def test_the_robot_does_not_keep_pulling_against_the_person(strategy, task):
    trial, _ = play(strategy, task, behaviour="resist", known_goals=1)
    t, spring = find_pull(trial)
    pull = np.linalg.norm(spring, axis=1)
    fighting = (pull > 10) & ((spring * sample_person_force(trial, t)).sum(axis=1) < -10 * pull)
    assert fighting.sum() * np.diff(t).mean() < 0.5


@pytest.mark.parametrize("strategy", ["one_shot", "adaptive"])
def test_a_hand_over_keeps_up_with_its_plan_and_nobody_has_to_brake_it(strategy):
    trial, figures = play(strategy, "handover", known_goals=1)
    assert trial.release.reason is m.Reason.TRANSITION
    path, point = trial.paths[0], trial.transitions[0].position
    planned = path.t[np.linalg.norm(path.position - point, axis=1).argmin()]
    assert trial.release.stamp - path.stamp < planned + 0.2
    assert figures["overshoot"] < 0.01


def test_the_robots_own_slow_leading_is_no_evidence_of_the_goal():
    trial, _ = play("adaptive", "handover", more=(("limits.max_speed", 0.3),), known_goals=1)
    assert trial.release.reason is m.Reason.TRANSITION
    assert all(math.dist(goal.position, trial.true_goal.position) < 0.005 for goal in trial.goals)


def test_no_strategy_winds_up_against_something_in_the_way():
    values = {"task.strategy": "adaptive", "sim.known_goals": 1, "sim.behaviour": "stop_half_way"}
    with ClosedLoop(values | {"sim.person_stiffness": 5000.0, "sim.reflex": False}) as loop:
        loop.run()
    moved = np.linalg.norm(loop.truth("position") - loop.truth("position")[0], axis=1) > 0.05
    blocked = moved & (loop.truth("speed") < 0.01)
    assert blocked.sum() > 100
    assert np.linalg.norm(loop.truth("spring")[blocked], axis=1)[100:].max() < 10


def test_the_strategy_can_change_between_trials():
    with ClosedLoop({"sim.trials": 2}) as loop:
        loop.run_to(m.Phase.RETURNING)
        assert len(loop.of(m.Goal)) == 1
        loop.send(m.StrategyChoice("adaptive"))
        loop.run()
    assert len(loop.of(m.Goal)) > 20


def test_the_papers_estimator_says_that_it_lacks_a_guess():
    with ClosedLoop({"inference.method": "paper"}) as loop:
        loop.run_to(m.Phase.RELEASED)
    assert "set inference.guess" in loop.cause


@pytest.mark.parametrize(
    ("name", "advice"),
    [("adaptiv", "Choose from"), ("nowhere:Mine", "PYTHONPATH"), ("math:pi", "subclass")],
)
def test_an_unknown_strategy_is_refused_with_the_way_out(name, advice):
    with pytest.raises(ConfigError, match=advice):
        find_strategy(name)
