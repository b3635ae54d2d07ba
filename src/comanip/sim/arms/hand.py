"""The hand's kinematics, in the form that a 1 kHz loop needs."""

import functools
from types import SimpleNamespace

import casadi as ca
import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.control.kernel import Kernel
from comanip.model import GRAVITY
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm


class Hand:
    """The joints, and the tip's pose, Jacobian and twist that follow from them.

    Its arrays stay as they are when it moves on. Those in `live`, for kernels, change in place.
    """

    def __init__(self, arm: Arm) -> None:
        self._model, self._data = arm.model, arm.model.createData()
        symbolic, n = SymbolicArm(arm), len(arm.ready)
        sizes = {"q": n, "dq": n, "position": 3, "rotation": 9, "twist": 6, "jacobian": 6 * n}
        bodies = np.concatenate([[body.mass, *body.lever] for body in arm.model.inertias[1:]])
        step = functools.partial(_locate, symbolic)
        self._kernel = Kernel(
            "hand", symbolic.fingerprint(), step, sizes | {"gravity": n}, bodies=bodies
        )
        self.live, self._places = self._kernel.values, self._kernel.places
        self.live_joints = self._kernel.vector[: 2 * n]  # q, then dq
        self._linear = slice(self._places["twist"].start, self._places["twist"].start + 3)
        self.move(arm.ready, np.zeros(n))

    def move(self, q: Array, dq: Array) -> None:
        self.live.q[:], self.live.dq[:] = q, dq
        self._kernel.run()
        self._now = now = self._kernel.vector.copy()
        self.position: Array = now[self._places["position"]]
        self.velocity: Array = now[self._linear]

    @property
    def q(self) -> Array:
        return self._now[self._places["q"]]

    @property
    def dq(self) -> Array:
        return self._now[self._places["dq"]]

    @property
    def twist(self) -> Array:
        return self._now[self._places["twist"]]

    @property
    def rotation(self) -> Array:
        return self._now[self._places["rotation"]].reshape(3, 3).T

    @property
    def pose(self) -> pin.SE3:
        return pin.SE3(self.rotation, self.position)

    @property
    def jacobian(self) -> Array:
        return self._now[self._places["jacobian"]].reshape(-1, 6).T

    @property
    def gravity(self) -> Array:
        """The torques that hold the arm and its declared payload."""
        return self._now[self._places["gravity"]]

    def compute_coriolis(self) -> Array:
        return pin.nonLinearEffects(self._model, self._data, self.q, self.dq) - self.gravity


def _locate(arm: SymbolicArm, v: SimpleNamespace) -> None:
    tip = arm.locate_tip(v.q, v.dq)
    v.position, v.twist = tip.position, tip.twist
    v.rotation, v.jacobian = ca.vec(tip.rotation), ca.vec(tip.jacobian)
    energy = sum(
        GRAVITY * body[0] * (origin + axes @ body[1:])[2]
        for body, (axes, origin) in zip(ca.vertsplit(v.bodies, 4), tip.links, strict=True)
    )
    v.gravity = ca.gradient(energy, v.q)
