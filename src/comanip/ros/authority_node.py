"""The `authority` node: the stage on a timer, its services, and the link to the controller."""

import functools
import time
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from std_srvs.srv import Trigger

from comanip.control.authority import Authority
from comanip.control.messages import (
    Command,
    Fault,
    Heartbeat,
    Release,
    Request,
    State,
    StrategyChoice,
    Tick,
)
from comanip.errors import ComanipError
from comanip.ros.controller_link import ControllerLink
from comanip.ros.stage_node import StageNode

HEARTBEAT_PERIOD = 0.05  # s
SERVICE_SILENCE = 2.0  # s without an answer from a stiffness service, before the arm is disarmed
LAST_WORDS = 5  # times that the final release is sent, since none is acknowledged
LAST_WORD_GAP = 0.01  # s


class AuthorityNode(StageNode):
    """The only node that commands the controller."""

    stage_class = Authority
    lazy_inputs = (State, Heartbeat)
    local_inputs = (StrategyChoice,)
    writable = ("task.strategy",)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.offer(Heartbeat)
        self._link = ControllerLink(self) if self.options.command_controller else None
        # A step of the system's clock must not look like a stall.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        simulated = self.get_parameter("use_sim_time").value
        self._tick_clock = self.get_clock() if simulated else steady
        self.create_timer(1 / self.config.task.rate, self._tick, clock=self._tick_clock)
        self.create_timer(HEARTBEAT_PERIOD, self._beat, clock=steady)
        for request in Request:
            answer = functools.partial(self._answer, request)
            self.create_service(Trigger, f"comanip/{request.value}", answer)
        self.add_on_set_parameters_callback(self._choose_strategy)
        self.deliver(None)  # the first phase and strategy, which wait in the stage's outbox

    def emit(self, message: object) -> None:
        if isinstance(message, Command) and self._link:
            self._link.send(message, self.stage.state)
        elif isinstance(message, Release) and message.fault:
            self.get_logger().error(f"Disarmed. {message.cause}")
        super().emit(message)

    def close(self) -> None:
        released = self._link.release() if self._link else None
        self.deliver(Request.DISARM)
        for _ in range(LAST_WORDS if released else 0):
            assert self._link is not None
            time.sleep(LAST_WORD_GAP)
            self.say(self._link.release())

    def _tick(self) -> None:
        if self.running:
            self.deliver(Tick(self._tick_clock.now().nanoseconds / 1e9))

    def _beat(self) -> None:
        self.say(Heartbeat(self.role))
        if self._link and self._link.stiffness.silence > SERVICE_SILENCE:
            service = self.config.controller.stiffness_topic
            self.deliver(Fault(f"{service} does not answer: restart the controller."))

    def _answer(self, request: Request, _: Any, reply: Any) -> Any:
        try:
            if request is Request.ARM and self._link and not self._link.connected:
                raise ComanipError("Cannot arm. No controller listens yet.")
            self.deliver(request)
        except ComanipError as error:
            reply.success, reply.message = False, str(error)
        else:
            reply.success, reply.message = True, f"The arm is {self.stage.phase.value}."
        return reply

    def _choose_strategy(self, parameters: list[Any]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name == "task.strategy":
                    self.deliver(StrategyChoice(parameter.value))
        except ComanipError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
