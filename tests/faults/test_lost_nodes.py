"""Each node, killed and frozen in each phase. A system serves many cases, and so also recovers."""

import pytest
from faulty import PULLING, faulty

from comanip.config import Config
from comanip.control.liveness import IDLE_SILENCE
from comanip.control.messages import Phase
from comanip.ros.system import STAGE_NODES

LIMITS, CONTROLLER = Config().limits, Config().controller
SLOW_TO_ESTIMATE = {"inference.observation_time": 0.35}  # leaves time to catch it observing


def check_loss(rig, node, blow, phase):
    with rig.caught_in(phase) as struck:
        rig.strike(node, blow)
    try:
        if node == "authority":
            check_release_from_outside(rig, struck)
        elif phase is Phase.DISARMED:
            rig.run_for(IDLE_SILENCE + 0.1)
            assert not rig.ask_to_arm(until=node).success  # another may still be starting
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
    release = rig.wait_for_release(struck)
    assert node in release.cause
    at_once = phase in PULLING or node == "state_estimator"
    assert release.stamp - struck <= (0.1 if at_once else IDLE_SILENCE + 0.1)
    if node == "state_estimator":
        rig.run_for(0.1)
        assert not rig.truth("stiffness", struck + 0.1).any()
    assert rig.truth("spring", struck).max() <= LIMITS.max_force + 1


def check_release_from_outside(rig, struck):
    rig.system.wait(lambda: not rig.truth("stiffness", rig.now).any() and rig.now > struck + 0.9)
    pulling = rig.truth("stiffness", struck).any(axis=1)
    assert rig.truth("time", struck)[pulling].max(initial=struck) - struck < 2.0


@pytest.fixture(scope="class")
def rig(request, tmp_path_factory):
    values = SLOW_TO_ESTIMATE | {"task.name": request.cls.task, "sim.speed": 2.0}
    with faulty(tmp_path_factory.mktemp("system"), values) as rig:
        rig.begin(Phase.READY)  # so that a refusal to arm is never just a slow start
        yield rig


@pytest.mark.parametrize("node", STAGE_NODES)
@pytest.mark.parametrize("phase", [phase for phase in Phase if phase is not Phase.LEADING])
class SyncCases:
    task = "sync"

    def test_the_pull_stops_and_nothing_resumes(self, rig, node, phase):
        check_loss(rig, node, self.blow, phase)


class TestKilled(SyncCases):
    blow = "kill"


class TestFrozen(SyncCases):
    blow = "freeze"


@pytest.mark.parametrize("blow", ["kill", "freeze"])
class TestWhileLeading:
    task = "handover"

    @pytest.mark.parametrize("node", STAGE_NODES)
    def test_the_pull_stops_and_nothing_resumes(self, rig, node, blow):
        check_loss(rig, node, blow, Phase.LEADING)

    def test_the_arm_is_not_left_armed_without_its_watchdog(self, rig, blow):
        with rig.caught_in(Phase.LEADING) as struck:
            rig.strike("watchdog", blow)
        try:
            assert "watchdog" in rig.wait_for_release(struck).cause
        finally:
            rig.revive("watchdog")
