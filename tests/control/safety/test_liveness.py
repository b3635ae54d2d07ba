import math

import pytest

from comanip.control.safety.liveness import WATCHED_NODES, Liveness
from comanip.settings.limits import LimitSettings

PERIOD, OFFSET = 0.004, -37.0


def stream(liveness, start, end, delay=0.001, nodes=WATCHED_NODES):
    for step in range(round(start / PERIOD), round(end / PERIOD)):
        liveness.note_state(step * PERIOD + OFFSET - delay)
        for node in nodes:
            liveness.note_heartbeat(node)
        liveness.note_tick(step * PERIOD)


@pytest.fixture
def liveness():
    liveness = Liveness(LimitSettings())
    stream(liveness, 0.0, 1.0)
    return liveness


@pytest.mark.parametrize("stall", [0.06, 2.0])
@pytest.mark.parametrize("queued_ticks", [1, 10])
def test_ticks_from_before_a_stall_do_not_age_the_states_after_it(liveness, stall, queued_ticks):
    liveness.note_state(1.0 + stall + OFFSET)
    for step in range(queued_ticks):
        liveness.note_tick(1.0 + step * PERIOD)
    stream(liveness, 1.004 + stall, 1.1 + stall)
    assert liveness.state_age < 0.002


def test_a_stall_does_not_make_an_old_state_fresh(liveness):
    liveness.note_tick(3.0)
    assert not liveness.state_is_fresh


def test_a_stall_of_our_own_is_a_lapse_and_is_blamed_on_nobody_else(liveness):
    liveness.note_tick(6.0)
    assert "authority stalled" in liveness.find_lapse(pulling=False)
    assert not liveness.find_loss()
    stream(liveness, 6.004, 6.02, nodes=())  # The heartbeats are still in their queue.
    assert not liveness.find_lapse(pulling=True) and not liveness.find_loss()


def test_missing_state_is_a_lapse_after_50_ms_and_a_loss_within_100(liveness):
    found = []
    for step in range(25):
        liveness.note_tick(1.0 + step * PERIOD)
        found.append((bool(liveness.find_lapse(False)), "stale" in liveness.find_loss()))
    assert (found[10], found[13], found[23]) == ((False, False), (True, False), (True, True))


def test_a_silent_node_ends_a_pull_at_once_and_is_lost_after_a_second(liveness):
    stream(liveness, 1.0, 1.09, nodes=["trajectory_planner"])
    assert "goal_inference" in liveness.find_lapse(pulling=True)
    assert not liveness.find_lapse(pulling=False) and not liveness.find_loss()
    stream(liveness, 1.09, 2.02, nodes=["trajectory_planner"])
    assert "goal_inference" in liveness.find_loss()


def test_a_state_is_answered_at_once_and_silence_by_the_clock(liveness):
    liveness.note_state(1.0 + OFFSET)
    assert liveness.schedule_tick(PERIOD) == -math.inf
    liveness.note_tick(1.0)
    assert liveness.schedule_tick(PERIOD) == pytest.approx(1.006)
    liveness.note_tick(1.006)
    assert liveness.schedule_tick(PERIOD) == pytest.approx(1.010)


def test_states_that_begin_to_come_late_stay_stale_across_a_stall(liveness):
    stream(liveness, 1.2, 2.0, delay=0.1)
    stream(liveness, 2.5, 3.0, delay=0.1)
    assert not liveness.state_is_fresh
