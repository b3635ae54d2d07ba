"""Each node, killed and frozen in each phase. A system serves many cases, and so also recovers."""

import pytest
from faulty import PULLING, faulty

from comanip.config import Config
from comanip.control.safety.liveness import IDLE_SILENCE
from comanip.messages import Phase
from comanip.ros.bringup.system import STAGE_NODES

LIMITS, CONTROLLER = Config().limits, Config().controller
VALUES = {"inference.observation_time": 0.35, "sim.speed": 2.0}  # time to catch it observing
SYNC_PHASES = [phase for phase in Phase if phase is not Phase.LEADING]
OTHER_NODES = [node for node in STAGE_NODES if node != "authority"]
ATTEMPTS = 3


class ForestalledError(Exception):
    """Another fault disarmed the arm first: a late word of the last case, or a busy machine."""


def check_loss(rig, node, blow, phase):
    for _ in range(ATTEMPTS - 1):
        try:
            return check_loss_once(rig, node, blow, phase)
        except ForestalledError:
            continue
    return check_loss_once(rig, node, blow, phase)


def check_loss_once(rig, node, blow, phase):
    with rig.caught_in(phase) as struck:
        rig.strike(node, blow)
    try:
        if node == "authority":
            check_release_from_outside(rig, struck)
        elif phase is Phase.DISARMED:
            rig.run_for(IDLE_SILENCE + 0.1)
            assert not rig.system.ask_to_arm(until=node).success  # another may still be starting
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
    if node not in release.cause:
        raise ForestalledError(release.cause)
    if node == "watchdog":
        return  # It is missed by the wall clock, which a test does not time.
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
    with faulty(tmp_path_factory.mktemp("system"), VALUES | {"task.name": request.cls.task}) as rig:
        rig.begin(Phase.READY)  # so that a refusal to arm is never just a slow start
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
        with faulty(tmp_path, VALUES) as rig:
            if phase is Phase.DISARMED:
                rig.begin(Phase.ARMING)  # Until then the controller may not be ours yet.
            with rig.caught_in(phase) as struck:
                rig.strike("authority", "kill")
            check_release_from_outside(rig, struck)
            assert rig.truth("spring", struck).max() < CONTROLLER.reflex_force

    def test_a_new_one_starts_disarmed_and_can_be_armed(self, tmp_path):
        with faulty(tmp_path, VALUES | {"task.name": "handover"}) as rig:
            check_loss(rig, "authority", "kill", Phase.LEADING)
            assert rig.system.ask_to_arm().success
