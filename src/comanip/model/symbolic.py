"""A serial arm's kinematics and dynamics as CasADi expressions."""

from dataclasses import dataclass

import casadi as ca
import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm

INERTIAS_PER_JOINT = 11  # mass, centre (3), inertia about it (6), rotor inertia
_UPPER = np.triu_indices(3)


@dataclass(frozen=True)
class Joint:
    """A joint's place in its parent's frame, and its unit twist: it slides or it turns."""

    rotation: Array
    offset: Array
    slide: Array
    turn: Array

    def placement(self, q: ca.SX) -> tuple[ca.SX, ca.SX]:
        """The rotation and the offset of the joint's frame, at the position `q`."""
        offset = ca.SX(self.offset) + ca.SX(self.rotation @ self.slide) * q
        if not self.turn.any():
            return ca.SX(self.rotation), offset
        along = np.outer(self.turn, self.turn)
        fixed, cosine, sine = (
            ca.SX(self.rotation @ part) for part in (along, np.eye(3) - along, pin.skew(self.turn))
        )
        return fixed + cosine * ca.cos(q) + sine * ca.sin(q), offset


@dataclass(frozen=True)
class Tip:
    """The hand. The Jacobian and the twist are on the root's axes."""

    position: ca.SX
    rotation: ca.SX
    jacobian: ca.SX
    twist: ca.SX
    links: list[tuple[ca.SX, ca.SX]]  # each joint's axes and origin


class SymbolicArm:
    """The geometry is constant. The inertias are symbols, so a new payload needs no new code."""

    def __init__(self, arm: Arm) -> None:
        model, data = arm.model, arm.model.createData()
        self.size = model.nv
        self.joints = []
        for index in range(1, model.njoints):
            jacobian = pin.computeJointJacobian(model, data, arm.ready, index).reshape(6, -1)
            twist, place = jacobian[:, index - 1], model.jointPlacements[index]
            parts = (place.rotation, place.translation, twist[:3], twist[3:])
            self.joints.append(Joint(*map(_snap, parts)))
        tip = model.frames[arm.tip_id].placement
        self.tip_rotation, self.tip_offset = _snap(tip.rotation), _snap(tip.translation)

    def fingerprint(self) -> str:
        """Equal for two arms whose expressions are the same."""
        parts = [part for joint in self.joints for part in vars(joint).values()]
        return str([part.tolist() for part in (*parts, self.tip_rotation, self.tip_offset)])

    def hand_pose(self, q: ca.SX) -> tuple[ca.SX, ca.SX]:
        """The tip's position and rotation. Going from the tip to the root needs least work."""
        position, axes = ca.SX(self.tip_offset), ca.SX(self.tip_rotation)
        for i, joint in reversed(list(enumerate(self.joints))):
            rotation, offset = joint.placement(q[i])
            position, axes = offset + rotation @ position, rotation @ axes
        return position, axes

    def locate_tip(self, q: ca.SX, dq: ca.SX) -> Tip:
        rotation, position = ca.SX.eye(3), ca.SX.zeros(3)
        axes, links = [], []
        for index, joint in enumerate(self.joints):
            turn, offset = joint.placement(q[index])
            rotation, position = rotation @ turn, position + rotation @ offset
            links.append((rotation, position))
            axes.append((position, rotation @ ca.SX(joint.slide), rotation @ ca.SX(joint.turn)))
        position = position + rotation @ ca.SX(self.tip_offset)
        jacobian = ca.horzcat(
            *(ca.vertcat(slide + ca.cross(spin, position - at), spin) for at, slide, spin in axes)
        )
        return Tip(position, rotation @ ca.SX(self.tip_rotation), jacobian, jacobian @ dq, links)

    def torque(self, q: ca.SX, dq: ca.SX, ddq: ca.SX, inertias: ca.SX) -> ca.SX:
        """Inverse dynamics without gravity, which the robot compensates (Newton-Euler)."""
        bodies = ca.vertsplit(inertias, INERTIAS_PER_JOINT)
        placements = [joint.placement(q[i]) for i, joint in enumerate(self.joints)]
        spin = spin_rate = linear = ca.SX.zeros(3)
        wrenches = []
        for i, (joint, body) in enumerate(zip(self.joints, bodies, strict=True)):
            rotation, offset = placements[i]
            turn, slide = ca.SX(joint.turn), ca.SX(joint.slide)
            linear = rotation.T @ _acceleration_at(offset, linear, spin, spin_rate)
            spin, spin_rate = rotation.T @ spin, rotation.T @ spin_rate
            linear = linear + slide * ddq[i] + ca.cross(spin, 2 * slide * dq[i])
            spin_rate = spin_rate + turn * ddq[i] + ca.cross(spin, turn * dq[i])
            spin = spin + turn * dq[i]

            centre, inertia = body[1:4], ca.tril2symm(ca.SX(ca.Sparsity.lower(3), body[4:10]))
            force = body[0] * _acceleration_at(centre, linear, spin, spin_rate)
            moment = inertia @ spin_rate + ca.cross(spin, inertia @ spin) + ca.cross(centre, force)
            wrenches.append((force, moment))

        torque = ca.SX.zeros(self.size)
        force = moment = ca.SX.zeros(3)
        for i, joint in reversed(list(enumerate(self.joints))):
            force, moment = force + wrenches[i][0], moment + wrenches[i][1]
            along = ca.dot(ca.SX(joint.slide), force) + ca.dot(ca.SX(joint.turn), moment)
            torque[i] = along + bodies[i][10] * ddq[i]
            rotation, offset = placements[i]
            force = rotation @ force
            moment = rotation @ moment + ca.cross(offset, force)
        return torque

    def mass_matrix(self, q: ca.SX, inertias: ca.SX) -> ca.SX:
        """The joint-space inertia: one column of torques per unit acceleration."""
        rest, units = ca.SX.zeros(self.size), ca.densify(ca.SX.eye(self.size))
        columns = [self.torque(q, rest, unit, inertias) for unit in ca.horzsplit(units)]
        return ca.tril2symm(ca.tril(ca.horzcat(*columns)))


def inertia_values(arm: Arm) -> Array:
    """The numbers that the `inertias` symbols stand for."""
    bodies = zip(arm.model.inertias[1:], arm.armature, strict=True)
    return np.concatenate(
        [[body.mass, *body.lever, *body.inertia[_UPPER], rotor] for body, rotor in bodies]
    )


def express_quaternion(rotation: ca.SX) -> ca.SX:
    """(x, y, z, w), with the sign that Pinocchio gives it."""
    trace, spin = ca.trace(rotation), 2 * ca.inv_skew(rotation)
    # Each column is the quaternion times four times one of its own components.
    products = ca.blockcat(
        rotation + rotation.T + (1 - trace) * ca.SX.eye(3), spin, spin.T, 1 + trace
    )
    largest = ca.if_else(products[1, 1] > products[0, 0], products[:, 1], products[:, 0])
    is_third = products[2, 2] > ca.fmax(products[0, 0], products[1, 1])
    chosen = ca.if_else(trace > 0, products[:, 3], ca.if_else(is_third, products[:, 2], largest))
    return chosen / ca.norm_2(chosen)


def _acceleration_at(point: ca.SX, linear: ca.SX, spin: ca.SX, spin_rate: ca.SX) -> ca.SX:
    return linear + ca.cross(spin_rate, point) + ca.cross(spin, ca.cross(spin, point))


def _snap(values: Array) -> Array:
    """Make 6e-17 an exact zero, so that its products drop out of the expressions."""
    return np.round(values, 12) + 0.0
