import pytest

from comanip.control.safety.liveness import Liveness
from comanip.settings.limits import LimitSettings

PERIOD, OFFSET = 0.004, -37.0


def stream(liveness, start, end, delay=0.001):
    for step in range(round(start / PERIOD), round(end / PERIOD)):
        liveness.note_state(step * PERIOD + OFFSET - delay)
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


def test_a_state_that_went_stale_in_a_short_stall_is_blamed_on_the_stall(liveness):
    liveness.note_tick(1.5)
    assert "authority stalled" in liveness.find_problem(pulling=False)


def test_states_that_begin_to_come_late_stay_stale_across_a_stall(liveness):
    stream(liveness, 1.2, 2.0, delay=0.1)
    stream(liveness, 2.5, 3.0, delay=0.1)
    assert not liveness.state_is_fresh
