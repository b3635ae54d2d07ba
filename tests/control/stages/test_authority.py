"""The phases of both tasks and the answers to faults, in closed loop on the simulated FR3."""

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.errors import RefusedError
from comanip.messages import (
    Command,
    Goal,
    Heartbeat,
    Onset,
    Path,
    Phase,
    Request,
    Rest,
    Start,
    StrategyChoice,
    Transition,
    TrueGoal,
)
from comanip.sim.people.intent import Intent

NOBODY = {"sim.trials": 0}
HANDOVER = {"task.name": "handover"}
STIFF = {"task.stiffness": [400, 400, 400]}


def names(phases):
    return " ".join(phase.value for phase in phases)


def test_sync_trials_repeat_with_one_solve_each_at_the_observation_time():
    with ClosedLoop({"sim.trials": 2}) as loop:
        loop.run()
    trial = "ready observing assisting released ready"
    assert names(loop.of(Phase)) == f"disarmed arming {trial} returning {trial}"
    assert len(loop.of(Goal)) == len(loop.of(Path)) == 2
    for goal in loop.of(Goal):
        onset = [onset for onset in loop.of(Onset) if onset.stamp < goal.stamp][-1]
        assert goal.stamp - onset.stamp == pytest.approx(0.2, abs=0.005)
    stiffness, phase = loop.truth("stiffness"), loop.truth("phase")
    after_the_first = np.argmax(phase == "returning") - 1  # The second ends at a wall.
    assert stiffness[phase == "assisting"].any() and not stiffness[after_the_first].any()
    assert np.linalg.norm(loop.truth("position")[-1] - loop.of(TrueGoal)[-1].position) < 0.01


def test_the_spring_ramps_in_from_the_hand():
    with ClosedLoop(STIFF) as loop:
        loop.run_to(Phase.ASSISTING, 0.2)
    spring = loop.truth("spring")[np.isin(loop.truth("phase"), ["observing", "assisting"])]
    assert np.linalg.norm(np.diff(spring, axis=0), axis=1).max() < 3.0
    assert np.linalg.norm(spring, axis=1).max() > 0.5


@pytest.mark.parametrize("start", ["service", "push"])
@pytest.mark.parametrize("seed", range(2))
def test_a_hand_over_lets_go_at_the_transition_without_a_jolt(start, seed):
    with ClosedLoop(HANDOVER | {"sim.handover_start": start, "sim.seed": seed}) as loop:
        loop.run_to(Phase.RELEASED)
        assert "transition" in loop.cause and len(loop.of(Start)) == (start == "service")
        assert loop.of(Command)[-3].stiffness[:3].tolist() == [400] * 3
        at_switch = loop.truth("position")[-1]
        loop.run_for(0.02)
        speed = loop.truth("speed")[-21:]
        loop.run()
    assert abs(speed - speed[0]).max() < 0.05
    assert np.linalg.norm(at_switch - loop.of(Transition)[-1].position) < 0.04
    assert np.linalg.norm(loop.truth("position")[-1] - loop.of(TrueGoal)[-1].position) < 0.015


def test_the_return_is_slow_and_ends_at_the_start():
    with ClosedLoop({"sim.trials": 2}) as loop:
        loop.run_to(Phase.RETURNING).run_to(Phase.READY)
    returning = loop.truth("phase") == "returning"
    assert loop.truth("speed")[returning].max() < 1.3 * loop.config.task.return_speed
    assert np.linalg.norm(loop.truth("position")[-1] - loop.truth("position")[0]) < 0.01


class Insists(Strategy):
    plans = leads = True

    def assist(self, trial, state):
        return trial.goal and Spring(trial.goal.position, self.stiffness)


@pytest.mark.parametrize("values", [STIFF | {"task.strategy": f"{__name__}:Insists"}, HANDOVER])
def test_the_arm_yields_to_a_person_who_keeps_pulling(values):
    with ClosedLoop(values | {"sim.behaviour": "resist"}) as loop:
        loop.run_to(Phase.RELEASED)
    assert "yielded" in loop.cause
    assert np.linalg.norm(loop.truth("spring"), axis=1).max() <= loop.config.limits.max_force


@pytest.mark.parametrize(
    ("height", "seconds", "is_a_trial"),
    [(0.25, 5, True), (-0.2, 3, True), (0.05, 1, False), (-0.08, 1, False)],
)
def test_a_gentle_lift_by_hand_is_not_taken_for_a_load(height, seconds, is_a_trial):
    s = np.linspace(0, 1, 1000 * seconds)[:, None]
    lift = Intent(s**3 * (10 - 15 * s + 6 * s**2) * [0, 0, height])
    with ClosedLoop(NOBODY | {"task.strategy": "transparent"}) as loop:
        loop.arm().rig.person.follow(lift, loop.rig.hand.position)
        loop.run_for(seconds / 2 + 1.5)
    assert loop.phase is not Phase.DISARMED
    assert Phase.OBSERVING in loop.of(Phase) or not is_a_trial


@pytest.mark.parametrize("strategy", ["one_shot", "adaptive", "constant_velocity"])
@pytest.mark.parametrize("load_error", [0.0, -1.5])
def test_an_arm_that_is_let_go_or_unloaded_mid_reach_comes_to_rest(strategy, load_error):
    fault = {"when": "assisting", "after": 0.15, "let_go": True, "load_error": load_error}
    with ClosedLoop({"task.strategy": strategy, "robot.payload_mass": 1.5}, fault) as loop:
        loop.run_to(Phase.ASSISTING, 4.0)
    speed = loop.truth("speed")
    assert speed.max() < loop.config.limits.max_speed and speed[-1] < 0.02
    assert loop.is_in_working_space()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"state_lost": True, "duration": 0.1}, "stale"),
        ({"state_nan": True, "duration": 0.1}, "not finite"),
        ({"fixed_stamp": 0.0, "duration": 0.002}, "jumped back"),
        ({"stamp_offset": 1000.0}, "jumped ahead"),
        ({"reflex": True}, "reflex"),
    ],
)
def test_bad_state_mid_reach_disarms_until_someone_arms_again(fault, cause):
    with ClosedLoop(STIFF) as loop:
        loop.run_to(Phase.ASSISTING, 0.1).disturb(**fault)
        loop.run_for(0.06)
        assert loop.phase is not Phase.ASSISTING
        loop.run_for(0.04)
        assert loop.phase is Phase.DISARMED and cause in loop.cause
        loop.run_for(3.0)
    assert loop.of(Phase)[-1] is Phase.DISARMED and loop.of(Phase).count(Phase.READY) == 1
    assert len(loop.of(Goal)) == 1


@pytest.mark.parametrize("node", ["goal_inference", "trajectory_planner"])
def test_a_silent_node_stops_the_pull(node):
    with ClosedLoop(HANDOVER) as loop:
        loop.run_to(Phase.LEADING, 0.1).silence(Heartbeat, node)
        loop.run_for(0.1)
        assert loop.phase is Phase.RELEASED and node in loop.cause
        loop.run_for(1.0)
    assert loop.phase is Phase.DISARMED and node in loop.cause


@pytest.mark.parametrize(("delay", "phase"), [(0.05, Phase.ASSISTING), (0.3, Phase.RELEASED)])
def test_a_plan_is_followed_only_if_it_comes_in_time(delay, phase):
    with ClosedLoop(STIFF) as loop:
        handle = loop.pipeline.authority.handle
        loop.silence(Path)
        loop.run_until(lambda: loop.of(Path))
        loop.run_for(delay)
        loop.pipeline.authority.handle = handle
        loop.send(loop.of(Path)[0])
        loop.run_for(0.02)
    assert loop.phase is phase
    assert loop.truth("stiffness")[-1].any() == (phase is Phase.ASSISTING)


def test_a_plan_from_an_earlier_trial_is_ignored():
    with ClosedLoop(STIFF | {"sim.trials": 2}) as loop:
        loop.run_to(Phase.RETURNING).run_to(Phase.OBSERVING)
        loop.send(loop.of(Path)[0])
        loop.run_for(0.02)
    assert loop.phase is Phase.OBSERVING and not loop.truth("stiffness")[-1].any()


@pytest.mark.parametrize("offset", [-0.2, 5.0, 1.7e9])
def test_the_robots_clock_may_be_far_from_ours(offset):
    with ClosedLoop() as usual, ClosedLoop({}, {"stamp_offset": offset}) as shifted:
        usual.run_to(Phase.ASSISTING, 0.3)
        shifted.run_to(Phase.ASSISTING, 0.3)
    assert shifted.of(Phase) == usual.of(Phase)
    assert shifted.of(Goal)[0].position == pytest.approx(usual.of(Goal)[0].position, abs=0.03)


def test_a_hard_shove_is_braked_and_stays_in_the_working_space():
    with ClosedLoop(NOBODY | {"task.strategy": "transparent"}) as loop:
        loop.arm().disturb(push=(0, 25, 0), duration=0.35)
        loop.run_for(4.0)
    speed = loop.truth("speed")
    assert 0.7 < speed.max() < 1.1 and speed[-1] < 0.02 and loop.is_in_working_space()


def test_a_disarmed_arm_holds_its_place_and_can_be_dragged():
    with ClosedLoop(NOBODY, {"guide": (0.1, 0.1, 0), "after": 0.5}) as loop:
        loop.run_for(2.0)
        loop.rig.person.let_go()
        loop.run_for(2.0)
    moved = loop.truth("position")[-1] - loop.truth("position")[0]
    assert moved == pytest.approx([0.1, 0.1, 0], abs=0.025)
    orientations = np.array([command.orientation for command in loop.of(Command)])
    assert (orientations == orientations[0]).all() and loop.of(Phase) == [Phase.DISARMED]


def test_a_missed_rest_does_not_leave_the_arm_released_for_good():
    with ClosedLoop() as loop:
        loop.run_to(Phase.ASSISTING).silence(Rest)
        loop.run_for(4.0)
    assert loop.of(Phase)[-2:] == [Phase.RELEASED, Phase.READY]


def test_a_request_out_of_turn_is_refused_with_the_way_out():
    with ClosedLoop(NOBODY | HANDOVER) as loop:
        with pytest.raises(RefusedError, match="No joint state"):
            loop.send(Request.ARM)
        with pytest.raises(RefusedError, match="arm it first"):
            loop.send(Request.RETURN_TO_START)
        with pytest.raises(RefusedError, match="teach exactly one goal"):
            loop.arm().send(Request.START_HANDOVER)
    with ClosedLoop() as loop, pytest.raises(RefusedError, match="during a trial"):
        loop.run_to(Phase.OBSERVING).send(StrategyChoice("transparent"))


class FailsAtOnce(Strategy):
    def __init__(self, *_):
        raise KeyError("gain")


class FailsLater(Strategy):
    def assist(self, trial, state):
        return Spring(state.position[:2], 100.0)


class OneStiffness(Strategy):
    def assist(self, trial, state):
        return Spring(list(state.position), 100.0)


@pytest.mark.parametrize("strategy", ["FailsAtOnce", "FailsLater"])
def test_a_labs_class_that_fails_disarms_the_arm_and_is_named(strategy):
    with ClosedLoop({"task.strategy": f"{__name__}:{strategy}"}) as loop:
        loop.run_to(Phase.READY).run_to(Phase.DISARMED, 0.1)
    assert strategy in loop.cause


def test_a_labs_class_may_give_one_stiffness_for_all_axes():
    with ClosedLoop({"task.strategy": f"{__name__}:OneStiffness"}) as loop:
        loop.run_to(Phase.ASSISTING, 0.1)
    assert loop.of(Command)[-1].stiffness[:3] == pytest.approx(100.0)
