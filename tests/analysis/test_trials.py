"""Cutting streams into trials, and the figures of one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comanip import messages as m
from comanip.analysis.figures import compute_figures
from comanip.analysis.series import sample_series
from comanip.analysis.trials import cut_trials

X = np.array([1.0, 0.0, 0.0])


def state(stamp, speed=0.0):
    return m.State(stamp, X, X, speed * stamp * X, X, speed * X, 0 * X)


def glide(start, end, speed=0.2):
    return [state(stamp, speed) for stamp in np.arange(start, end + 1e-9, 0.01)]


@pytest.mark.parametrize("order", [1, -1])
def test_the_onset_may_come_before_or_after_its_phase(order):
    opening = [m.Onset(0.4, 0 * X), m.Phase.OBSERVING][::order]
    stream = [*glide(0, 0.5), *opening, *glide(0.51, 1), m.Rest(1.0, X), m.Phase.READY]
    (trial,) = cut_trials(stream)
    assert (trial.stamp, trial.end, trial.status) == (0.4, 1.0, "ok")


def test_a_fault_drops_a_trial_only_before_its_rest():
    begun = [state(0), m.Onset(0, 0 * X), m.Phase.OBSERVING, *glide(0.01, 1)]
    assert cut_trials([*begun, m.Fault("A reflex.")])[0].reason == "A reflex."
    assert cut_trials([*begun, m.Rest(1.0, X), m.Fault("A reflex.")])[0].status == "ok"


def test_a_return_that_is_stopped_half_way_is_no_trial():
    returning = [state(0), m.Phase.RETURNING, m.Onset(0, 0 * X), *glide(0.01, 1)]
    assert not cut_trials([*returning, m.Phase.RELEASED, m.Rest(1.0, X), m.Phase.READY])


def test_a_discard_means_the_latest_trial_with_its_stamp():
    one = [state(0), m.Onset(0, 0 * X), m.Phase.OBSERVING, m.Rest(0.0, X), m.Phase.READY]
    statuses = [trial.status for trial in cut_trials([*one, *one, m.Discard(0), *one])]
    assert statuses == ["ok", "discarded", "ok"]


@pytest.mark.parametrize(("pause", "ends"), [(0.5, [2.5]), (1.2, [1.0, 3.2])])
def test_a_cued_trial_goes_on_over_a_short_pause_outside_its_target(pause, ends):
    def move(start, end):
        moving = [m.Onset(start, 0 * X), m.Phase.OBSERVING, *glide(start + 0.01, end)]
        return [*moving, m.Rest(end, X), m.Phase.READY]

    cue = m.Cue("reach", "far", (0.5, 0.0, 0.0), 0.02, trial=1)
    paused = glide(1.01, 1 + pause)
    trials = cut_trials([cue, state(0), *move(0, 1), *paused, *move(1 + pause, 2 + pause)])
    assert [trial.end for trial in trials] == pytest.approx(ends)
    assert [trial.cue for trial in trials] == [cue, None][: len(ends)]


def test_a_plan_that_is_recorded_before_its_trials_start_belongs_to_it():
    early = [m.Solve(0.1, 9.0), state(1), m.Solve(1.01, 2.0), m.Phase.LEADING, m.Start(1, X)]
    assert cut_trials(early)[0].solves == [m.Solve(1.01, 2.0)]


STAMPS = st.integers(0, 8).map(lambda step: step / 10)
MESSAGES = st.one_of(
    st.builds(state, STAMPS, st.sampled_from([0.0, 0.2])),
    st.sampled_from([*m.Phase, m.Fault("A fault.")]),
    *(st.builds(kind, STAMPS, st.just(X)) for kind in (m.Onset, m.Start, m.Rest, m.Transition)),
    st.builds(m.TrueGoal, STAMPS, st.just(X), st.just(0.02)),
    st.builds(m.PersonForce, STAMPS, st.just(X)),
    st.builds(m.Goal, STAMPS, st.just(X), st.just(np.zeros((3, 3)))),
    st.builds(m.Command, STAMPS, st.just(X), st.just(X), st.just(np.ones(6))),
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(STAMPS, st.lists(MESSAGES, max_size=25))
def test_any_order_of_messages_gives_finite_figures_and_series(onset, stream):
    trials = cut_trials([state(0.3), m.Onset(onset, X), m.Phase.OBSERVING, *stream])
    assert trials
    for trial in trials:
        numbers = [value for value in compute_figures(trial).values() if isinstance(value, float)]
        assert np.isfinite(numbers).all() and np.isfinite(sample_series(trial)["position"]).all()
