"""Turning the hand: by a person, and by the robot for a goal that has an orientation."""

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.control.safety.wrist import measure_turn, turn_by
from comanip.messages import KnownGoals, Phase, Request

NOBODY = {"sim.trials": 0, "robot.payload_mass": 1.5}
UP = np.array([0.0, 0.0, 1.0])


def orientation(loop):
    return loop.rig.arm.hand_pose(loop.rig.hand.q)[1]


def twist(values, torque, duration=0.5):
    """The turn that stays after a torque, and the greatest turning speed."""
    with ClosedLoop(NOBODY | values) as loop:
        before = orientation(loop.arm())
        loop.disturb(twist=torque, duration=duration)
        speeds = []
        for _ in range(round(100 * duration) + 100):
            loop.run_for(0.01)
            speeds.append(np.linalg.norm(loop.rig.hand.twist[3:]))
        assert not loop.rig.reflex and speeds[-1] < 0.02
        return measure_turn(before, orientation(loop)), max(speeds), loop.rig.hand.q


@pytest.mark.parametrize(
    ("mode", "turns"), [("held", [0, 0]), ("vertical", [0, 1]), ("free", [1, 1])]
)
def test_a_person_turns_the_hand_as_far_as_the_setting_allows(mode, turns):
    for axis, expected in zip((0, 2), turns, strict=True):
        turn, _, _ = twist({"task.turning": mode}, tuple(2.5 * np.eye(3)[axis]))
        assert turn[axis] > 0.2 if expected else np.linalg.norm(turn) < 0.06


def test_turning_is_helped_unless_the_arm_is_only_limp():
    limp, helped = (
        twist({"task.turning": "vertical", "task.strategy": name}, (0, 0, 1.5))[0][2]
        for name in ("transparent", "adaptive")
    )
    assert helped > 1.4 * limp > 0.1


@pytest.mark.parametrize("arm", ["smooth", "heavy"])
def test_a_turn_is_limited_in_speed_and_stops_short_of_the_wrists_limit(arm):
    values = {"task.turning": "vertical", "sim.arm": arm, "sim.delay": 0.03}
    turn, speed, q = twist(values, (0, 0, -4.0), duration=2.5)
    assert speed < 2.1 and turn[2] < -1.5 and q[6] < 3.0159 - 0.1


@pytest.mark.parametrize("mode", ["vertical", "free"])
def test_a_reach_alone_does_not_turn_the_hand(mode):
    with ClosedLoop(NOBODY | {"task.turning": mode, "sim.trials": 1}) as loop:
        before = orientation(loop)
        loop.run()
        assert np.linalg.norm(measure_turn(before, orientation(loop))) < 0.08


@pytest.mark.parametrize("task", ["sync", "handover"])
def test_the_load_is_turned_on_the_way_to_a_goal_and_back_on_the_return(task):
    values = {"task.name": task, "task.strategy": "adaptive", "task.turning": "vertical"}
    with ClosedLoop(NOBODY | values) as loop:
        before, way = orientation(loop.arm()), np.array([0.1, 0.3, -0.05])
        wanted = turn_by(before, np.radians(60) * UP)
        place = loop.rig.hand.position + way
        loop.send(KnownGoals(place[None], np.array([0.02]), ("slot",), wanted[None]))
        loop.disturb(guide=tuple(way)) if task == "sync" else loop.send(Request.START_HANDOVER)
        loop.run_to(Phase.RELEASED).run_to(Phase.READY)
        assert np.linalg.norm(measure_turn(wanted, orientation(loop))) < 0.06
        loop.rig.person.let_go()
        loop.send(Request.RETURN_TO_START)
        loop.run_to(Phase.READY)
        assert np.linalg.norm(measure_turn(before, orientation(loop))) < 0.06
