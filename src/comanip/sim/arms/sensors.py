"""What the simulated robot reports of itself."""

import numpy as np

from comanip.arrays import Array
from comanip.messages import JointSample
from comanip.model.arm import Arm
from comanip.sim.arms.hand import Hand
from comanip.sim.disturbances import Conditions

NOISE_BLOCK = 1000  # samples drawn at a time
FINGER_OPENING = 0.02  # m
SINGULAR = 0.02  # the Jacobian's least singular value under which the wrench reads zero


class Sensors:
    def __init__(self, arm: Arm, joint_noise: float, seed: int) -> None:
        self._names = arm.joint_names
        self._fingers = tuple(f"{arm.name}_finger_joint{number}" for number in (1, 2))
        self._joint_noise = joint_noise
        self._random = np.random.default_rng(seed)
        self._noise: list[Array] = []

    def read_joints(self, stamp: float, q: Array, conditions: Conditions) -> JointSample:
        if not self._noise:
            self._noise = list(self._random.normal(0, self._joint_noise, (NOISE_BLOCK, len(q))))
        names, position = self._names, q + self._noise.pop()
        if conditions.state_nan:
            position[0] = np.nan
        if conditions.fingers:
            names, position = self._fingers + names, np.r_[FINGER_OPENING, FINGER_OPENING, position]
        if conditions.shuffled_names:
            order = self._random.permutation(len(names))
            names, position = tuple(names[index] for index in order), position[order]
        return JointSample(stamp, names, position)

    def read_speeds(self, sample: JointSample, dq: Array, conditions: Conditions) -> list[float]:
        """The joints' speeds in the sample's order."""
        speeds = dict(zip(self._names, dq.tolist(), strict=True))
        return [] if conditions.no_velocities else [speeds.get(name, 0.0) for name in sample.names]


def read_wrench(hand: Hand, external_force: Array, conditions: Conditions) -> Array:
    """Franka's estimate, in N: the force of the robot on its surroundings, or exactly zero."""
    if conditions.wrench_zero or np.linalg.svd(hand.jacobian, compute_uv=False)[-1] < SINGULAR:
        return np.zeros(3)
    return np.array(conditions.wrench_bias) - external_force
