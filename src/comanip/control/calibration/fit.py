"""Least squares from the states and commands of a calibration's motion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pinocchio as pin
from scipy.optimize import lsq_linear

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.calibration.controller_wrench import compute_wrenches, delay_by
from comanip.control.estimation.momentum_observer import (
    SLIDING_SPEED,
    compute_null_space,
    compute_torque_noise,
)
from comanip.errors import InputError
from comanip.messages import Command, Release, State
from comanip.model.arm import Arm

WINDOW = 0.06  # s over which each equation is averaged, so that no acceleration need be measured
HELD_OUT = 1 / 3  # of the motion, at its end
DELAYS = np.arange(0.0, 0.0601, 0.002)  # s
TORQUE_LAG = 0.006  # s, assumed of the controller's filters and the drives
STUCK_TORQUE = 1.0  # N·m, unknown on a joint that does not slide
USUAL = (0.2, 1.0, 0.3)  # kg·m², N·m, N·m·s: how far inertia and both frictions are likely to go
UNBOUNDED = 20.0  # the same for the other values
LEAST_INERTIA = 0.01  # kg·m²
LEAST_TRAVEL = 0.5  # m of the hand
MOVING = 0.05  # m/s
GOOD_ERROR = 2.0  # N; a larger error must at least be half of the uncalibrated one


@dataclass(frozen=True)
class Calibration:
    """The errors are of the force at the moving hand, in N RMS, on motion that was not fitted."""

    inertia: Array
    friction: Array
    damping: Array
    delay: float
    error: float
    uncalibrated_error: float

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "robot.joint_inertia": self.inertia.round(4).tolist(),
            "robot.joint_friction": self.friction.round(3).tolist(),
            "robot.joint_damping": self.damping.round(3).tolist(),
            "robot.command_delay": round(self.delay, 3),
        }


def fit_calibration(arm: Arm, config: Config, heard: Sequence[object]) -> Calibration:
    """From what was said during the motion. Raises an InputError if that does not tell enough."""
    if release := next((message for message in heard if isinstance(message, Release)), None):
        raise InputError(f"The calibration was cut short, and nothing is written. {release.cause}")
    states = [message for message in heard if isinstance(message, State)]
    commands = [message for message in heard if isinstance(message, Command)]
    travel = sum(math.dist(one.position, other.position) for one, other in pairwise(states))
    if travel < LEAST_TRAVEL or not commands:
        raise InputError(
            f"The hand moved by {travel:.2f} m in all, which is too little to calibrate. Check "
            "that nothing holds it, and that limits.max_force and limits.max_speed let it move."
        )
    equations = _Equations(arm, config, states, commands)
    count = round(len(equations.jacobians) * (1 - HELD_OUT))
    fitted, held_out = slice(count), slice(count, None)
    joints = len(arm.ready)
    guess = np.r_[np.full(joints, config.robot.rotor_inertia), np.zeros(2 * joints)]
    values, delay = equations.solve(fitted, guess)
    uncalibrated = equations.measure_error(held_out, np.r_[guess, values[len(guess) :]], delay)
    error = equations.measure_error(held_out, values, delay)
    if not error < max(GOOD_ERROR, uncalibrated / 2):
        raise InputError(
            f"The result predicts the force on other motion only to {error:.1f} N, so it is not "
            "kept. Check robot.payload_mass, keep hands and cables off the arm, and try again."
        )
    inertia, friction, damping = values[: len(guess)].reshape(3, joints)
    # A command is held until the next one, which the estimator allows for by itself.
    delay = max(delay - 0.5 / config.task.rate, 0.0)
    return Calibration(inertia, friction, damping, delay, error, uncalibrated)


class _Equations:
    """For each window and joint: commanded torque - the links' own = regressors · values.

    After the arm's own values come some that are of no further use: the spring and the damper with
    which the controller keeps the elbow's posture, and the robot's error in compensating gravity.
    """

    def __init__(
        self, arm: Arm, config: Config, states: Sequence[State], commands: Sequence[Command]
    ) -> None:
        t, q, dq = (np.array([getattr(s, name) for s in states]) for name in ("stamp", "q", "dq"))
        step = (t[-1] - t[0]) / (len(t) - 1)
        self._size = max(round(WINDOW / step), 1)
        ddq = np.gradient(dq, step, axis=0)
        jacobians = np.array([arm.jacobian(row, check=False) for row in q])
        self.jacobians = self._average(jacobians)

        links = pin.Model(arm.model)
        links.gravity, links.armature = pin.Motion.Zero(), np.zeros(links.nv)
        data = links.createData()
        own = np.array([pin.rnea(links, data, *row).copy() for row in zip(q, dq, ddq, strict=True)])
        self._targets = np.array(
            [
                self._average(
                    delay_by(t, t, np.einsum("tw,twj->tj", w, jacobians), TORQUE_LAG) - own
                )
                for w in compute_wrenches(config, states, commands, DELAYS)
            ]
        )
        joint = np.eye(links.nv)
        motion = (ddq, np.tanh(dq / SLIDING_SPEED), dq)
        columns = [self._average(values)[:, :, None] * joint for values in motion]
        null = np.array([compute_null_space(jacobian) for jacobian in self.jacobians])
        posture = null @ self._average(np.stack((q - q[0], dq), axis=2))
        others = [null, posture, self.jacobians.swapaxes(1, 2)]
        self._regressors = np.concatenate(columns + others, axis=2)

        sticks = self._average(np.abs(dq) < 1.5 * SLIDING_SPEED) * STUCK_TORQUE**2
        noise = [compute_torque_noise(*row) for row in zip(self.jacobians, sticks, strict=True)]
        self._whiten = np.linalg.inv(np.linalg.cholesky(noise))
        speeds = np.array([math.hypot(*state.velocity) for state in states])
        self._moves = self._average(speeds) > MOVING

    def solve(self, rows: slice, guess: Array) -> tuple[Array, float]:
        """The values and the delay that fit best. What the motion leaves open stays as guessed."""
        joints, size = self._regressors.shape[1:]
        others = size - len(guess)
        guess = np.r_[guess, np.zeros(others)]
        prior = np.diag(1 / np.repeat([*USUAL, UNBOUNDED], [joints, joints, joints, others]))
        regressors = (self._whiten[rows] @ self._regressors[rows]).reshape(-1, len(guess))
        lowest = np.repeat([LEAST_INERTIA, 0, 0, -np.inf], [joints, joints, joints, others])
        problem = np.vstack((regressors, prior))
        targets = np.einsum("tij,dtj->tid", self._whiten[rows], self._targets[:, rows])
        targets = np.vstack(
            (targets.reshape(-1, len(DELAYS)), np.outer(prior @ guess, np.ones(len(DELAYS))))
        )
        best = int(np.linalg.lstsq(problem, targets, rcond=None)[1].argmin())
        values = lsq_linear(problem, targets[:, best], (lowest, np.inf), method="bvls").x
        return values, float(DELAYS[best])

    def measure_error(self, part: slice, values: Array, delay: float) -> float:
        """The force at the moving hand that these values leave unexplained, in N RMS."""
        rows = np.arange(len(self._moves))[part][self._moves[part]]
        torques = self._targets[DELAYS.searchsorted(delay), rows] - self._regressors[rows] @ values
        to_hand = np.linalg.pinv(self._whiten[rows] @ self.jacobians[rows].swapaxes(1, 2))
        forces = (to_hand @ self._whiten[rows] @ torques[:, :, None])[:, :3, 0]
        return math.sqrt(np.sum(forces**2) / len(rows)) if len(rows) else math.inf

    def _average(self, values: Array) -> Array:
        """The mean of each window."""
        whole = len(values) - len(values) % self._size
        return values[:whole].reshape(-1, self._size, *values.shape[1:]).mean(axis=1)
