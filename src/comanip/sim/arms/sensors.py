"""What the simulated robot reports of its joints, as untidily as a real one."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from comanip.arrays import Array
from comanip.messages import JointSample
from comanip.model.arm import Arm
from comanip.sim.arms.true_arm import TrueArm
from comanip.sim.disturbances import Conditions
from comanip.sim.people.intent import STEP

BLOCK = 500  # samples drawn at a time
FINGER_OPENING = 0.02  # m
REPUBLISHING_STEPS = 33  # the second publisher runs at 30 Hz, as franka_ros2's does
# After a public 1 kHz log of an FR3 under franka_ros2.
SPEED_NOISE = 0.0015  # rad/s
REPEATED_SHARE = 0.11
STAMP_JITTER = 0.00017  # s (σ)
STALLED_SHARE, LONGEST_STALL = 0.01, 0.003  # of the stamps; s
LEAST_INTERVAL = 0.00005  # s


class JointSensors:
    """The host's clock stamps the samples, so the motion does not jitter with the stamps."""

    def __init__(self, arm: Arm, true_arm: TrueArm, seed: int) -> None:
        self._names = arm.joint_names
        self._fingers = tuple(f"{arm.name}_finger_joint{number}" for number in (1, 2))
        self._true_arm = true_arm
        self._random = np.random.default_rng([seed, 2])
        self._errors = self._draw_errors()
        self._steps = 0
        self._reading = arm.ready.copy(), np.zeros(len(arm.ready))
        self._earlier: deque[tuple[Array, Array]] = deque()
        self.lateness = 0.0  # s, of this step's stamp

    def measure(self, joints: Array, conditions: Conditions) -> None:
        """Take this step's reading of the positions and then the speeds."""
        noise, lateness, repeats = next(self._errors)
        self._steps += 1
        self.lateness = max(lateness, self.lateness - STEP + LEAST_INTERVAL)
        if not (repeats or self._steps % conditions.held_samples):
            noisy, count = joints + noise, len(self._names)
            self._reading = noisy[:count], noisy[count:]
        if conditions.second_publisher or self._earlier:
            self._earlier.append(self._reading)
            while len(self._earlier) * STEP > conditions.second_publisher + STEP / 2:
                self._earlier.popleft()

    def read(self, stamp: float, conditions: Conditions) -> JointSample:
        return self._report(stamp, *self._reading, conditions)

    def read_again(self, stamp: float, conditions: Conditions) -> JointSample | None:
        """What a second publisher sends in this step: an old reading under a new stamp."""
        if not self._earlier or self._steps % REPUBLISHING_STEPS:
            return None
        return self._report(stamp + LEAST_INTERVAL / 2, *self._earlier[0], conditions)

    def _report(self, stamp: float, q: Array, dq: Array, conditions: Conditions) -> JointSample:
        names = self._names
        if conditions.state_nan:
            q = np.r_[np.nan, q[1:]]
        if conditions.fingers:
            names = self._fingers + names
            q, dq = np.r_[FINGER_OPENING, FINGER_OPENING, q], np.r_[0.0, 0.0, dq]
        if conditions.shuffled_names:
            order = self._random.permutation(len(names))
            names, q, dq = tuple(names[index] for index in order), q[order], dq[order]
        return JointSample(stamp, names, q, dq[:0] if conditions.no_velocities else dq)

    def _draw_errors(self) -> Iterator[tuple[Array, float, bool]]:
        random, untidy = self._random, self._true_arm.untidy
        spread = np.repeat([self._true_arm.joint_noise, untidy * SPEED_NOISE], len(self._names))
        while True:
            stalls = (random.random(BLOCK) < STALLED_SHARE) * random.uniform(
                0, LONGEST_STALL, BLOCK
            )
            yield from zip(
                spread * random.normal(size=(BLOCK, len(spread))),
                (untidy * (random.normal(0, STAMP_JITTER, BLOCK) + stalls)).tolist(),
                (random.random(BLOCK) < untidy * REPEATED_SHARE).tolist(),
                strict=True,
            )
