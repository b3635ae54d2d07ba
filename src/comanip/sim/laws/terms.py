"""The terms that impedance laws are made of, as CasADi expressions."""

from dataclasses import dataclass

import casadi as ca

from comanip.model.symbolic import SymbolicArm


@dataclass(frozen=True)
class Tip:
    """The hand as a controller sees it. The Jacobian and the twist are on the root's axes."""

    position: ca.SX
    rotation: ca.SX
    jacobian: ca.SX
    twist: ca.SX
    links: list[tuple[ca.SX, ca.SX]]  # each joint's axes and origin


def locate_tip(arm: SymbolicArm, q: ca.SX, dq: ca.SX) -> Tip:
    rotation, position = ca.SX.eye(3), ca.SX.zeros(3)
    axes, links = [], []
    for index, joint in enumerate(arm.joints):
        turn, offset = joint.placement(q[index])
        rotation, position = rotation @ turn, position + rotation @ offset
        links.append((rotation, position))
        axes.append((position, rotation @ ca.SX(joint.slide), rotation @ ca.SX(joint.turn)))
    position = position + rotation @ ca.SX(arm.tip_offset)
    jacobian = ca.horzcat(
        *(ca.vertcat(slide + ca.cross(spin, position - at), spin) for at, slide, spin in axes)
    )
    return Tip(position, rotation @ ca.SX(arm.tip_rotation), jacobian, jacobian @ dq, links)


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
