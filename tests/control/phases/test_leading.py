"""A motion that the robot leads: when it may start, and where it ends."""

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.benchmarks import leading
from comanip.config import load_config
from comanip.errors import RefusedError
from comanip.messages import Guess, KnownGoals, NextGoal, Phase, Reason, Release, Request

NOBODY = {"sim.trials": 0, "task.name": "handover"}
SURE = 1e-4 * np.eye(3)
ASIDE = np.array([0.05, 0.235, 0.0])


def guess_aside(loop):
    goal = loop.rig.hand.position + ASIDE
    loop.send(Guess(goal, SURE))
    return goal


def show(loop):
    loop.run_for(0.02)
    return loop.of(NextGoal)[-1]


@pytest.mark.parametrize("index", [2, 3, 4, 7, 8, 11])
def test_on_an_unknown_arm_it_arrives_returns_and_yields(index):
    outcome = leading.play(load_config(overrides=leading.draw_settings(index, 0)), index)
    assert not outcome.aborts and outcome.yield_time <= 0.5
    assert outcome.handover_miss < 0.03 and outcome.return_miss < 0.015


@pytest.mark.parametrize("landing", [True, False])
def test_with_nobody_at_the_hand_it_never_passes_the_goal_by_much(landing):
    values = {"sim.arm": "smooth", "robot.payload_mass": 1.5, "task.landing": landing}
    with ClosedLoop(NOBODY | values) as loop:
        goal = guess_aside(loop.arm())
        loop.send(Request.START_HANDOVER)
        loop.run_to(Phase.READY)
    assert ((loop.truth("position") - goal) @ ASIDE).max() / np.linalg.norm(ASIDE) < 0.03
    assert np.linalg.norm(loop.truth("position")[-1] - goal) < 0.03


@pytest.mark.parametrize(
    ("goal", "words"), [([0.4, 0.0, -0.11], "outside"), ([0.74, 0.49, 0.74], "out of reach")]
)
def test_a_goal_that_cannot_be_reached_is_refused_and_shown_so(goal, words):
    with ClosedLoop(NOBODY) as loop:
        loop.arm().send(Guess(np.array(goal), SURE))
        assert words in show(loop).problem
        with pytest.raises(RefusedError, match=words):
            loop.send(Request.START_HANDOVER)


def test_a_guess_is_shown_serves_one_trial_and_can_be_forgotten():
    with ClosedLoop(NOBODY) as loop:
        goal = guess_aside(loop.arm())
        assert show(loop) == NextGoal(tuple(goal.round(3)))
        loop.send(Request.START_HANDOVER)
        loop.run_to(Phase.READY).send(Request.RETURN_TO_START)
        assert not show(loop.run_to(Phase.READY)).position
        guess_aside(loop)
        loop.send(KnownGoals(np.empty((0, 3)), np.empty(0)))
        assert not show(loop).position
        with pytest.raises(RefusedError, match="teach exactly one goal"):
            loop.send(Request.START_HANDOVER)


def test_an_old_guess_is_no_request(monkeypatch):
    monkeypatch.setattr("comanip.control.goals.next_goal.GUESS_LIFE", 0.5)
    with ClosedLoop(NOBODY) as loop:
        guess_aside(loop.arm())
        loop.run_for(1.1)
        assert "old" in show(loop).problem
        with pytest.raises(RefusedError, match="publish it again"):
            loop.send(Request.START_HANDOVER)


def test_a_guesss_frame_is_honoured_or_refused():
    with ClosedLoop(NOBODY | {"sim.base_height": 0.8}) as loop:
        loop.arm().send(Guess(np.array([0.4, 0.2, 0.4]), SURE, "fr3_link0"))
        assert show(loop) == NextGoal((0.4, 0.2, 1.2))
        for frame in ("camera", "fr3_hand_tcp"):
            loop.send(Guess(np.array([0.4, 0.2, 1.2]), SURE, frame))
            assert frame in show(loop).problem
            with pytest.raises(RefusedError, match=frame):
                loop.send(Request.START_HANDOVER)


@pytest.mark.parametrize("phase", [Phase.LEADING, Phase.RELEASED, Phase.RETURNING])
def test_stop_ends_the_pull(phase):
    with ClosedLoop(NOBODY) as loop:
        guess_aside(loop.arm())
        loop.send(Request.START_HANDOVER)
        if phase is Phase.RETURNING:
            loop.run_to(Phase.READY).send(Request.RETURN_TO_START)
        loop.run_to(phase, 0.1).send(Request.STOP)
        loop.run_for(0.03)
        stopped = loop.rig.time
        loop.run_to(Phase.READY)
    after = loop.truth("time") > stopped
    power = np.einsum("ij,ij->i", loop.truth("spring"), loop.truth("velocity"))
    assert loop.pipeline.authority.last_release.reason is Reason.OPERATOR
    assert power[after].max() < 0.05


@pytest.mark.parametrize("phase", [Phase.LEADING, Phase.RETURNING])
def test_a_stall_is_called_a_stall_with_its_cause(phase):
    stuck = {"sim.joint_friction": [8.0] * 7, "limits.max_force": 10.0}
    with ClosedLoop(NOBODY | stuck) as loop:
        loop.arm()
        if phase is Phase.RETURNING:
            loop.send(Request.STOP)
            loop.disturb(push=(0, 45, 0), duration=0.35)
            loop.run_for(0.4)
            loop.run_to(Phase.READY).send(Request.RETURN_TO_START)
        else:
            guess_aside(loop)
            loop.send(Request.START_HANDOVER)
        loop.run_to(phase).run_to(Phase.RELEASED)
    release = loop.of(Release)[-1]
    assert release.reason is Reason.STALLED and "friction" in release.cause
