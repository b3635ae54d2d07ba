import numpy as np
import pytest
from closed_loop import ClosedLoop, find_joints_at_the_box

from comanip.errors import RefusedError
from comanip.messages import Grip, Load, Phase, Reason, Release, Request
from comanip.sim.carry.layout import pack_boxes


def at_the_box(mass, values=None):
    scene = {"sim.scene": "fixture", "sim.loads": [mass], "robot.ready": find_joints_at_the_box()}
    limp = {"sim.trials": 0, "task.strategy": "transparent"}
    return ClosedLoop(scene | limp | (values or {})).arm()


def ask(loop, request):
    """How far the hand moves until the arm has been ready for a moment."""
    start, steps = loop.rig.hand.position, loop.rig.steps
    loop.send(request)
    loop.run_to(Phase.READY, then=0.2)
    return np.linalg.norm(loop.truth("position", loop.rig.steps - steps) - start, axis=1).max()


def lifted(mass, values=None):
    loop = at_the_box(mass, values)
    ask(loop, Request.GRASP)
    loop.disturb(guide=(0, 0, 0.1))
    loop.run_for(1.4)
    loop.disturb(let_go=True)
    return loop.run_to(Phase.READY, then=0.2)


@pytest.mark.parametrize(
    ("mass", "values"),
    [(0.2, {}), (3.0, {"sim.arm": "smooth"}), (1.5, {"sim.arm": "random", "sim.wrench": False})],
)
def test_a_box_is_picked_up_weighed_and_set_down(mass, values):
    loop = at_the_box(mass, values)
    assert ask(loop, Request.GRASP) < 0.02
    assert np.sum(loop.truth("phase") == "weighing") < 2000
    load = loop.of(Load)[-1]
    centre = loop.rig.hand.rotation @ load.moment / load.mass
    assert load.mass == pytest.approx(mass, abs=0.1)
    assert centre[:2] == pytest.approx(pack_boxes(loop.config.sim)[0].centre[:2], abs=0.02)
    assert ask(loop, Request.RELEASE) < 0.02
    assert not loop.rig.gripper.holding and abs(loop.of(Load)[-1].mass) < 0.1
    assert not loop.of(Release)


def test_a_load_that_is_too_heavy_stays_on_the_table():
    loop = at_the_box(4.5)
    assert ask(loop, Request.GRASP) < 0.005
    assert "over 3.2 kg" in loop.cause and not loop.rig.gripper.holding


@pytest.mark.parametrize(("mass", "wrench"), [(0.2, False), (2.0, True)])
def test_the_gripper_opens_in_mid_air_only_when_told_twice(mass, wrench):
    loop = lifted(mass, {"sim.wrench": wrench})
    assert ask(loop, Request.RELEASE) < 0.025
    assert loop.of(Release)[-1].reason is Reason.MID_AIR and loop.rig.gripper.holding
    assert ask(loop, Request.RELEASE) < 0.05
    assert not loop.rig.gripper.holding and abs(loop.of(Load)[-1].mass) < 0.1


@pytest.mark.parametrize(
    "values", [{}, {"sim.arm": "smooth"}, {"sim.arm": "random", "sim.wrench": False}]
)
def test_a_load_that_slips_hardly_moves_the_hand(values):
    loop = lifted(3.0, values)
    start = loop.rig.hand.position
    loop.disturb(slip=True)
    loop.run_for(2.0)
    assert np.linalg.norm(loop.truth("position", 2000) - start, axis=1).max() < 0.05
    assert "slipped" in loop.cause and abs(loop.of(Load)[-1].mass) < 0.1


def test_a_failed_grasp_says_so_and_a_second_grasp_is_refused():
    loop = at_the_box(1.0)
    loop.disturb(gripper_fails=True, duration=0.6)
    ask(loop, Request.GRASP)
    assert "did not move" in loop.cause
    ask(loop, Request.GRASP)
    with pytest.raises(RefusedError, match="holds a load"):
        loop.send(Request.GRASP)


@pytest.mark.parametrize(("starts", "grasps"), [((0, 0.3), True), ((0,), False), ((0, 0.9), False)])
def test_only_a_double_tap_grasps(starts, grasps):
    loop = at_the_box(1.0)
    for start in starts:
        loop.disturb(push=(0, 12, 0), after=0.3 + start, duration=0.04)
    loop.run_for(1.4)
    assert (Phase.GRASPING in loop.heard) == grasps


def test_a_tool_of_the_labs_own_only_announces_its_grasp_and_its_release():
    loop = ClosedLoop({"sim.trials": 0}).arm()
    for mass in (1.0, 0.0):
        start, steps = loop.rig.hand.position, loop.rig.steps
        loop.disturb(load_error=mass)
        loop.send(Grip(holding=bool(mass)))
        loop.run_for(0.2)
        loop.run_to(Phase.READY)
        assert loop.of(Load)[-1].mass == pytest.approx(mass, abs=0.1)
        assert np.abs(loop.truth("position", loop.rig.steps - steps) - start).max() < 0.03


def test_with_no_gripper_a_grasp_says_that_none_answered():
    loop = ClosedLoop({"sim.trials": 0}).arm()
    ask(loop, Request.GRASP)
    assert "No gripper answered" in loop.cause
