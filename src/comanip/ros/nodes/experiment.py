"""The `experiment` node: labels, goals, cues, discarded trials and the last trial's figures."""

import math
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult

from comanip.errors import RefusedError
from comanip.experiment.bookkeeper import SETTINGS, Bookkeeper
from comanip.messages import State
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.triggers import serve_trigger

PERIOD = 0.05  # s between readings of the topics
STATE_SILENCE = 0.5  # s after which the hand's position counts as unknown


class ExperimentNode(ComanipNode):
    """Text and numbers are set as its parameters, since standard services take none."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._bookkeeper = Bookkeeper(self.arm, self.config, self.say)
        self._state_heard = -math.inf
        self.offer(*Bookkeeper.outputs)
        for kind in Bookkeeper.inputs:
            self.listen(kind, self._hear, lazy=True)
        self.create_timer(PERIOD, self._forget_old_state)  # Any timer has the lazy topics read.
        for key, meaning in SETTINGS.items():
            # `ros2 param set` makes a number of participant 7.
            descriptor = ParameterDescriptor(description=meaning, dynamic_typing=True)
            value = self._bookkeeper.goal_width if key == "goal_width" else ""
            self.declare_parameter(key, value, descriptor)
        self.add_on_set_parameters_callback(self._set)
        for service, action in self._bookkeeper.services.items():
            serve_trigger(self, service, action)

    def _hear(self, message: object) -> None:
        if isinstance(message, State):
            self._state_heard = self.now()
        self._bookkeeper.hear(message)

    def _forget_old_state(self) -> None:
        if self.now() - self._state_heard > STATE_SILENCE:
            self._bookkeeper.state = None

    def _set(self, parameters: list[Any]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name in SETTINGS:
                    self._bookkeeper.set(parameter.name, parameter.value)
        except RefusedError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
