import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.messages import Load, Onset, Phase, Reason, Release, Request
from comanip.sim.people.intent import Intent

PAYLOAD = {"robot.payload_mass": 1.5}


def alone(values=None):
    """Nobody comes, and nobody arms."""
    return ClosedLoop({"sim.trials": 0, "task.strategy": "transparent", **(values or {})})


def travel(loop, since):
    position = loop.truth("position")[loop.truth("time") >= since]
    return np.linalg.norm(position - position[0], axis=1).max()


@pytest.mark.parametrize(
    ("error", "values"),
    [
        (0.15, {"sim.wrench_bias": [2.0, -2.0, 2.0]}),
        (0.3, {"sim.arm": "smooth", "sim.delay": 0.03}),
        (2.0, {"sim.arm": "heavy", "sim.wrench": False}),
        (-1.5, {"sim.arm": "random", **PAYLOAD}),
        (0.7, {"sim.arm": "random", "sim.seed": 3, "robot.ready": [0.6, -0.2, 0.3, -2, 0.3, 2, 1]}),
        (0.5, {"controller.name": "mayr"}),
        (0.5, {"controller.name": "franka_example"}),
    ],
)
def test_arming_weighs_what_was_not_declared_and_carries_it(error, values):
    loop = alone({"sim.load_error": error, **values})
    loop.run_for(0.8)
    began = loop.rig.time
    loop.send(Request.ARM)
    loop.run_to(Phase.READY)
    assert loop.rig.time - began < 2
    assert loop.of(Load)[-1].mass == pytest.approx(error, abs=0.1)
    loop.run_for(0.5)
    assert travel(loop, began) < 0.02 and loop.phase is Phase.READY


@pytest.mark.parametrize("push", [(9, 0, 0), (0, 0, 8)])
def test_weighing_waits_while_somebody_pulls(push):
    loop = alone()
    loop.run_for(0.6)
    loop.disturb(push=push, duration=1.5)
    loop.send(Request.ARM)
    loop.run_for(1.5)
    assert loop.phase is Phase.ARMING
    loop.run_to(Phase.READY)
    assert abs(loop.of(Load)[-1].mass) < 0.1


def test_a_lean_that_ends_just_as_it_is_weighed_is_not_kept():
    loop = alone()
    loop.disturb(push=(0, 0, -9), duration=1.6)
    loop.run_for(0.8)
    loop.send(Request.ARM)
    loop.run_for(1.0)
    loop.run_to(Phase.READY)
    assert abs(loop.of(Load)[-1].mass) < 0.1


def test_stop_ends_the_weighing():
    loop = alone()
    loop.run_for(0.4)
    loop.send(Request.ARM)
    loop.run_for(0.3)
    loop.send(Request.STOP)
    assert loop.phase is Phase.DISARMED


def test_a_load_past_the_limit_ends_the_arming():
    loop = alone({"sim.load_error": 1.5, "limits.max_load": 1.0})
    loop.run_for(0.8)
    loop.send(Request.ARM)
    loop.run_to(Phase.DISARMED)
    assert "about 1.5 kg" in loop.cause and "limits.max_load" in loop.cause


def test_a_wall_is_no_load():
    loop = alone({"limits.workspace_min": [0.15, -0.55, 0.467]}).arm()  # 2 cm under the hand
    loop.run_for(1.0)
    assert abs(loop.of(Load)[-1].mass) < 0.1 and not loop.of(Release)


@pytest.mark.parametrize(
    ("error", "values"),
    [
        (0.3, {"sim.arm": "smooth"}),
        (0.3, {}),
        (0.3, {"sim.arm": "ideal", "controller.name": "franka_example"}),
        (-0.3, {"sim.arm": "ideal", "controller.name": "mayr", **PAYLOAD}),
        (-1.5, PAYLOAD),
        (-1.5, {**PAYLOAD, "sim.wrench": False}),
        (1.0, {"sim.arm": "smooth", "sim.wrench": False, "controller.name": "mayr"}),
        (-1.5, {**PAYLOAD, "controller.name": "franka_example"}),
    ],
)
def test_a_load_that_changes_is_caught_named_and_weighed(error, values):
    loop = alone(values).arm()
    began = loop.rig.time
    loop.disturb(load_error=error)
    loop.run_to(Phase.WEIGHING).run_to(Phase.READY, then=0.3)
    (release,) = loop.of(Release)
    assert release.reason is Reason.LOAD and "robot.payload_mass" in release.cause
    assert loop.of(Load)[-1].mass == pytest.approx(error, abs=0.1)
    assert travel(loop, began) < 0.05 and Phase.OBSERVING not in loop.heard


@pytest.mark.parametrize("wrench", [True, False])
@pytest.mark.parametrize(("height", "seconds"), [(0.2, 1.5), (-0.2, 0.6)])
def test_a_lift_by_hand_is_no_load(height, seconds, wrench):
    loop = alone({**PAYLOAD, "sim.wrench": wrench}).arm()
    s = np.linspace(0, 1, round(1000 * seconds))
    way = np.outer(s**3 * (10 - 15 * s + 6 * s**2), [0, 0, height])
    loop.rig.person.follow(Intent(way), loop.rig.hand.position)
    loop.run_for(seconds + 0.3)
    assert loop.of(Onset) and Phase.WEIGHING not in loop.heard
