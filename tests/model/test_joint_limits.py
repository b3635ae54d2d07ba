import casadi as ca
import numpy as np
import pytest

from comanip.config import load_config
from comanip.model.joint_limits import JointLimits


def test_an_fr3s_elbow_slows_towards_its_stop_as_libfranka_has_it():
    arm = load_config().load_arm()
    limits, q = JointLimits(arm), arm.ready.copy()
    q[3] = -3.0
    lowest, highest = limits.compute_speed_range(q)
    assert lowest[3] == pytest.approx(0.30 - np.sqrt(8.0 * (3.0481 - 3.0)))
    assert highest[3] == 2.62
    assert not limits.compute_speed_range(arm.upper)[1].round(1).any()
    symbolic = limits.compute_speed_range(ca.SX(q), ca)
    assert ca.evalf(symbolic[0]).full().ravel() == pytest.approx(lowest)


def test_a_panda_keeps_its_speed_up_to_its_stops():
    arm = load_config(overrides={"robot.name": "panda"}).load_arm()
    limits = JointLimits(arm)
    assert limits.compute_speed_range(arm.upper - 1e-3)[1] == pytest.approx(arm.max_speed)
    assert limits.compute_speed_range(arm.upper + 1e-3)[1] == pytest.approx(0, abs=1e-5)


def test_a_descriptions_own_figures_come_first():
    config = load_config()
    stated = '<position_based_velocity_limits velocity_offset="0.5" deceleration_limit="2"/>'
    arm = config.load_arm(config.load_arm().urdf.replace("<dynamics", f"{stated}<dynamics"))
    assert JointLimits(arm).compute_speed_range(arm.upper - 1.0)[1] == pytest.approx(1.5)
