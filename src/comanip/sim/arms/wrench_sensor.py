"""The robot's own estimate of the force and torque at its hand."""

import math
from collections.abc import Iterator
from types import SimpleNamespace

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.control.kernel import Kernel
from comanip.model import GRAVITY
from comanip.model.arm import Arm
from comanip.sim.arms.hand import Hand
from comanip.sim.disturbances import Conditions
from comanip.sim.people.intent import STEP

BLOCK = 500  # samples drawn at a time
SINGULAR = 0.02  # the Jacobian's least singular value under which the wrench reads zero
LAG = 0.01  # s
NOISE = np.repeat([0.1, 0.02], 3)  # N, N·m (σ)
USUAL_BIAS, BIAS_SWING = 2.0, 1.0  # N
BIAS_LEVER = 0.1  # m: the torque's bias for each newton of the force's
BIAS_WANDER = 0.5  # how far the bias turns with the pose
BIAS_WAVES = 0.7  # per radian of each joint (σ)
SIZES = {
    **dict.fromkeys(("gain", "bias_scale", "enabled", "extra_mass"), 1),
    **dict.fromkeys(("extra_bias", "load_velocity"), 3),
    **dict.fromkeys(("noise", "weight", "lagging", "reading"), 6),
}


class WrenchSensor:
    """It measures on the link side of the gears, and so sees no friction.

    `applied` and `contact` act on the hand, and are read in place: each is a force and then a
    torque about the tip, on the root's axes.
    """

    def __init__(
        self, arm: Arm, untidy: bool, seed: int, hand: Hand, applied: Array, contact: Array
    ) -> None:
        self._random = random = np.random.default_rng([seed, 3])
        directions = random.normal(size=(2, 3))
        read = ("q", "position", "rotation", "twist", "jacobian")
        self._kernel = Kernel(
            "wrench",
            "",
            _measure,
            SIZES,
            directions=(directions / np.linalg.norm(directions, axis=1, keepdims=True)).ravel(),
            waves=random.normal(0, BIAS_WAVES, 7 * len(arm.ready)),
            phases=random.uniform(0, 2 * math.pi, 7),
            base=arm.base_placement[:3].T.flatten(),
            centre=arm.payload.centre.astype(float),
            applied=applied,
            contact=contact,
            **{name: getattr(hand.live, name) for name in read},
        )
        self._kernel.set(gain=-math.expm1(-STEP / LAG) if untidy else 1.0, bias_scale=untidy)
        self._values = self._kernel.values
        self._noise = self._draw_noise(untidy * NOISE)
        self.weight: Array = self._values.weight  # of the undeclared load; changes in place

    def adjust(self, conditions: Conditions, undeclared_mass: float) -> None:
        self._kernel.set(
            enabled=not conditions.wrench_zero,
            extra_bias=conditions.wrench_bias,
            extra_mass=undeclared_mass,
        )

    def measure(self) -> None:
        self._values.noise[:] = next(self._noise)
        self._kernel.run()

    def read(self) -> Array:
        """On the base link's axes and about its origin, as a Franka's. Or exactly zero."""
        return self._values.reading.copy()

    def _draw_noise(self, spread: Array) -> Iterator[Array]:
        while True:
            yield from spread * self._random.normal(size=(BLOCK, 6))


def _measure(v: SimpleNamespace) -> None:
    # The robot takes the weight and the inertia of an undeclared load for a push.
    lever = ca.reshape(v.rotation, 3, 3) @ v.centre
    velocity = v.twist[:3] + ca.cross(v.twist[3:], lever)
    weight = v.extra_mass * ca.vertcat(0, 0, -GRAVITY)
    load = weight - v.extra_mass * (velocity - v.load_velocity) / STEP
    v.load_velocity, v.weight = velocity, _shift(weight, lever)
    v.lagging += v.gain * (v.applied + v.contact + _shift(load, lever) - v.lagging)

    wrench = v.lagging + v.bias_scale * _compute_bias(v) + v.noise
    base = ca.reshape(v.base, 3, 4)
    force = base[:, :3].T @ wrench[:3] - v.extra_bias
    torque = base[:, :3].T @ (wrench[3:] + ca.cross(v.position - base[:, 3], wrench[:3]))
    v.reading = v.enabled * _is_regular(ca.reshape(v.jacobian, 6, -1)) * ca.vertcat(force, torque)


def _shift(force: ca.SX, lever: ca.SX) -> ca.SX:
    return ca.vertcat(force, ca.cross(lever, force))


def _compute_bias(v: SimpleNamespace) -> ca.SX:
    swings = ca.sin(ca.reshape(v.waves, -1, 7).T @ v.q + v.phases)
    force, torque = ca.vertsplit(v.directions + BIAS_WANDER * swings[:6], 3)
    directions = ca.vertcat(force / ca.norm_2(force), BIAS_LEVER * torque / ca.norm_2(torque))
    return (USUAL_BIAS + BIAS_SWING * swings[6]) * directions


def _is_regular(jacobian: ca.SX) -> ca.SX:
    """Every singular value is over the bound if the shifted Gram matrix has positive pivots."""
    gram = jacobian @ jacobian.T if jacobian.size2() >= 6 else jacobian.T @ jacobian
    pivots = ca.ldl(gram - SINGULAR**2 * ca.SX.eye(gram.size1()))[0]
    return ca.mmin(pivots) > 0
