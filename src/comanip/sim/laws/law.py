"""What the three Cartesian impedance laws share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, ClassVar

from comanip.arrays import Array
from comanip.control.kernel import Kernel
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm
from comanip.sim.arms.hand import Hand
from comanip.sim.laws.terms import approach
from comanip.sim.people.intent import STEP

DRIVER_TORQUE_RATE = 1000.0  # N·m/s
PER_JOINT = 0  # in place of a size


class Law(ABC):
    """One controller at 1 kHz, under the parameter names and defaults of its own source."""

    defaults: ClassVar[dict[str, Any]]
    sizes: ClassVar[dict[str, int]] = {
        **dict.fromkeys(("q", "dq", "posture", "command", "torque"), PER_JOINT),
        **dict.fromkeys(("rest_position", "target_position"), 3),
        **dict.fromkeys(("rest_orientation", "target_orientation"), 4),
        **dict.fromkeys(("stiffness", "damping", "support"), 6),
        **dict.fromkeys(("posture_stiffness", "posture_damping"), 1),
    }

    def __init__(self, arm: Arm, parameters: Mapping[str, Any]) -> None:
        self.arm = arm
        self.parameters = {**self.defaults, **parameters}
        sizes = {name: size or len(arm.ready) for name, size in self.sizes.items()}
        symbolic = SymbolicArm(arm)

        def step(v: SimpleNamespace) -> None:
            self._cycle(symbolic, v)
            v.torque = approach(v.torque, v.command, DRIVER_TORQUE_RATE * STEP)

        self._kernel = Kernel(
            "controller", type(self).__name__ + symbolic.fingerprint(), step, sizes
        )
        self._values, self._set = self._kernel.values, self._kernel.set
        self.torque: Array = self._values.torque  # N·m; each cycle changes it in place

    @property
    def stiffness(self) -> Array:
        """As it acts at the moment, after the controller's own filters and limits."""
        return self._values.stiffness.copy()

    @property
    def rest_position(self) -> Array:
        return self._values.rest_position.copy()

    @property
    def support(self) -> Array:
        return self._values.support.copy()

    def compute_spring_force(self, position: Array) -> Array:
        """The pull of its spring on a hand at this position, in N."""
        return self._values.stiffness[:3] * (self._values.rest_position - position)

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Take new parameter values while running."""
        self.parameters.update(changes)
        self._read_parameters()

    def activate(self, hand: Hand) -> None:
        """Latch the pose and the posture."""
        self._read_parameters()
        self.set_pose(*self.arm.hand_pose(hand.q, check=False))
        self._set(
            rest_position=self._values.target_position,
            rest_orientation=self._values.target_orientation,
            posture=hand.q,
            command=0.0,
            torque=0.0,
        )

    def set_pose(self, position: Array, orientation: Array) -> None:
        self._values.target_position[:] = position
        if (length := math.hypot(*orientation.tolist())) > 1e-6:
            self._values.target_orientation[:] = orientation / length

    @abstractmethod
    def set_stiffness(self, stiffness: Array) -> None:
        """Six values: N/m along x, y and z, then N·m/rad about them."""

    def set_support(self, wrench: Array) -> None:
        """A force and a torque about the tip to add, on the root's axes."""
        self._values.support[:] = wrench

    def compute_torque(self, hand: Hand) -> Array:
        """Run one cycle, through the driver's rate limit. The robot adds gravity to the result."""
        values = self._values
        values.q[:], values.dq[:] = hand.live.q, hand.live.dq
        self._kernel.run()
        return self.torque

    @staticmethod
    @abstractmethod
    def _cycle(arm: SymbolicArm, v: SimpleNamespace) -> None:
        """Turn the values before a cycle into those after it, `command` among them."""

    def _read_parameters(self) -> None:  # noqa: B027
        """Take up those that act at activation and while running."""
