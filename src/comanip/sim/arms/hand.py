"""The hand's kinematics, in the form that a 1 kHz loop needs."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm


class Hand:
    """The joints, and the tip's pose, Jacobian and twist that follow from them."""

    def __init__(self, arm: Arm) -> None:
        self._model, self._data, self._tip = arm.model, arm.model.createData(), arm.tip_id
        self.move(arm.ready, np.zeros(len(arm.ready)))

    def move(self, q: Array, dq: Array) -> None:
        model, data, tip = self._model, self._data, self._tip
        self.q, self.dq = q, dq
        jacobian = pin.computeFrameJacobian(model, data, q, tip, pin.LOCAL_WORLD_ALIGNED)
        self.jacobian: Array = jacobian.reshape(6, -1)
        self._pose = pin.updateFramePlacement(model, data, tip)
        self.position: Array = self._pose.translation.copy()
        self.twist: Array = self.jacobian.dot(dq)

    @property
    def velocity(self) -> Array:
        return self.twist[:3]

    @property
    def rotation(self) -> Array:
        return self._pose.rotation.copy()

    def compute_gravity(self) -> Array:
        """The torques that hold the arm and its declared payload."""
        return pin.computeGeneralizedGravity(self._model, self._data, self.q)

    def compute_coriolis(self) -> Array:
        bias = pin.nonLinearEffects(self._model, self._data, self.q, self.dq).copy()
        return bias - self.compute_gravity()
