"""All the arithmetic from filtered joints to the hand and both estimates of its wrench.

It is one generated function. Which estimate to believe is for `ExternalForce` to say.
"""

import functools
from types import SimpleNamespace

import casadi as ca
import numpy as np

from comanip.control.estimation.commanded_wrench import CommandedWrench
from comanip.control.estimation.momentum_observer import (
    SLIDING_SPEED,
    SMOOTHING_TIME,
    STUCK_ERROR,
    USUAL_WRENCH,
    compute_friction,
    compute_torque_noise,
    find_friction_error,
)
from comanip.control.kernel import Kernel
from comanip.control.load.weight import express_weight
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm, express_quaternion, inertia_values

WRENCH_LAG = 0.01  # s, of the robot's own filter
LARGEST_WRENCH = 300.0  # N, or N·m
# Set before each run, in this order. A `dt` of 0 begins a new stream.
INPUTS = {"dt": 1, "reviews": 1, "is_commanded": 1, "sign": 1, "command": 19, "sample": 6}


def make_hand_kernel(arm: Arm, commanded: CommandedWrench, singular: float) -> Kernel:
    """A `sign` of 0 says that there is no new sample. `singular` bounds a regular Jacobian."""
    n, symbolic = len(arm.ready), SymbolicArm(arm)
    sizes = {
        **INPUTS,
        **{"q": n, "dq": n, "position": 3, "orientation": 4, "twist": 6},
        **{"observed": 6, "reading": 6, "spread": 1, "is_regular": 1, "weight": 6},
        **{"last_dq": n, "acceleration": 3, "torque": n, "to_hand": 6 * n},
        **{"load": 4, "inertias": len(inertia_values(arm))},
    }
    kernel = Kernel(
        "force",
        f"{symbolic.fingerprint()}{commanded.is_franka_example}",
        functools.partial(_step, symbolic, commanded),
        sizes,
        base=arm.base_placement[:3].T.ravel(),
        singular=np.array([singular]),
        damping=commanded.damping,
        dry=arm.friction.copy(),
        viscous=arm.damping.copy(),
        error=find_friction_error(arm),
    )
    kernel.set(inertias=inertia_values(arm))
    return kernel


def _step(arm: SymbolicArm, commanded: CommandedWrench, v: SimpleNamespace) -> None:
    tip = arm.locate_tip(v.q, v.dq)
    rate = ca.if_else(v.dt > 0, 1 / ca.fmax(v.dt, 1e-9), 0)
    ddq, acceleration = rate * (v.dq - v.last_dq), rate * (tip.twist - v.twist)[:3]
    v.position, v.orientation = tip.position, express_quaternion(tip.rotation)
    v.twist, v.last_dq = tip.twist, v.dq
    mass, *moment = ca.vertsplit(v.load)
    v.weight = ca.vertcat(*express_weight(mass, moment, ca.vertsplit(v.orientation)))

    to_hand, spread = _weigh_joints(tip.jacobian, v.dq, v.dry, v.error)
    v.to_hand = ca.if_else(v.reviews, ca.vec(to_hand), v.to_hand)
    v.spread = ca.if_else(v.reviews, spread, v.spread)
    v.is_regular = ca.if_else(v.reviews, _is_regular(tip.jacobian, v.singular), v.is_regular)

    hand = ca.vertsplit(ca.vertcat(v.position, v.orientation, v.twist))
    springs = commanded.express(ca.vertsplit(v.command), hand, ca.vertsplit(v.damping), ca)
    known = tip.jacobian.T @ (ca.vertcat(*springs) + v.weight)
    needed = arm.torque(v.q, v.dq, ddq, v.inertias) + compute_friction(v.dry, v.viscous, v.dq, ca)
    v.torque += v.is_commanded * v.dt / (v.dt + SMOOTHING_TIME) * (needed - known - v.torque)
    v.observed = _saturate(v.is_commanded * ca.reshape(v.to_hand, 6, arm.size) @ v.torque)

    # The robot's wrench, brought to the hand, without the load's weight and inertia.
    v.acceleration += v.dt / (v.dt + WRENCH_LAG) * (acceleration - v.acceleration)
    axes, origin = ca.reshape(v.base[:9], 3, 3), v.base[9:]
    force = axes @ v.sample[:3]
    torque = axes @ v.sample[3:] + ca.cross(origin - tip.position, force)
    reading = ca.vertcat(v.sign * force + mass * v.acceleration, v.sign * torque) - v.weight
    v.reading = ca.if_else(v.sign, _saturate(reading), v.reading)


def _saturate(wrench: ca.SX) -> ca.SX:
    """A wild wrench must not have the whole state refused: the limits do not depend on it."""
    return ca.fmin(ca.fmax(wrench, -LARGEST_WRENCH), LARGEST_WRENCH)


def _weigh_joints(jacobian: ca.SX, dq: ca.SX, dry: ca.SX, error: ca.SX) -> tuple[ca.SX, ca.SX]:
    """The map from unexplained joint torques to the hand's wrench, and the force's spread in N.

    Seven joints tell of six components, and each counts as far as its friction is known.
    """
    stuck = STUCK_ERROR * dry * (1 - ca.tanh(ca.fabs(dq) / SLIDING_SPEED))
    noise = compute_torque_noise(jacobian, error**2 + stuck**2, _solve, ca)
    weighted = _solve(noise, jacobian.T).T
    covariance = _solve(weighted @ jacobian.T + np.diag(USUAL_WRENCH**-2), ca.SX.eye(6))
    return covariance @ weighted, ca.sqrt(ca.trace(covariance[:3, :3]))


def _solve(positive_definite: ca.SX, values: ca.SX) -> ca.SX:
    return ca.ldl_solve(ca.densify(values), *ca.ldl(ca.densify(positive_definite), False))


def _is_regular(jacobian: ca.SX, least: ca.SX) -> ca.SX:
    """Whether every singular value is over `least`: then no pivot of this matrix is negative."""
    wide = jacobian if jacobian.shape[1] >= 6 else jacobian.T
    pivots, *_ = ca.ldl(ca.densify(wide @ wide.T - least**2 * ca.SX.eye(wide.shape[0])), False)
    return ca.mmin(pivots) > 0
