"""`adaptive` through the real nodes."""

import pytest
from live import EVENTS, live
from played import measure_gap, play

from comanip import messages as m
from comanip.analysis.figures import compute_figures
from comanip.analysis.trials import cut_trials
from comanip.ros.clients.demo import StatusWatch

# The simulator's time waits for the nodes, so that a busy computer changes nothing.
VALUES = {"task.strategy": "adaptive", "sim.known_goals": 3, "sim.trials": 1}


def test_the_live_nodes_and_the_lockstep_run_agree_on_a_trial(tmp_path):
    with live(tmp_path, VALUES, kinds=(*EVENTS, m.State, m.PersonForce)) as system:
        system.wait(StatusWatch(system.node).is_finished)
        system.wait(lambda: system.of(m.Phase)[-1] is m.Phase.READY)
    (trial,), (expected,) = cut_trials(system.heard), play(VALUES)
    figures, expected_figures = compute_figures(trial), compute_figures(expected)
    assert measure_gap(trial, expected) < 0.005
    assert figures["work"] == pytest.approx(expected_figures["work"], rel=0.15)
    assert figures["estimates"] == pytest.approx(expected_figures["estimates"], rel=0.2)
