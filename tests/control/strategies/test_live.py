"""`adaptive` through the real nodes."""

from dataclasses import replace

import pytest
from live import EVENTS, live
from played import measure_gap, measure_miss, play

from comanip import messages as m
from comanip.analysis.figures import compute_figures
from comanip.analysis.trials import cut_trials
from comanip.ros.clients.demo import StatusWatch

# The simulator's time waits for the nodes, so that a busy computer changes little.
VALUES = {"task.strategy": "adaptive", "sim.known_goals": 3, "sim.trials": 1}


def test_the_live_nodes_and_the_lockstep_run_agree_on_a_trial(tmp_path):
    with live(tmp_path, VALUES, kinds=(*EVENTS, m.State)) as system:
        system.wait(StatusWatch(system.node).is_finished)
        system.wait(lambda: system.of(m.Phase)[-1] is m.Phase.READY)
    (trial,), (expected,) = cut_trials(system.heard), play(VALUES)
    (limp,) = play(VALUES | {"task.strategy": "transparent"})
    # Live, only the stages' estimate of the force is known, and messages may be a few ms late.
    work, expected_work, limp_work = (
        compute_figures(replace(each, forces=[]))["work"] for each in (trial, expected, limp)
    )
    assert measure_gap(trial, expected) < 0.025 and measure_miss(trial) < 0.01
    assert limp_work - work == pytest.approx(limp_work - expected_work, rel=0.35)
    assert work < 0.7 * limp_work
