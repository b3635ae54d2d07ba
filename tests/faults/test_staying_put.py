"""Whatever ends, the hand stays near its place and the force within its limit."""

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.control.safety.wrist import measure_turn
from comanip.messages import TRIAL_PHASES, Command, Guess, Phase, Request

LOADED = {"sim.trials": 0, "robot.payload_mass": 1.5, "sim.arm": "smooth"}
CONTROLLERS = ["crisp", "mayr", "franka_example"]
ENDINGS = {
    "state lost": lambda loop: loop.disturb(state_lost=True),
    "Ctrl-C": ClosedLoop.interrupt_authority,
}


def measure_travel(loop, since):
    position = loop.truth("position")[loop.truth("time") >= since]
    return np.linalg.norm(position - position[0], axis=1).max()


def measure_force(loop):
    """The spring's greatest, as a share of its limit."""
    return np.linalg.norm(loop.truth("spring"), axis=1).max() / loop.config.limits.max_force - 1e-9


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("controller", CONTROLLERS)
@pytest.mark.parametrize("armed", [False, True])
def test_the_load_is_set_down_as_the_commands_end(controller, ending, armed):
    with ClosedLoop(LOADED | {"controller.name": controller}) as loop:
        loop.arm() if armed else loop.run_for(0.5)
        began = loop.rig.time
        ENDINGS[ending](loop)
        loop.disturb(load_error=-1.5)
        loop.run_for(2.0)
    assert measure_travel(loop, began) < 0.1 and measure_force(loop) <= 1


@pytest.mark.parametrize("gentle", [False, True])
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_the_controllers_own_start_holds_an_undeclared_load(controller, gentle):
    values = {"robot.payload_mass": 0.0, "sim.load_error": 1.5, "limits.gentle": gentle}
    with ClosedLoop(LOADED | values | {"controller.name": controller}) as loop:
        loop.silence(object)
        loop.run_for(1.0)
    assert measure_travel(loop, 0.0) < 0.1 and measure_force(loop) <= 1


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_a_led_hand_that_nobody_holds_stops_when_the_commands_end(controller, ending):
    with ClosedLoop(LOADED | {"controller.name": controller, "task.name": "handover"}) as loop:
        loop.arm().send(Guess(loop.rig.hand.position + np.array([0.1, 0.3, 0]), 1e-4 * np.eye(3)))
        loop.send(Request.START_HANDOVER)
        loop.run_until(lambda: np.linalg.norm(loop.rig.hand.velocity) > 0.35)
        began = loop.rig.time
        ENDINGS[ending](loop)
        loop.run_for(2.0)
    assert measure_travel(loop, began) < 0.1 and measure_force(loop) <= 1


@pytest.mark.parametrize("ending", [*ENDINGS.values(), lambda loop: loop.silence(object)])
def test_crisp_keeps_the_limit_wherever_the_hand_is_taken_afterwards(ending):
    with ClosedLoop(LOADED) as loop:
        loop.run_for(0.5)
        ending(loop)
        loop.disturb(push=(25, 25, -25), duration=0.4)
        loop.run_for(0.5)
    assert 0.8 < measure_force(loop) <= 1


def test_state_is_lost_while_the_stiffness_service_hangs_and_the_person_goes_on():
    values = {"controller.name": "franka_example", "task.strategy": "adaptive"}
    with ClosedLoop(LOADED | values) as loop:
        loop.arm().disturb(guide=(0.0, 0.3, 0.0))
        loop.run_to(Phase.ASSISTING, 0.1).disturb(service_hangs=True)
        loop.run_for(0.05)
        loop.disturb(state_lost=True, duration=1.0)
        loop.run_for(1.5)
        assert measure_force(loop) <= 1 and not loop.rig.controller_is_active
        loop.disturb(service_hangs=False, let_go=True)
        assert loop.arm().rig.controller_is_active


def test_a_joint_at_its_limit_does_not_cancel_the_hold():
    ready = [0, -0.785, 0, -2.356, 0, 1.571, 3.0159 - 0.08]
    with ClosedLoop(LOADED | {"robot.ready": ready}, {"load_error": 1.5, "after": 0.5}) as loop:
        loop.run_for(3.0)
    assert measure_travel(loop, 0.0) < 0.08 and loop.truth("speed")[-1] < 0.01


def test_the_hold_takes_up_an_orientation_that_changed_while_state_was_lost():
    with ClosedLoop(LOADED) as loop:
        loop.run_for(0.5)
        loop.disturb(state_lost=True, duration=1.0)
        loop.disturb(twist=(0, 0, 5.0), duration=0.2)
        loop.disturb(twist=(0, 0, 10.5), after=0.2, duration=0.9)
        loop.run_for(0.995)
        before, heard = loop.of(Command)[-1].orientation, len(loop.of(Command))
        loop.run_for(0.01)
        hand = loop.pipeline.authority.state.orientation
        assert not loop.rig.reflex
    assert np.linalg.norm(measure_turn(before, hand)) > 0.4
    assert np.linalg.norm(measure_turn(loop.of(Command)[-1].orientation, hand)) < 0.05
    assert all(command.orientation @ before > 0 for command in loop.of(Command)[heard:])


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_a_hand_that_is_moved_and_let_go_stays_and_starts_no_trial(controller):
    with ClosedLoop(LOADED | {"controller.name": controller, "sim.arm": "ideal"}) as loop:
        loop.arm().disturb(guide=(0.1, 0.28, 0.0))
        loop.run_to(Phase.RELEASED).run_to(Phase.READY, 0.5).rig.person.let_go()
        began = loop.rig.time
        loop.run_for(4.0)
    assert measure_travel(loop, began) < 0.01
    assert not {*loop.truth("phase")[loop.truth("time") > began]} & {p.value for p in TRIAL_PHASES}


@pytest.mark.parametrize("ending", [*ENDINGS.values(), lambda loop: loop.send(Request.DISARM)])
def test_a_heavy_weighed_load_is_taken_off_after_the_end(ending):
    with ClosedLoop(LOADED | {"robot.payload_mass": 0.0, "sim.load_error": 2.8}) as loop:
        ending(loop.arm())
        began = loop.rig.time
        loop.disturb(load_error=0.0, after=0.5)
        loop.run_for(2.0)
    assert measure_travel(loop, began) < 0.1


def test_a_load_does_not_sink_out_of_the_box_under_a_stiffness_that_is_stuck_low():
    with ClosedLoop(LOADED | {"controller.name": "franka_example", "limits.gentle": True}) as loop:
        loop.arm().run_for(1.0)
        loop.disturb(service_hangs=True, load_error=1.0)
        loop.run_for(4.0)
    assert loop.is_in_working_space() and loop.truth("speed")[-1] < 0.01
