"""The strategies in closed loop, with the simulated arm and person."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip import messages as m
from comanip.analysis.figures import resample
from comanip.analysis.study import CONDITIONS
from comanip.analysis.study.trial import play_trial, score_trial
from comanip.config import load_config
from comanip.control.strategies.registry import BUILT_IN, find_strategy
from comanip.errors import ConfigError
from comanip.sim.people.intent import Intent
from comanip.sim.scripts import write_scripts

ASSISTING = [name for name in BUILT_IN if name != "transparent"]


@cache
def play(strategy, task="sync", slowing=1, **sim):
    values = {f"sim.{name}": value for name, value in sim.items()}
    values |= {"task.strategy": strategy, "task.name": task, "sim.trials": 1}
    config = load_config(overrides=CONDITIONS | values)
    (script,) = write_scripts(config)
    steps = np.arange(len(script.intent.position))
    path = resample(np.arange(0, steps[-1], 1 / slowing), steps, script.intent.position)
    trial = play_trial(config, config.load_profile(), replace(script, intent=Intent(path)))
    assert trial.status == "ok", trial.reason
    return trial


def find_spring_force(trial):
    stamps = np.array([command.stamp for command in trial.commands])
    offsets = [command.position for command in trial.commands]
    offsets -= resample(stamps, trial.t, trial.position)
    return stamps, offsets * [command.stiffness[:3] for command in trial.commands]


@pytest.mark.parametrize("strategy", ["adaptive", "constant_velocity", "minimum_jerk"])
def test_a_strategy_that_follows_the_hand_saves_work(strategy):
    assert score_trial(play(strategy))["work"] < 0.9 * score_trial(play("transparent"))["work"]


def test_transparent_neither_pulls_nor_plans():
    trial = play("transparent")
    assert not trial.goals
    assert not find_spring_force(trial)[1].any()


@pytest.mark.parametrize("strategy", ASSISTING)
def test_every_strategy_stays_within_the_limits(strategy):
    trial = play(strategy)
    assert 1 < np.linalg.norm(find_spring_force(trial)[1], axis=1).max() <= 30.001
    assert max(command.stiffness[:3].max() for command in trial.commands) <= 400


def test_one_shot_estimates_once_and_adaptive_from_then_on_at_50_hz():
    once, again = play("one_shot"), play("adaptive")
    assert [goal.stamp - once.onset.stamp for goal in once.goals] == [pytest.approx(0.2, abs=0.005)]
    assert again.goals[0].stamp == once.goals[0].stamp
    assert np.diff([path.stamp for path in again.paths]) == pytest.approx(0.02)
    assert len(again.paths) == len(again.goals) > 20


def test_a_known_goal_that_is_certain_is_planned_for_before_t_o():
    trial = play("adaptive", known_goals=3)
    assert trial.goals[0].stamp < trial.onset.stamp + 0.19
    assert math.dist(trial.goals[0].position, trial.true_goal.position) < 0.02


def test_stiffness_follows_confidence():
    def find_least(trial):
        since = trial.goals[0].stamp
        stiffness = [c.stiffness[0] for c in trial.commands if 0.2 < c.stamp - since < 0.6]
        return min(stiffness)

    assert find_least(play("adaptive")) < 0.85 * find_least(play("adaptive", known_goals=1))


@pytest.mark.parametrize("behaviour", ["change_of_mind", "stop_half_way", "chain"])
@pytest.mark.parametrize("known_goals", [0, 3])
def test_adaptive_follows_a_person_who_does_something_else(behaviour, known_goals):
    trial = play("adaptive", behaviour=behaviour, known_goals=known_goals)
    limp = score_trial(play("transparent", behaviour=behaviour, known_goals=known_goals))
    figures = score_trial(trial)
    assert math.dist(trial.goals[-1].position, trial.true_goal.position) < 0.04
    assert figures["final_error"] < 0.01
    assert figures["work"] < limp["work"]
    assert figures["peak_force"] < limp["peak_force"] + 2


def test_the_force_has_no_step_when_the_plan_changes_its_goal():
    trial = play("adaptive", behaviour="change_of_mind", known_goals=3)
    stamps, force = find_spring_force(trial)
    goals = np.array([goal.position for goal in trial.goals])
    jumps = np.linalg.norm(np.diff(goals, axis=0), axis=1)
    assert jumps.max() > 0.08
    around = np.abs(stamps - trial.goals[jumps.argmax() + 1].stamp) < 0.05
    assert np.linalg.norm(np.diff(force[around], axis=0), axis=1).max() < 1.0


def test_a_slow_person_is_not_hurried_to_a_known_goal():
    helped, limp = (play(name, slowing=4, known_goals=1) for name in ("adaptive", "transparent"))
    assert score_trial(helped)["rms_force"] < score_trial(limp)["rms_force"]
    planned = helped.paths[len(helped.paths) // 3].velocity
    assert np.linalg.norm(planned, axis=1).max() < 1.3 * score_trial(limp)["peak_speed"]


@pytest.mark.parametrize(("stiffness", "load_error"), [(100.0, 0.5), (2000.0, -0.5)])
def test_adaptive_is_stable_with_delay_and_a_wrong_load(stiffness, load_error):
    sim = {"person_stiffness": stiffness, "load_error": load_error, "delay": 0.03}
    helped, limp = (play(name, known_goals=3, **sim) for name in ("adaptive", "transparent"))
    assert helped.rest.stamp < limp.rest.stamp + 0.3
    assert score_trial(helped)["rms_force"] < score_trial(limp)["rms_force"]


@pytest.mark.parametrize("strategy", ASSISTING)
def test_an_arm_that_is_let_go_comes_to_rest(strategy):
    trial = play(strategy, behaviour="let_go")
    assert trial.rest
    assert np.linalg.norm(trial.velocity, axis=1).max() < 1.0


@pytest.mark.parametrize("task", ["sync", "handover"])
@pytest.mark.parametrize("strategy", ASSISTING)
def test_no_strategy_keeps_pulling_against_the_person(strategy, task):
    trial = play(strategy, task, behaviour="resist", known_goals=1)
    stamps, spring = find_spring_force(trial)
    pushes = [sample.force for sample in trial.forces]
    person = resample(stamps, np.array([sample.stamp for sample in trial.forces]), np.array(pushes))
    pull = np.linalg.norm(spring, axis=1)
    fighting = (pull > 10) & ((spring * person).sum(axis=1) < -10 * pull)
    assert fighting.sum() * np.diff(stamps).mean() < 0.6
    assert score_trial(trial)["final_error"] < 0.01


def test_adaptive_leads_a_hand_over_and_lets_go_gently():
    trial = play("adaptive", "handover")
    figures = score_trial(trial)
    assert trial.release.cause == "The hand passed the transition point."
    assert figures["switch_time"] < 1.2
    assert figures["switch_speed_change"] < 0.05


def test_the_transition_point_follows_the_estimate():
    values = {"task.name": "handover", "task.strategy": "adaptive", "sim.handover_start": "push"}
    with ClosedLoop(values | {"sim.guess_error": 0.1}) as loop:
        loop.run()
    origin = loop.of(m.Onset)[0].position
    goals = {goal.stamp: goal.position - origin for goal in loop.of(m.Goal)}
    points = np.array([point.position - origin for point in loop.of(m.Transition)])
    routes = np.array([goals[point.stamp] for point in loop.of(m.Transition)])
    fractions = (points * routes).sum(axis=1) / (routes**2).sum(axis=1)
    moved = routes[-1] - routes[0]
    assert (points[-1] - points[0]) @ moved > 0.5 * moved @ moved > 0.02**2
    assert 0.6 < fractions.min() <= fractions.max() < 0.98


def test_the_strategy_can_change_between_trials():
    with ClosedLoop({"sim.trials": 2}) as loop:
        loop.run_to(m.Phase.RETURNING)
        assert len(loop.of(m.Path)) == 1
        loop.send(m.StrategyChoice("adaptive"))
        loop.run()
    assert len(loop.of(m.Path)) > 20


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
