"""What the impedance controller puts on the hand, judged from what we told it."""

import math
from collections import deque

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages import Command, State
from comanip.settings.controller import load_controller_parameters

KEPT_COMMANDS = 100  # more than are on their way at any rate and delay


def compute_spring_wrench(command: Command, state: State) -> Array:
    """The force and torque of a command's springs and support, without damping."""
    turn = pin.Quaternion(command.orientation) * pin.Quaternion(state.orientation).conjugate()
    error = np.concatenate((command.position - state.position, pin.log3(turn.matrix())))
    return command.stiffness * error + command.support


class CommandedWrench:
    """A command acts `delay` seconds after its stamp, and then until the next one does."""

    def __init__(self, config: Config, delay: float) -> None:
        self._delay = delay
        self._commands: deque[Command] = deque(maxlen=KEPT_COMMANDS)
        self._patience = config.controller.watchdog_timeout
        self.damping = np.repeat([config.controller.damping, _find_turn_damping(config)], 3)
        self._is_franka_example = config.controller.name == "franka_example"

    def note(self, command: Command) -> None:
        self._commands.append(command)

    def compute(self, state: State) -> Array | None:
        """The force and torque, with the controller's damping. None while nobody commands."""
        commands, sent = self._commands, state.stamp - self._delay
        while len(commands) > 1 and not commands[0].stamp <= sent < commands[1].stamp:
            if sent < commands[0].stamp <= commands[1].stamp:
                break
            commands.popleft()
        if not commands or abs(sent - commands[0].stamp) > self._patience:
            return None
        command = commands[0]
        wrench = compute_spring_wrench(command, state)
        if self._is_franka_example:
            # It takes no torque of ours, and half the angle (a quaternion's sine) for the error.
            wrench[3:] = (wrench[3:] - command.support[3:]) / 2
        return wrench - self.damping * np.concatenate((state.velocity, state.angular_velocity))


def _find_turn_damping(config: Config) -> float:
    values = load_controller_parameters(config.controller)
    critical = 2 * math.sqrt(config.task.rotational_stiffness)
    return values.get("task.d_rot_x") or values.get("damping.rotation.x", 1.0) * critical
