"""Each node, killed and frozen in each phase. A system serves many cases, and so also recovers."""

import numpy as np
import pytest
from faulty import PULLING, faulty

from comanip.config import Config
from comanip.control.safety.liveness import LOST_NODE, LOST_WATCHDOG
from comanip.messages import Phase, Release, Request
from comanip.ros.bringup.system import STAGE_NODES

LIMITS, CONTROLLER = Config().limits, Config().controller
SYNC_PHASES = [phase for phase in Phase if phase is not Phase.LEADING]
OTHER_NODES = [node for node in STAGE_NODES if node != "authority"]


def check_loss(rig, node, blow, phase):
    with rig.caught_in(phase) as struck:
        rig.strike(node, blow)
    try:
        if node == "authority":
            check_release_from_outside(rig, struck)
        elif phase is Phase.DISARMED:
            rig.system.wait(lambda: node in rig.system.readiness.obstacle)
            assert node in rig.system.request(Request.ARM).message
        else:
            check_release(rig, node, phase, struck)
    finally:
        heard = len(rig.of(Phase))
        rig.revive(node)
    if node == "authority" and (blow == "kill" or phase is not Phase.DISARMED):
        rig.system.wait(lambda: Phase.DISARMED in rig.of(Phase)[heard:])
    rig.run_for(0.2)
    assert rig.phase is Phase.DISARMED
    assert rig.truth("spring", struck).max() < CONTROLLER.reflex_force


def check_release(rig, node, phase, struck):
    fault = rig.wait_for_release(struck)
    assert node in fault.cause
    if node == "watchdog":
        assert fault.stamp - struck <= LOST_WATCHDOG + 0.5
        return
    assert fault.stamp - struck <= (0.12 if node == "state_estimator" else LOST_NODE + 0.1)
    if phase in PULLING:
        assert min(r.stamp for r in rig.of(Release) if r.stamp > struck) - struck <= 0.1
    if node == "state_estimator":
        rig.run_for(0.1)
        assert not np.ptp(rig.truth("rest", struck + 0.1), axis=0).any()
    assert rig.truth("spring", struck).max() <= LIMITS.max_force + 1


def check_release_from_outside(rig, struck):
    rig.system.wait(lambda: not rig.truth("stiffness", rig.now).any() and rig.now > struck + 0.9)
    pulling = rig.truth("stiffness", struck).any(axis=1)
    assert rig.truth("time", struck)[pulling].max(initial=struck) - struck < 2.0


@pytest.fixture(scope="class")
def rig(request, tmp_path_factory):
    with faulty(tmp_path_factory.mktemp("system"), {"task.name": request.cls.task}) as rig:
        rig.system.wait_until_armable()
        yield rig


class TestKilled:
    task = "sync"

    @pytest.mark.parametrize("node", OTHER_NODES)
    @pytest.mark.parametrize("phase", SYNC_PHASES)
    def test_the_pull_stops_and_nothing_resumes(self, rig, node, phase):
        check_loss(rig, node, "kill", phase)


class TestFrozen:
    task = "sync"

    @pytest.mark.parametrize("node", STAGE_NODES)
    @pytest.mark.parametrize("phase", SYNC_PHASES)
    def test_the_pull_stops_and_nothing_resumes(self, rig, node, phase):
        check_loss(rig, node, "freeze", phase)


class TestWhileLeading:
    task = "handover"

    @pytest.mark.parametrize("blow", ["kill", "freeze"])
    @pytest.mark.parametrize("node", [*OTHER_NODES, "watchdog"])
    def test_the_pull_stops_and_nothing_resumes(self, rig, node, blow):
        check_loss(rig, node, blow, Phase.LEADING)

    def test_a_frozen_authority_is_released_from_outside(self, rig):
        check_loss(rig, "authority", "freeze", Phase.LEADING)


class TestKilledAuthority:
    """A system each: DDS takes 20 s to forget a dead publisher, and CRISP ignores a second one."""

    @pytest.mark.parametrize("phase", SYNC_PHASES)
    def test_the_arm_is_released_from_outside(self, tmp_path, phase):
        with faulty(tmp_path) as rig:
            if phase is Phase.DISARMED:
                rig.begin(Phase.ARMING)  # Until then the controller may not be ours yet.
            with rig.caught_in(phase) as struck:
                rig.strike("authority", "kill")
            check_release_from_outside(rig, struck)
            assert rig.truth("spring", struck).max() < CONTROLLER.reflex_force

    def test_a_new_one_starts_disarmed_and_can_be_armed(self, tmp_path):
        with faulty(tmp_path, {"task.name": "handover"}) as rig:
            check_loss(rig, "authority", "kill", Phase.LEADING)
            assert rig.system.ask_to_arm().success
