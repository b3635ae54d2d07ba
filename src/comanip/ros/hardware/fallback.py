"""Releasing the arm from outside `authority`."""

from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from comanip.messages import Command
from comanip.ros.hardware.controller_checks import ControllerChecks
from comanip.ros.hardware.stiffness_port import open_stiffness_port
from comanip.ros.runtime.node import ComanipNode
from comanip.settings.controller import BLIND_STIFFNESS, CRISP_CEILING

RESTORE_STEPS = 10


class CeilingRelease:
    """CRISP ignores a topic with two publishers, so its stiffness is capped by parameter."""

    def __init__(self, node: ComanipNode, controller: ControllerChecks) -> None:
        name = node.config.controller.node_name
        self._client = node.create_client(SetParameters, f"{name}/set_parameters")
        self._controller = controller
        self._usual = node.config.limits.max_stiffness
        self._steps_to_go = 0
        self._call: Any = None

    def release(self) -> None:
        self._usual = max(self._usual, self._controller.parameters.get(CRISP_CEILING, 0.0))
        self._steps_to_go, self._controller.ceiling_lowered = RESTORE_STEPS, True
        self._set_ceiling(0.0)

    def restore(self) -> None:
        """Raise the cap by one step, so that the hold comes back gradually."""
        controller = self._controller
        ceiling = controller.parameters.get(CRISP_CEILING)
        if ceiling == 0 and not controller.ceiling_lowered:  # An earlier watchdog left it so.
            self._steps_to_go, controller.ceiling_lowered = RESTORE_STEPS, True
        elif ceiling == self._usual and not self._steps_to_go:
            controller.ceiling_lowered = False
        if controller.ceiling_lowered:  # The last step is repeated until the controller shows it.
            self._steps_to_go = max(self._steps_to_go - 1, 0)
            self._set_ceiling(self._usual * (1 - self._steps_to_go / RESTORE_STEPS))

    def _set_ceiling(self, stiffness: float) -> None:
        if self._call is not None:
            self._client.remove_pending_request(self._call)
        parameter = Parameter(CRISP_CEILING, value=stiffness).to_parameter_msg()
        self._call = self._client.call_async(SetParameters.Request(parameters=[parameter]))


class StiffnessRelease:
    """The other controllers take a stiffness from anyone."""

    def __init__(self, node: ComanipNode) -> None:
        self._port = open_stiffness_port(node)
        config = node.config
        levels = (BLIND_STIFFNESS, config.task.rotational_stiffness)
        self._command = Command(0.0, np.zeros(3), np.zeros(4), np.repeat(levels, 3))

    def release(self) -> None:
        self._port.send(self._command, urgent=True)

    def restore(self) -> None:
        """`authority` does it, with its next command."""


def open_emergency_release(
    node: ComanipNode, controller: ControllerChecks
) -> CeilingRelease | StiffnessRelease:
    sole_publisher = node.config.controller.description.sole_publisher
    return CeilingRelease(node, controller) if sole_publisher else StiffnessRelease(node)
