import numpy as np

from comanip.config import Config
from comanip.messages import Goal, Heartbeat, Onset, Phase, Solve, StrategyChoice
from comanip.sim.pacing import Pacing


def hear(pacing, now, *messages):
    for message in messages:
        pacing.hear(message, now, 0.0)


def test_time_stops_before_authority_would_miss_a_node():
    config = Config()
    pacing = Pacing(config)
    assert not pacing.find_laggards(100.0)
    pacing.note_state(100.0)
    hear(pacing, 100.0, Heartbeat("goal_inference"))
    assert pacing.find_laggards(100.0 + config.limits.max_state_age / 2) == ["state_estimator"]
    # Even if `authority` lacks the last heartbeat, and each is seen a tick late.
    halfway = 100.0 + config.limits.max_silence / 2 - 2 / config.task.rate
    assert "goal_inference's heartbeat" in pacing.find_laggards(halfway)


def test_time_waits_neither_for_a_node_that_is_left_out_nor_for_its_answer():
    pacing = Pacing(Config())
    hear(pacing, 1.1, StrategyChoice("one_shot"), Onset(1.0, np.zeros(3)), Phase.OBSERVING)
    hear(pacing, 1.1, Heartbeat("goal_inference"), Heartbeat("watchdog"))
    assert pacing.find_laggards(9.0, without=["goal_inference"]) == ["watchdog's heartbeat"]


def test_a_node_that_was_given_up_holds_time_only_once_it_is_back():
    pacing = Pacing(Config())
    pacing.note_command(1.0)
    pacing.give_up(pacing.find_laggards(2.0))
    assert not pacing.find_laggards(3.0)
    pacing.note_command(3.0)
    assert pacing.find_laggards(4.0) == ["authority"]


def test_time_keeps_within_reach_of_what_has_been_recorded():
    pacing = Pacing(Config())
    pacing.note_recorded(1.0)
    assert not pacing.find_laggards(1.2) and pacing.find_laggards(1.4) == ["recorder"]


def test_time_waits_for_the_goal_and_then_for_its_plan():
    pacing = Pacing(Config())
    hear(pacing, 1.1, StrategyChoice("one_shot"), Onset(1.0, np.zeros(3)), Phase.OBSERVING)
    assert not pacing.find_laggards(1.2)
    assert pacing.find_laggards(1.25) == ["the goal"]
    hear(pacing, 1.25, Goal(1.2, np.zeros(3), np.eye(3)))
    assert pacing.find_laggards(1.25) == ["the plan"]
    hear(pacing, 1.25, Solve(1.2, 1.0))
    assert not pacing.find_laggards(9.0)
