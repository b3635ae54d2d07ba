from dataclasses import replace

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip.messages import PersonForce, State, WrenchSample


def limp(values=None, calibrated=False):
    values = {"sim.trials": 0, "task.strategy": "transparent", **(values or {})}
    if calibrated:
        truth = ClosedLoop(values).rig.true_arm
        values |= {
            "robot.joint_inertia": truth.rotor_inertia.tolist(),
            "robot.joint_friction": truth.joint_friction.tolist(),
            "robot.joint_damping": truth.joint_damping.tolist(),
        }
    return ClosedLoop(values)


def measure_error(loop, seconds):
    """The estimate's error in N RMS over the next seconds."""
    heard = loop.run_for(seconds)
    states, forces = ([m for m in heard if isinstance(m, kind)] for kind in (State, PersonForce))
    rows = np.searchsorted([state.stamp for state in states], [force.stamp for force in forces])
    errors = [
        states[min(i, len(states) - 1)].force - f.force for i, f in zip(rows, forces, strict=True)
    ]
    return np.sqrt(np.mean(np.sum(np.square(errors), axis=1)))


@pytest.mark.parametrize(
    ("values", "calibrated", "most"),
    [
        ({}, False, 1.5),
        ({"sim.arm": "random", "sim.load_error": 2.0, "sim.base_height": 0.8}, False, 1.5),
        ({"sim.wrench": False}, True, 4.0),
        ({"sim.wrench": False, "sim.arm": "smooth", "controller.name": "mayr"}, False, 4.0),
    ],
)
def test_the_force_of_a_reach_is_found(values, calibrated, most):
    loop = limp(values, calibrated).arm()
    loop.disturb(guide=(0.15, 0.15, 0.05))
    assert measure_error(loop, 1.4) < most


def test_a_steady_push_on_a_stuck_arm_is_not_tared():
    loop = limp().arm()
    loop.disturb(push=(0, 2.0, 0), twist=(0, 0, 0.2))
    loop.run_for(1.5)
    state = loop.of(State)[-1]
    assert state.force == pytest.approx([0, 2.0, 0], abs=0.5)
    assert state.torque == pytest.approx([0, 0, 0.2], abs=0.1)


def test_a_wrench_that_reads_zero_is_replaced_by_the_observer():
    loop = limp({"sim.arm": "smooth"}).arm()
    sure = loop.of(State)[-1].force_spread
    loop.disturb(wrench_zero=True, guide=(0.15, 0.15, 0))
    assert measure_error(loop, 1.0) < 3 and loop.of(State)[-1].force_spread > 3 * sure


def test_a_reversed_wrench_is_turned_round_within_the_first_push():
    loop = limp()
    send = loop.pipeline.send
    loop.pipeline.send = lambda m: send(
        replace(m, force=-m.force, torque=-m.torque) if isinstance(m, WrenchSample) else m
    )
    loop.arm().disturb(guide=(0.1, 0.2, 0))
    loop.run_for(0.3)
    assert measure_error(loop, 1.0) < 1.5
