"""What the impedance controller puts on the hand, judged from what we told it."""

import math
from collections import deque
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.messages import Command, State
from comanip.settings.controller import load_controller_parameters

KEPT_COMMANDS = 100  # more than are on their way at any rate and delay


def list_numbers(command: Command) -> list[float]:
    return [
        *command.position.tolist(),
        *command.orientation.tolist(),
        *command.stiffness.tolist(),
        *command.support.tolist(),
    ]


class CommandedWrench:
    """A command acts `delay` seconds after its stamp, and then until the next one does."""

    def __init__(self, config: Config, delay: float) -> None:
        self._delay = delay
        self._commands: deque[Command] = deque(maxlen=KEPT_COMMANDS)
        self._patience = config.controller.watchdog_timeout
        self.damping = np.repeat([float(config.controller.damping), _find_turn_damping(config)], 3)
        self.is_franka_example = config.controller.name == "franka_example"

    def note(self, command: Command) -> None:
        self._commands.append(command)

    def compute(self, state: State) -> Array | None:
        """The force and torque, with the controller's damping. None while nobody commands."""
        if (command := self.find_command(state.stamp)) is None:
            return None
        parts = state.position, state.orientation, state.velocity, state.angular_velocity
        hand = np.concatenate(parts).tolist()
        return np.array(self.express(list_numbers(command), hand, self.damping.tolist(), math))

    def express(
        self,
        command: Sequence[Any],
        hand: Sequence[Any],
        damping: Sequence[Any],
        library: ModuleType,
    ) -> list[Any]:
        """From `list_numbers`, and the hand's pose and twist. For symbols, `library` is casadi."""
        error = [command[axis] - hand[axis] for axis in range(3)]
        error += _express_turn(hand[3:7], command[3:7], library)
        stiffness, support = command[7:13], list(command[13:])
        if self.is_franka_example:
            # It takes no torque of ours, and half the angle (a quaternion's sine) for the error.
            error[3:], support[3:] = [angle / 2 for angle in error[3:]], [0.0] * 3
        terms = zip(stiffness, error, support, damping, hand[7:], strict=True)
        return [k * offset + carried - d * speed for k, offset, carried, d, speed in terms]

    def find_command(self, stamp: float) -> Command | None:
        """The one that acts at this stamp."""
        commands, sent = self._commands, stamp - self._delay
        while len(commands) > 1 and not commands[0].stamp <= sent < commands[1].stamp:
            if sent < commands[0].stamp <= commands[1].stamp:
                break
            commands.popleft()
        if not commands or abs(sent - commands[0].stamp) > self._patience:
            return None
        return commands[0]


def _express_turn(start: Sequence[Any], end: Sequence[Any], library: ModuleType) -> list[Any]:
    """The rotation vector from one quaternion to another, the short way, on the root's axes."""
    (x, y, z, w), (a, b, c, d) = start, end
    cosine = a * x + b * y + c * z + d * w
    axis = [
        a * w - d * x + c * y - b * z,
        b * w - d * y + a * z - c * x,
        c * w - d * z + b * x - a * y,
    ]
    sine = library.sqrt(sum(part * part for part in axis) + 1e-30)
    angle = library.copysign(2 * library.atan2(sine, library.fabs(cosine)), cosine)
    return [angle / sine * part for part in axis]


def _find_turn_damping(config: Config) -> float:
    values = load_controller_parameters(config.controller)
    critical = 2 * math.sqrt(config.task.rotational_stiffness)
    return values.get("task.d_rot_x") or values.get("damping.rotation.x", 1.0) * critical
