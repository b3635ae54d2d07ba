"""Each node, lost in each phase.

What `authority` does about a silent node depends on the phase, and is tried for every pair in
lockstep. Real processes are then killed and frozen in one system, which so also has to recover.
"""

import numpy as np
import pytest
from closed_loop import ClosedLoop
from faulty import PULLING, faulty
from live import EVENTS

from comanip.config import Config
from comanip.control.safety.liveness import LOST_NODE, LOST_WATCHDOG
from comanip.messages import Fault, Heartbeat, Phase, Reason, Release, Request, State

LIMITS, CONTROLLER = Config().limits, Config().controller
STAGES = ("state_estimator", "goal_inference", "trajectory_planner")
ARMED = (Phase.ARMING, Phase.READY, Phase.OBSERVING, Phase.RELEASED, *PULLING)
DISARMED_WITHIN = dict.fromkeys(STAGES, LOST_NODE + 0.1) | {
    "state_estimator": 0.12,
    "watchdog": LOST_WATCHDOG + 0.5,
}


def check_releases(releases, node, phase, struck):
    fault = next(release for release in releases if release.fault)
    assert node in fault.cause
    assert fault.stamp - struck <= DISARMED_WITHIN[node]
    if phase in PULLING and node in STAGES:
        assert releases[0].stamp - struck <= 0.1


@pytest.mark.parametrize("phase", ARMED, ids=lambda phase: phase.value)
@pytest.mark.parametrize("node", STAGES)
def test_a_silent_node_ends_any_pull_at_once_and_then_disarms(node, phase):
    task = "handover" if phase is Phase.LEADING else "sync"
    loop = ClosedLoop({"task.name": task, "sim.trials": 2}).run_to(phase, then=0.02)
    assert loop.phase is phase
    struck, before = loop.rig.time, len(loop.of(Release))
    loop.silence(*((State,) if node == "state_estimator" else (Heartbeat, node)))
    loop.run_to(Phase.DISARMED)
    check_releases(loop.of(Release)[before:], node, phase, struck)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with faulty(tmp_path_factory.mktemp("system"), kinds=(*EVENTS, Fault)) as rig:
        yield rig


def lose(rig, node, blow, phase):
    """Strike, see the arm disarmed, bring the node back, and see that nothing resumes."""
    with rig.caught_in(phase) as struck:
        releases, faults = len(rig.of(Release)), len(rig.of(Fault))
        rig.strike(node, blow)
    try:
        if node == "authority":
            rig.system.wait(lambda: rig.of(Fault)[faults:])
            assert rig.now - struck < CONTROLLER.watchdog_timeout + 0.5
            rig.run_for(0.2)
        else:
            rig.wait_for_release(struck)
            check_releases(rig.of(Release)[releases:], node, phase, struck)
        assert rig.truth("spring", struck).max() <= LIMITS.max_force + 1
    finally:
        rig.revive(node)
    rig.system.wait(lambda: rig.phase is Phase.DISARMED)
    phases = len(rig.of(Phase))
    rig.run_for(0.2)
    assert set(rig.of(Phase)[phases:]) <= {Phase.DISARMED}
    assert rig.truth("spring", struck).max() < CONTROLLER.reflex_force


class TestProcesses:
    @pytest.mark.parametrize(
        ("node", "phase"),
        [
            ("state_estimator", Phase.ASSISTING),
            ("state_estimator", Phase.ARMING),
            ("goal_inference", Phase.OBSERVING),
            ("trajectory_planner", Phase.RETURNING),
            ("watchdog", Phase.READY),
            ("authority", Phase.LEADING),
        ],
    )
    def test_a_frozen_node_disarms_the_arm_and_hears_again_when_it_thaws(self, rig, node, phase):
        lose(rig, node, "freeze", phase)

    @pytest.mark.parametrize("node", [*STAGES, "watchdog"])
    def test_a_killed_node_disarms_the_arm_and_a_new_one_takes_its_place(self, rig, node):
        lose(rig, node, "kill", Phase.LEADING)

    def test_a_short_stall_ends_the_pull_and_leaves_the_arm_armed(self, rig):
        with rig.caught_in(Phase.LEADING):
            releases = len(rig.of(Release))
            rig.strike("goal_inference", "freeze")
        rig.system.wait(lambda: rig.of(Release)[releases:])
        rig.revive("goal_inference", at_once=True)
        rig.wait_for(Phase.READY)
        assert [release.reason for release in rig.of(Release)[releases:]] == [Reason.LAPSE]

    def test_the_arm_is_not_armed_while_a_node_is_silent(self, rig):
        rig.reset()
        rig.system.wait_until_armable()
        rig.strike("trajectory_planner", "freeze")
        rig.system.wait(lambda: not rig.system.readiness.can_arm)
        reply = rig.system.request(Request.ARM)
        rig.revive("trajectory_planner")
        assert not reply.success and "trajectory_planner" in reply.message

    def test_a_new_authority_starts_disarmed_and_can_be_armed(self, rig):
        lose(rig, "authority", "kill", Phase.LEADING)
        with rig.paused():  # CRISP ignores a second publisher, and DDS forgets one after 20 s.
            rig.system.wait(lambda: rig.node.count_publishers(CONTROLLER.pose_topic) == 1)
        rig.begin(Phase.READY)
        assert np.linalg.norm(rig.truth("velocity", rig.now)) < 0.05
