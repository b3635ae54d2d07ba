"""The robot's own estimate of the force and torque at its hand."""

import math
from collections.abc import Iterator

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.sim.arms.hand import Hand
from comanip.sim.disturbances import Conditions
from comanip.sim.people.intent import STEP

BLOCK = 500  # samples drawn at a time
SINGULAR = 0.02  # the Jacobian's least singular value under which the wrench reads zero
POSE_STEPS = 5  # between two looks at the pose
LAG = 0.01  # s
NOISE = np.repeat([0.1, 0.02], 3)  # N, N·m (σ)
USUAL_BIAS, BIAS_SWING = 2.0, 1.0  # N
BIAS_LEVER = 0.1  # m: the torque's bias for each newton of the force's
BIAS_WANDER = 0.5  # how far the bias turns with the pose
BIAS_WAVES = 0.7  # per radian of each joint (σ)


class WrenchSensor:
    """It measures on the link side of the gears, and so sees no friction."""

    def __init__(self, arm: Arm, untidy: bool, seed: int) -> None:
        self._random = random = np.random.default_rng([seed, 3])
        self._untidy = untidy
        self._base = pin.SE3(arm.base_placement)
        self._gain = 1 - math.exp(-STEP / LAG) if untidy else 1.0
        directions = random.normal(size=(2, 3))
        self._directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        self._waves = random.normal(0, BIAS_WAVES, (7, len(arm.ready)))
        self._phases = random.uniform(0, 2 * math.pi, 7)
        self._noise = self._draw_noise()
        self._steps = 0
        self._lagging = np.zeros(6)
        self._bias = np.zeros(6)
        self._reading = np.zeros(6)
        self._singular = False

    def measure(self, hand: Hand, external: Array) -> None:
        """`external` acts on the hand: a force, then a torque about the tip, on the root's axes."""
        if self._steps % POSE_STEPS == 0:
            self._singular = np.linalg.svd(hand.jacobian, compute_uv=False)[-1] < SINGULAR
            self._bias = self._compute_bias(hand.q)
        self._steps += 1
        self._lagging += self._gain * (external - self._lagging)
        at_hand = pin.Force(self._lagging + self._bias + next(self._noise))
        self._reading = self._base.actInv(pin.SE3(np.eye(3), hand.position).act(at_hand)).vector

    def read(self, conditions: Conditions) -> Array:
        """On the base link's axes and about its origin, as a Franka's. Or exactly zero."""
        if conditions.wrench_zero or self._singular:
            return np.zeros(6)
        return self._reading - (*conditions.wrench_bias, 0.0, 0.0, 0.0)

    def _compute_bias(self, q: Array) -> Array:
        swings = np.sin(self._waves @ q + self._phases)
        turned = self._directions + BIAS_WANDER * swings[:6].reshape(2, 3)
        size = self._untidy * (USUAL_BIAS + BIAS_SWING * swings[6])
        force, torque = (size * part / math.hypot(*part) for part in turned)
        return np.concatenate((force, BIAS_LEVER * torque))

    def _draw_noise(self) -> Iterator[Array]:
        while True:
            yield from self._untidy * NOISE * self._random.normal(size=(BLOCK, 6))
