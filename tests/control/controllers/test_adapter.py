"""Each controller, with its quirks, behind the adapter."""

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.analysis.figures import compute_figures
from comanip.analysis.trials import cut_trials
from comanip.config import load_config
from comanip.control.controllers.adapter import make_adapter
from comanip.messages import Command, Phase, State
from comanip.settings.controller import CONTROLLERS

NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])
PERIOD = 0.004


def state_at(stamp, position, velocity=(0.0, 0.0, 0.0)):
    none = np.zeros(3)
    return State(stamp, none, none, np.array(position), NO_TURN, np.array(velocity), none)


def command_at(stamp, position, stiffness):
    return Command(stamp, np.array(position), NO_TURN, np.append(np.ones(3) * stiffness, [30] * 3))


def adapter_for(name):
    return make_adapter(load_config(overrides={"controller.name": name}))


@pytest.mark.parametrize("name", CONTROLLERS)
@pytest.mark.parametrize("task", ["sync", "handover"])
def test_both_tasks_end_at_the_goal(name, task):
    with ClosedLoop({"controller.name": name, "task.name": task}) as loop:
        loop.run()
    (trial,) = cut_trials(loop.heard)
    figures = compute_figures(trial)
    assert trial.entered(Phase.LEADING if task == "handover" else Phase.ASSISTING)
    assert figures["status"] == "ok"
    assert figures["final_error"] < 0.012
    if task == "handover":
        assert "transition" in figures["release"]
        assert figures["switch_speed_change"] < 0.05


@pytest.mark.parametrize("name", ["mayr", "franka_example"])
def test_a_limp_arm_keeps_its_damping_and_little_more(name):
    def coast(controller):
        with ClosedLoop(
            {"controller.name": controller, "task.strategy": "transparent", "sim.trials": 0}
        ) as loop:
            loop.arm()
            start = loop.rig.hand.position
            loop.disturb(push=(0.0, 12.0, 0.0), duration=0.25)
            loop.run_for(1.5)
            return np.linalg.norm(loop.rig.hand.position - start)

    # Their posture springs leak a little more drag into the free axes.
    assert 0.7 < coast(name) / coast("crisp") < 1.1


@pytest.mark.parametrize("name", CONTROLLERS)
def test_stiffness_waits_until_a_far_rest_pose_is_gone(name):
    """State was lost, and comes back with the hand 0.3 m on, while full stiffness is asked for."""
    adapter, lag = adapter_for(name), CONTROLLERS[name].filter_time
    there, here = (0.3, 0.0, 0.5), (0.3, 0.3, 0.5)
    for tick in range(200):
        sent = adapter.adapt(command_at(tick * PERIOD, there, 0), state_at(0.0, there))
    rest, forces = sent.position, []
    for tick in range(200, 500):
        late_pose = sent.position
        sent = adapter.adapt(command_at(tick * PERIOD, here, 400), state_at(tick * PERIOD, here))
        rest = rest + (late_pose - rest) * (PERIOD / lag if lag else 1)
        forces.append(np.linalg.norm(sent.stiffness[:3] * (rest - here)))
    assert max(forces) < 3
    assert np.linalg.norm(sent.stiffness[:3]) > 399


@pytest.mark.parametrize("name", ["mayr", "franka_example"])
def test_a_stiffness_that_is_stuck_pulls_no_harder_than_was_asked(name):
    adapter, hand = adapter_for(name), np.array([0.3, 0.0, 0.5])
    for tick in range(500):
        command = command_at(tick * PERIOD, hand + 0.04, np.array([0, 100, 400]))
        sent = adapter.adapt(command, state_at(tick * PERIOD, hand), held=np.full(3, 400.0))
    assert 400 * (sent.position - hand) == pytest.approx([0, 4, 16], abs=0.01)


@pytest.mark.parametrize("name", CONTROLLERS)
def test_what_is_sent_stays_within_the_limits(name):
    adapter, lag = adapter_for(name), CONTROLLERS[name].filter_time
    random = np.random.default_rng(0)
    hand, stamp = np.array([0.4, 0.0, 0.4]), 0.0
    for _ in range(1000):
        stamp += random.choice([PERIOD, 0.0, -1.0, 0.4], p=[0.96, 0.02, 0.01, 0.01])
        velocity = random.uniform(-0.5, 0.5, 3)
        hand = hand + PERIOD * velocity
        command = command_at(
            stamp, hand + random.uniform(-0.043, 0.043, 3), random.uniform(0, 400, 3)
        )
        sent = adapter.adapt(command, state_at(stamp, hand, velocity))
        ahead = min(np.linalg.norm(sent.position - hand - t * velocity) for t in (0, lag))
        if CONTROLLERS[name].clips_error:
            assert np.linalg.norm(sent.stiffness[:3]) <= 400 + 1e-9
        else:
            assert 400 * ahead <= 30 + 1e-9
        assert (sent.stiffness[:3] >= 0).all()
        assert (sent.stiffness[:3] <= 400).all()
