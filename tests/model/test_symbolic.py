"""The CasADi expressions against Pinocchio."""

import casadi as ca
import numpy as np
import pinocchio as pin
import pytest
from arms import load

from comanip.model.symbolic import SymbolicArm, inertia_values


@pytest.mark.parametrize("name", ["fr3", "panda", "planar", "point", "own"])
def test_pose_torque_and_mass_matrix_are_pinocchios(name):
    arm, random = load(name, payload_centre=(0.02, -0.03, 0.05)), np.random.default_rng(0)
    symbolic, inertias = SymbolicArm(arm), ca.SX(inertia_values(arm))
    q, dq, ddq = (ca.SX.sym(x, symbolic.size) for x in ("q", "dq", "ddq"))
    outputs = [symbolic.torque(q, dq, ddq, inertias), symbolic.mass_matrix(q, inertias)]
    evaluate = ca.Function("arm", [q, dq, ddq], [*symbolic.hand_pose(q), *outputs])
    arm.model.gravity = pin.Motion.Zero()
    for q, dq, ddq in random.uniform(-3, 3, (20, 3, symbolic.size)):
        hand = arm.hand_placement(q).homogeneous
        torque = pin.rnea(arm.model, arm.data, q, dq, ddq).copy()
        expected = (hand[:3, 3], hand[:3, :3], torque, arm.mass_matrix(q, check=False))
        for ours, theirs in zip(evaluate(q, dq, ddq), expected, strict=True):
            np.testing.assert_allclose(ours.full().squeeze(), theirs, atol=1e-8)


def test_only_geometry_calls_for_new_code():
    fr3, heavy, bare, planar = (
        SymbolicArm(arm).fingerprint()
        for arm in (
            load("fr3"),
            load("panda", payload_mass=3),
            load("fr3", hand=False),
            load("planar"),
        )
    )
    assert fr3 == heavy and len({fr3, bare, planar}) == 3
