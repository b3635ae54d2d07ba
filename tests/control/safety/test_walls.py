"""Each protection acts, by itself and beside the others, in closed loop."""

import careless
import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.control.strategies.registry import BUILT_IN
from comanip.messages import Command, Phase
from comanip.sim.people.intent import Intent, retrace
from comanip.tables.reach_files import read_reaches

LIMP = {"sim.trials": 0, "task.strategy": "transparent", "sim.arm": "smooth"}


@pytest.mark.parametrize("push", [(0, 0, 10), (0, 0, -10), (0, 10, 0), (-10, 0, 0), (10, 0, 0)])
def test_a_steady_push_ends_at_a_wall_with_no_reflex(push):
    with ClosedLoop(LIMP) as loop:
        loop.arm()
        for step in range(1, 11):  # A sudden vertical force would be weighed as a load.
            loop.disturb(push=tuple(step / 10 * np.array(push)))
            loop.run_for(0.05)
        loop.run_for(3.0)
    assert loop.is_in_working_space() and not loop.rig.reflex
    assert loop.truth("spring")[-1] @ push < -0.5 * np.dot(push, push)


def test_the_brake_keeps_a_pushed_hand_near_the_speed_limit():
    with ClosedLoop(LIMP | {"limits.max_speed": 0.3, "robot.payload_mass": 1.5}) as loop:
        loop.arm().disturb(push=(0, 10, 0), duration=1.0)  # Unbraked, it would reach 0.6 m/s.
        loop.run_for(1.0)
    assert 0.27 < loop.truth("speed")[-300:].mean() < 0.33


def test_a_joints_limit_is_a_wall():
    ready = [0, -0.785, 0, -2.356, 0, 1.571, 2.6]
    with ClosedLoop(LIMP | {"robot.ready": ready}) as loop:
        loop.arm().disturb(push=(0, 8, 0))
        loop.run_for(3.0)
    assert not loop.rig.reflex
    assert loop.rig.hand.q[6] == pytest.approx(loop.rig.arm.upper[6] - 0.1, abs=0.08)


@pytest.mark.parametrize("strategy", ["transparent", "adaptive"])
def test_long_recorded_reaches_straight_ahead_trip_no_reflex(shared_data, strategy):
    reaches = read_reaches(shared_data / "reaches" / "planar_small.csv")
    paths = sorted(
        (retrace(reach)[0].position for reach in reaches if reach.distance > 0.3), key=len
    )
    for path in paths[:3]:
        x, y = path[-1, :2] / np.linalg.norm(path[-1, :2])
        ahead = Intent(path @ np.array([[x, -y, 0], [y, x, 0], [0, 0, 1]]))
        values = {"sim.trials": 0, "task.strategy": strategy, "controller.reflex_force": 100}
        with ClosedLoop(values) as loop:
            start = loop.arm().rig.hand.position
            loop.rig.person.follow(ahead, start)
            loop.run_for(ahead.duration + 0.3)
        assert not loop.rig.reflex and loop.rig.hand.position[0] > start[0] + 0.3


@pytest.mark.parametrize("strategy", careless.NAMES)
def test_a_careless_strategy_gets_past_no_limit(strategy):
    with ClosedLoop(LIMP | {"task.strategy": strategy}) as loop:
        loop.arm().disturb(push=(0, 10, 0), duration=0.3)
        loop.run_for(2.5)
    limits = loop.config.limits
    assert np.linalg.norm(loop.truth("spring"), axis=1).max() <= limits.max_force + 1e-6
    assert loop.truth("speed").max() <= limits.max_speed
    assert loop.is_in_working_space() and not loop.rig.reflex


@pytest.mark.parametrize("strategy", [*BUILT_IN, "careless:KeepsWhatItReturned"])
def test_one_setting_makes_every_strategy_gentle(strategy):
    with ClosedLoop({"sim.trials": 0, "task.strategy": strategy, "limits.gentle": True}) as loop:
        loop.arm().disturb(guide=(0.05, 0.1, 0.0))
        loop.run_to(Phase.OBSERVING) if strategy == "transparent" else loop.run_to(Phase.ASSISTING)
        heard = len(loop.of(Command))
        loop.run_for(0.5)
    assert max(command.stiffness[:3].max() for command in loop.of(Command)[heard:]) <= 100
    assert np.linalg.norm(loop.truth("spring"), axis=1).max() <= 20 + 1e-6


@pytest.mark.parametrize("delay", [0.008, 0.03])
def test_a_light_arm_does_not_ring_against_two_walls(delay):
    with ClosedLoop(LIMP | {"sim.delay": delay}) as loop:
        loop.arm().disturb(push=(8, 0, 0))
        loop.run_for(7.0)
    assert not loop.rig.reflex and loop.truth("speed", 500).max() < 0.05
