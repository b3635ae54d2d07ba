"""What makes the robot stop by itself: a hard push, a joint's end, or a joint's speed."""

import functools
from types import SimpleNamespace

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.control.kernel import Kernel
from comanip.model.arm import Arm
from comanip.model.joint_limits import JointLimits
from comanip.settings.declaration import Vector3
from comanip.sim.arms.hand import Hand

SPEED_TOLERANCE = 0.001  # rad/s, as libfranka's
CONTACT_GAIN = 0.1  # per step: the arm's own give softens a knock


class Reflexes:
    """The forces on the hand are read in place. `most_forces` are along x, y and z, in N."""

    def __init__(
        self, arm: Arm, hand: Hand, most_forces: Vector3, push: Array, weight: Array, contact: Array
    ) -> None:
        self._arm, self._hand = arm, hand
        self._limits = limits = JointLimits(arm)
        self._kernel = Kernel(
            "reflexes",
            str([value.tolist() for value in vars(limits).values()]),
            functools.partial(_watch, limits),
            {"force": 1, "overspeed": 1, "knock": 3},
            most=np.array(most_forces),
            q=hand.live.q, dq=hand.live.dq, push=push[:3], weight=weight[:3], contact=contact[:3],
        )  # fmt: skip

    def find_cause(self) -> str:
        """Why the robot stops in this step. Empty if it does not."""
        self._kernel.run()
        force, overspeed, *_ = self._kernel.vector.tolist()
        if force:
            return f"a force of {force:.0f} N passed controller.reflex_force"
        return self._explain_speed() if overspeed > SPEED_TOLERANCE else ""

    def _explain_speed(self) -> str:
        dq = self._hand.dq
        allowed = np.clip(dq, *self._limits.compute_speed_range(self._hand.q))
        index = int(np.argmax(abs(dq - allowed)))
        name, speed, most = self._arm.joint_names[index], abs(dq[index]), abs(allowed[index])
        if most < SPEED_TOLERANCE:
            return f"{name} reached the end of its range"
        return f"{name} moved at {speed:.2f} rad/s, over the {most:.2f} that it may where it was"


def _watch(limits: JointLimits, v: SimpleNamespace) -> None:
    v.knock += CONTACT_GAIN * (v.contact - v.knock)
    forces = ca.fabs(v.push + v.weight + v.knock)
    v.force = ca.mmax(forces * (forces > v.most))
    lowest, highest = limits.compute_speed_range(v.q, ca)
    v.overspeed = ca.mmax(ca.vertcat(v.dq - highest, lowest - v.dq))
