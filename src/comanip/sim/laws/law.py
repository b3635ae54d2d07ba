"""What the three Cartesian impedance laws share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.sim.hand import Hand

PROJECTOR_STEPS = 5  # The null space turns slowly, and its projector is the dearest part of a step.


class Law(ABC):
    """One controller at 1 kHz, under the parameter names and defaults of its own source."""

    defaults: ClassVar[dict[str, Any]]
    pseudo_inverse_damping: ClassVar[float]

    def __init__(self, arm: Arm, parameters: Mapping[str, Any]) -> None:
        self.arm = arm
        self.parameters = {**self.defaults, **parameters}
        self.stiffness = np.zeros(6)
        self._error = np.zeros(6)
        self._regulariser = self.pseudo_inverse_damping**2 * np.eye(len(arm.ready))

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Take new parameter values while running."""
        self.parameters.update(changes)
        self._read_parameters()

    def activate(self, hand: Hand) -> None:
        """Latch the pose and the posture."""
        self._read_parameters()
        self.rest_position = self._target_position = hand.position
        self._rest_rotation = self._target_rotation = hand.rotation
        self._target_orientation: list[float] = []
        self._posture = hand.q
        self._torque = np.zeros(len(hand.q))
        self._steps = 0

    def set_pose(self, position: Array, orientation: Array) -> None:
        self._target_position = position
        if (quaternion := orientation.tolist()) != self._target_orientation:
            self._target_orientation = quaternion
            self._target_rotation = pin.Quaternion(orientation).normalized().matrix()

    @abstractmethod
    def set_stiffness(self, stiffness: Array) -> None:
        """Six values: N/m along x, y and z, then N·m/rad about them."""

    @abstractmethod
    def compute_torque(self, hand: Hand) -> Array:
        """Run one cycle. The robot adds gravity to the result."""

    @abstractmethod
    def _read_parameters(self) -> None: ...

    def _filter_pose(self, gain: float) -> None:
        """Move the rest pose this fraction of the way to the target."""
        self.rest_position = blend(self.rest_position, self._target_position, gain)
        if self._rest_rotation is not self._target_rotation:
            turn = pin.log3(self._rest_rotation.T @ self._target_rotation)
            settled = turn @ turn < 1e-14
            self._rest_rotation = (
                self._target_rotation if settled else self._rest_rotation @ pin.exp3(gain * turn)
            )

    def _compute_error(self, hand: Hand) -> Array:
        """The way to the rest pose: a translation and a rotation vector, on the base's axes."""
        self._error[:3] = self.rest_position - hand.position
        self._error[3:] = pin.log3(self._rest_rotation.dot(hand.rotation.T))
        return self._error

    def _hold_posture(self, hand: Hand, stiffness: float, damping: float) -> Array:
        """A joint spring, through I − Jᵀ(JJᵀ + λ²I)⁻¹J, which equals (JᵀJ + λ²I)⁻¹λ²."""
        if self._steps % PROJECTOR_STEPS == 0:
            gram = hand.jacobian.T @ hand.jacobian + self._regulariser
            self._projector = np.linalg.solve(gram, self._regulariser)
        self._steps += 1
        return self._projector.dot(stiffness * (self._posture - hand.q) - damping * hand.dq)

    def _limit_rate(self, torque: Array, most: float) -> Array:
        return self._torque + clamp(torque - self._torque, most)


def blend(old: Any, new: Any, gain: float) -> Any:
    return new if gain == 1.0 else old + gain * (new - old)


def clamp(values: Array, bound: float | Array) -> Array:
    return np.minimum(np.maximum(values, -bound), bound)  # several times faster than np.clip
