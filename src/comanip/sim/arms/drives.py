"""From the controller's torque to that at the joints, and the robot's own hold without one."""

import math
from types import SimpleNamespace

import casadi as ca

from comanip.arrays import Array
from comanip.control.kernel import Kernel
from comanip.model.arm import Arm
from comanip.sim.arms.hand import Hand
from comanip.sim.arms.true_arm import TrueArm
from comanip.sim.people.intent import STEP

HOLDING_RATE = 40.0  # 1/s, at which the robot's own controller stops the joints


class Drives:
    """They lag, and add the torques that hold the arm and its declared payload against gravity.

    `command` and `applied`, a wrench that the physics does not know of, are read in place.
    """

    def __init__(
        self, arm: Arm, true_arm: TrueArm, hand: Hand, command: Array, applied: Array
    ) -> None:
        self._arm, self._true_arm, self._hand = arm, true_arm, hand
        n, live = len(arm.ready), hand.live
        self._kernel = Kernel(
            "drives", "", _drive, {"gain": 1, "motor": n, "torque": n},
            command=command, applied=applied, jacobian=live.jacobian, gravity=live.gravity,
        )  # fmt: skip
        lag = true_arm.torque_lag
        self._kernel.set(gain=-math.expm1(-STEP / lag) if lag else 1.0)
        self._hold: tuple[Array, Array] | None = None

    @property
    def holding(self) -> bool:
        return self._hold is not None

    def hold(self) -> None:
        """Brake, and keep the joints where they stop."""
        if self._hold is None:
            q, dq = self._hand.q, self._hand.dq
            self._hold = q + dq / HOLDING_RATE, self._true_arm.compute_mass_matrix(self._arm, q)

    def follow(self) -> None:
        self._hold = None
        self._kernel.set(motor=0.0)

    def compute_torque(self) -> Array:
        """Valid until the next call."""
        self._kernel.run()
        return self._kernel.values.torque

    def compute_holding_torque(self, load: Array) -> Array:
        """It gives way neither to `applied` nor to `load`, the wrench of an undeclared one."""
        assert self._hold is not None
        (rest, inertia), hand = self._hold, self._hand
        acceleration = HOLDING_RATE * (HOLDING_RATE * (rest - hand.q) - 2 * hand.dq)
        return inertia @ acceleration + hand.gravity - load @ hand.jacobian


def _drive(v: SimpleNamespace) -> None:
    v.motor += v.gain * (v.command - v.motor)
    v.torque = v.motor + v.gravity + ca.reshape(v.jacobian, 6, -1).T @ v.applied
