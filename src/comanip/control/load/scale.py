"""A load's weight from the torques that move the joints back and forth."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.estimation.commanded_wrench import CommandedWrench
from comanip.control.estimation.momentum_observer import (
    UNKNOWN_FRICTION,
    USUAL_WRENCH,
    compute_friction,
    compute_torque_noise,
)
from comanip.messages import Command, State
from comanip.model.arm import Arm

SLIDING = 0.008  # rad/s, well over the noise
LEAST_SLIDING = 0.12  # of the time, in each direction
WEIGHT_AXES = [2, 3, 4]  # of a wrench: a weight has no other


class Scale:
    """Friction is the same in both directions, so it drops out of their mean, known or not.

    The robot's wrench plays no part: its bias is as large as a light load.
    """

    def __init__(self, arm: Arm, config: Config) -> None:
        self._arm = arm
        self._weightless = pin.Model(arm.model)
        self._weightless.gravity = pin.Motion.Zero()
        self._data = self._weightless.createData()
        self._commanded = CommandedWrench(config, config.robot.command_delay)
        self._last: State | None = None
        self._torques: list[Array] = []
        self._speeds: list[Array] = []

    def note(self, state: State, command: Command) -> None:
        """Take a state, and the last command before it."""
        self._commanded.note(command)
        last, self._last = self._last, state
        commanded = self._commanded.compute(state)
        if last and commanded is not None and state.stamp > last.stamp:
            dq, ddq = (state.dq + last.dq) / 2, (state.dq - last.dq) / (state.stamp - last.stamp)
            known = commanded @ self._arm.jacobian(state.q, check=False)
            needed = pin.rnea(self._weightless, self._data, state.q, dq, ddq)
            friction = compute_friction(self._arm.friction, self._arm.damping, dq)
            self._torques.append(needed + friction - known)
            self._speeds.append(dq)

    def read(self) -> Array | None:
        """The weight, as a force and a torque, since the last reading. None without any state."""
        torques, speeds = np.array(self._torques), np.array(self._speeds)
        self._torques, self._speeds = [], []
        if self._last is None or not len(torques):
            return None
        ways = np.array([speeds > SLIDING, speeds < -SLIDING])
        slid = ways.mean(axis=1).min(axis=0) >= LEAST_SLIDING
        both = ((ways * torques).sum(axis=1) / np.maximum(ways.sum(axis=1), 1)).mean(axis=0)
        jacobian = self._arm.jacobian(self._last.q, check=False)
        noise = compute_torque_noise(jacobian, ~slid * UNKNOWN_FRICTION**2)
        levers = jacobian[WEIGHT_AXES]
        weighted = np.linalg.solve(noise, levers.T).T
        information = weighted @ levers.T + np.diag((10 * USUAL_WRENCH[WEIGHT_AXES]) ** -2)
        weight = np.zeros(6)
        weight[WEIGHT_AXES] = np.linalg.solve(
            information, weighted @ np.where(slid, both, torques.mean(axis=0))
        )
        return weight
