"""The terms that impedance laws are made of, as CasADi expressions."""

import casadi as ca

from comanip.model.symbolic import Tip


def find_turn(tip: Tip, orientation: ca.SX) -> tuple[ca.SX, ca.SX]:
    """The axis and the angle that turn the hand to a unit quaternion, the short way."""
    cross = ca.skew(orientation[:3])
    turn = (ca.SX.eye(3) + 2 * orientation[3] * cross + 2 * cross @ cross) @ tip.rotation.T
    direction = ca.inv_skew(turn)
    sine = ca.sqrt(ca.sumsqr(direction) + 1e-30)
    return direction / sine, ca.atan2(sine, (ca.trace(turn) - 1) / 2)


def project(tip: Tip, torque: ca.SX, damping: float) -> ca.SX:
    """The part of a torque in the null space, by the damped pseudo-inverse."""
    gram = tip.jacobian @ tip.jacobian.T + damping**2 * ca.SX.eye(6)
    return torque - tip.jacobian.T @ ca.ldl_solve(tip.jacobian @ torque, *ca.ldl(gram))


def blend(old: ca.SX, new: ca.SX, gain: ca.SX | float) -> ca.SX:
    return old + gain * (new - old)


def blend_orientation(old: ca.SX, new: ca.SX, gain: ca.SX | float) -> ca.SX:
    """Along the same arc as a slerp, and at its pace for all but large turns."""
    blended = blend(old, ca.copysign(1, ca.dot(old, new)) * new, gain)
    return blended / ca.norm_2(blended)


def clamp(values: ca.SX, bound: ca.SX | float) -> ca.SX:
    return ca.fmin(ca.fmax(values, -bound), bound)


def approach(old: ca.SX, new: ca.SX, most: ca.SX | float) -> ca.SX:
    return old + clamp(new - old, most)
