"""What the three Cartesian impedance laws share.

A cycle is one CasADi function on one vector of named values, because a few dozen small NumPy
operations would take five times as long as the physics.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, ClassVar

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.model.symbolic import SymbolicArm
from comanip.sim.arms.hand import Hand
from comanip.sim.laws.terms import approach
from comanip.sim.people.intent import STEP

DRIVER_TORQUE_RATE = 1000.0  # N·m/s
PER_JOINT = 0  # in place of a size

_cycles: dict[tuple[type, str], ca.Function] = {}


class Law(ABC):
    """One controller at 1 kHz, under the parameter names and defaults of its own source."""

    defaults: ClassVar[dict[str, Any]]
    sizes: ClassVar[dict[str, int]] = {
        **dict.fromkeys(("q", "dq", "posture", "command", "torque"), PER_JOINT),
        **dict.fromkeys(("rest_position", "target_position"), 3),
        **dict.fromkeys(("rest_orientation", "target_orientation"), 4),
        **dict.fromkeys(("stiffness", "damping"), 6),
        **dict.fromkeys(("posture_stiffness", "posture_damping"), 1),
    }

    def __init__(self, arm: Arm, parameters: Mapping[str, Any]) -> None:
        self.arm = arm
        self.parameters = {**self.defaults, **parameters}
        sizes = {name: size or len(arm.ready) for name, size in self.sizes.items()}
        self._vector, self._next = np.zeros((2, sum(sizes.values())))
        parts = np.split(self._vector, list(accumulate(sizes.values())))
        self._values = SimpleNamespace(**dict(zip(sizes, parts, strict=False)))
        self._buffer: Any  # its stubs declare other arguments than it takes
        self._buffer, self._run = self._build_cycle(SymbolicArm(arm), sizes).buffer()
        self._buffer.set_arg(0, self._vector.data)
        self._buffer.set_res(0, self._next.data)

    @property
    def stiffness(self) -> Array:
        """As it acts at the moment, after the controller's own filters and limits."""
        return self._values.stiffness.copy()

    @property
    def rest_position(self) -> Array:
        return self._values.rest_position.copy()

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
        self.set_pose(*self.arm.hand_pose(hand.q))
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

    def compute_torque(self, hand: Hand) -> Array:
        """Run one cycle, through the driver's rate limit. The robot adds gravity to the result."""
        values = self._values
        values.q[:], values.dq[:] = hand.q, hand.dq
        self._run()
        self._vector[:] = self._next
        return values.torque.copy()

    @staticmethod
    @abstractmethod
    def _cycle(arm: SymbolicArm, v: SimpleNamespace) -> None:
        """Turn the values before a cycle into those after it, `command` among them."""

    @abstractmethod
    def _read_parameters(self) -> None: ...

    def _set(self, **values: Any) -> None:
        for name, value in values.items():
            getattr(self._values, name)[:] = value

    def _build_cycle(self, arm: SymbolicArm, sizes: Mapping[str, int]) -> ca.Function:
        key = type(self), arm.fingerprint()
        if key not in _cycles:
            before = {name: ca.SX.sym(name, size) for name, size in sizes.items()}
            v = SimpleNamespace(**before)
            self._cycle(arm, v)
            v.torque = approach(v.torque, v.command, DRIVER_TORQUE_RATE * STEP)
            after = ca.densify(ca.vertcat(*(getattr(v, name) for name in sizes)))
            _cycles[key] = ca.Function("cycle", [ca.vertcat(*before.values())], [after])
        return _cycles[key]
