"""Faults that labs really meet, against the real processes."""

from types import SimpleNamespace

import numpy as np
import pytest
from faulty import faulty

from comanip.config import Config
from comanip.messages import Command, Goal, Onset, Path, Phase, Reason, Release, State

LIMITS = Config().limits
BASE_HEIGHT = 0.8
# An awkward robot, on which every test here runs. Its wrench has the default arm's bias, 1 to 3 N.
AWKWARD = {
    "sim.arm_prefix": "left_",
    "sim.best_effort": True,
    "robot.payload_mass": 1.5,
    "sim.base_height": BASE_HEIGHT,
    "controller.reflex_force": 40.0,
}


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with faulty(tmp_path_factory.mktemp("system"), AWKWARD) as rig:
        yield rig


@pytest.fixture
def rig(system):
    system.reset()
    system.system.heard[:] = system.of(Phase)[-1:]
    yield system
    system.disturb(load_error=0.0)


@pytest.fixture(scope="module")
def untidy_reach(system):
    """One reach under every fault that should make no difference: the truth, and what was said."""
    system.begin(Phase.READY)
    system.run_for(0.5)
    assert system.phase is Phase.READY, "the wrench's bias was taken for a push"
    began, heard = system.now, []
    subscriptions = [system.node.listen(kind, heard.append) for kind in (State, Command, Path)]
    untidy = ("shuffled_names", "fingers", "no_velocities", "wrench_zero", "flipping_quaternions")
    system.disturb(**dict.fromkeys(untidy, True))
    system.reach()
    system.system.wait(lambda: system.phase in (Phase.RELEASED, Phase.DISARMED))
    system.disturb(**dict.fromkeys(untidy, False))
    for subscription in subscriptions:
        system.node.destroy_subscription(subscription)
    return SimpleNamespace(
        phases=system.of(Phase),
        of=lambda kind: [message for message in heard if isinstance(message, kind)],
        **{name: system.truth(name, began) for name in ("time", "position", "rest")},
    )


def list_endpoints(node):
    return {
        (topic, bytes(endpoint.endpoint_gid))
        for topic, _ in node.get_topic_names_and_types()
        for find in (node.get_publishers_info_by_topic, node.get_subscriptions_info_by_topic)
        for endpoint in find(topic)
    }


def test_best_effort_state_and_a_wrong_wrench_leave_the_trial_as_it_is(untidy_reach):
    assert untidy_reach.phases[-3:] == [Phase.OBSERVING, Phase.ASSISTING, Phase.RELEASED]


def test_a_raised_robot_is_commanded_in_its_controllers_frame(untidy_reach):
    assert untidy_reach.of(Path)[0].position[0, 2] > BASE_HEIGHT + 0.3
    assert np.linalg.norm(untidy_reach.rest - untidy_reach.position, axis=1).max() < 0.08


def test_untidy_joint_names_give_the_true_hand_state(untidy_reach):
    time = untidy_reach.time
    states = [state for state in untidy_reach.of(State) if time[0] < state.stamp < time[-1]]
    for state in states:
        true = [np.interp(state.stamp, time, axis) for axis in untidy_reach.position.T]
        assert np.linalg.norm(state.position - true) < 0.001
    assert max(np.linalg.norm(state.velocity) for state in states) > 0.1


def test_the_orientation_command_is_continuous(untidy_reach):
    turns = np.array([command.orientation for command in untidy_reach.of(Command)])
    assert np.einsum("ij,ij->i", turns[1:], turns[:-1]).min() > 0.999


def test_an_undeclared_load_is_caught_held_and_named(rig):
    rig.begin(Phase.READY)
    began = rig.now
    rig.disturb(load_error=0.3)
    rig.system.wait(lambda: rig.of(Release))
    assert rig.of(Release)[0].reason is Reason.LOAD and "payload" in rig.of(Release)[0].cause
    rig.run_for(3.0)
    assert not rig.of(Goal) and np.ptp(rig.truth("position", began)[:, 2]) < 0.12
    assert np.linalg.norm(rig.truth("velocity", rig.now)) < 0.01


def test_lost_state_releases_and_no_endpoint_appears_in_the_trial(rig):
    rig.begin(Phase.READY)
    endpoints = list_endpoints(rig.node)
    rig.disturb(state_lost=True, when="assisting", after=0.1, duration=0.1)
    began = rig.now
    rig.reach()
    release = rig.wait_for_release(began)
    assert "stale" in release.cause
    rig.run_for(0.5)
    assert rig.truth("spring", began).max() <= LIMITS.max_force + 1
    assert rig.phase is Phase.DISARMED and list_endpoints(rig.node) <= endpoints


def test_a_reflex_disarms_says_how_to_recover_and_nothing_resumes(rig):
    with rig.caught_in(Phase.READY) as pushed:
        rig.disturb(push=[0, -45 * np.sign(rig.hand[1]), 0], duration=0.02)
    assert "recover" in rig.wait_for_release(pushed).cause
    rig.run_for(2.2)
    rig.disturb(recover=True)
    rig.run_for(1.0)
    assert rig.of(Phase)[-2:] == [Phase.READY, Phase.DISARMED]


def test_stiffness_returns_without_a_step_after_the_arm_was_moved_blind(rig):
    rig.disturb(state_lost=True, duration=2.0)
    rig.run_for(0.2)
    away = -0.3 if rig.hand[1] > 0 else 0.3
    rig.disturb(let_go=False, guide=[0, away, 0])
    rig.run_for(1.5)
    began = rig.now
    assert np.linalg.norm(rig.truth("rest", began)[-1] - rig.hand) > 0.25
    assert rig.truth("spring", began).max() > 2.0  # The blind hold still pulls, up to its clip.
    rig.system.wait(lambda: np.linalg.norm(rig.truth("rest", rig.now)[-1] - rig.hand) < 0.1)
    rig.run_for(0.5)
    assert rig.truth("spring", rig.now - 0.4).max() <= LIMITS.max_force + 1


@pytest.mark.parametrize("let_go", [{}, {"load_error": -1.5}], ids=["let go", "set down"])
def test_an_abandoned_arm_comes_to_rest_within_its_limits(rig, let_go):
    with rig.caught_in(Phase.ASSISTING) as left:
        rig.disturb(let_go=True, **let_go)
    rig.run_for(1.0)
    rig.system.wait(lambda: abs(rig.truth("velocity", rig.now - 0.5)).max() < 0.02)
    assert np.linalg.norm(rig.truth("velocity", left), axis=1).max() < LIMITS.max_speed
    place = rig.hand - [0, 0, BASE_HEIGHT]
    assert (place > LIMITS.workspace_min).all() and (place < LIMITS.workspace_max).all()


def test_wild_stamps_give_no_onset_and_drop_the_trial_with_the_reason(rig):
    rig.disturb(fixed_stamp=0.0, duration=0.002)
    rig.disturb(stamp_offset=1000.0)
    rig.run_for(1.0)
    assert not rig.of(Onset)
    with rig.caught_in(Phase.ASSISTING):
        rig.disturb(stamp_offset=0.0)
    rig.system.wait(lambda: rig.phase is Phase.DISARMED)
    assert rig.of(Release)[-1].fault and "jumped back" in rig.of(Release)[-1].cause


def test_ctrl_c_ends_the_pull_at_once_and_the_hand_stays(rig):
    """It ends the system, so it comes last."""
    with rig.caught_in(Phase.LEADING) as pressed:
        place = rig.hand
        for name in ("state_estimator", "goal_inference", "trajectory_planner", "authority"):
            assert rig.system.end(name) == 0
    rig.run_for(1.0)
    assert not np.ptp(rig.truth("rest", pressed + 0.2), axis=0).any()
    assert np.linalg.norm(rig.hand - place) < 0.1
