"""The `authority` node: the stage, its services, and the link to the controller."""

import functools
import time
from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from comanip.control.stages.authority import Authority
from comanip.errors import ComanipError, RefusedError
from comanip.messages import (
    Command,
    Fault,
    Goal,
    Heartbeat,
    Path,
    Phase,
    Readiness,
    Release,
    Request,
    Solve,
    StrategyChoice,
    TaskChoice,
    Tick,
)
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.ros.hardware.arming import PROBE_SERVICE, Arming
from comanip.ros.hardware.controller_link import LINK, PARTED, ControllerLink
from comanip.ros.hardware.controller_manager import ControllerSwitch
from comanip.ros.runtime.diagnostics import DIAGNOSTICS, FindingsPublisher
from comanip.ros.runtime.node import LONGEST_WAIT
from comanip.ros.runtime.priority import real_time
from comanip.ros.runtime.stage_node import StageNode

CHOICES = {"task.strategy": StrategyChoice, "task.name": TaskChoice}
HEARTBEAT_PERIOD = 0.05  # s
DIAGNOSTICS_PERIOD = 1.0  # s
SHORTEST_WAIT = 0.001  # s; a simulated clock may stand just short of the next tick
LAST_WORDS = 5  # times that the final release is sent, since none is acknowledged
LAST_WORD_GAP = 0.01  # s


class AuthorityNode(StageNode):
    """The only node that commands the controller. In a replay it has no link to one."""

    stage_class = Authority
    lazy_inputs = (Heartbeat, Goal, Path, Solve)  # They matter only to the next command.
    local_inputs = (StrategyChoice, TaskChoice)
    writable = tuple(CHOICES)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.offer(Heartbeat, Readiness)
        self._link = ControllerLink(self) if self.options.command_controller else None
        self._arming = Arming(self)
        self._diagnostics = FindingsPublisher(self, DIAGNOSTICS)
        self._readiness: Readiness | None = None
        self.create_timer(HEARTBEAT_PERIOD, self._beat)
        self.create_timer(DIAGNOSTICS_PERIOD, self._diagnose)
        # Arming takes a moment, in which `disarm` and `stop` must still be answered.
        group = ReentrantCallbackGroup()
        for request in Request:
            answer = functools.partial(self._answer, request)
            callback = self._answer_arm if request is Request.ARM else answer
            self.create_service(Trigger, f"comanip/{request.value}", callback, callback_group=group)
        self.create_service(Trigger, PROBE_SERVICE, self._answer_probe, callback_group=group)
        self.add_on_set_parameters_callback(self._choose)
        self.deliver(None)  # The first phase and strategy wait in the stage's outbox.

    def run(self) -> None:
        with real_time(self, self.config.task.priority):
            while self.running:
                wait = max(self._next_tick - self.now(), SHORTEST_WAIT)
                self.loop.turn(min(wait, LONGEST_WAIT), self._tick_if_due)

    def deliver(self, message: object) -> None:
        if isinstance(message, Fault):
            self._arming.note_fault(message.cause)
        super().deliver(message)

    def emit(self, message: object) -> None:
        if isinstance(message, Command) and self._link:
            message = self._arming.turn(message, self.stage.state)
            allowed = self._arming.may_command(already=self._link.connected)
            self._link.send(message, self.stage.state, allowed)
        super().emit(message)
        if isinstance(message, Release) and message.fault:
            self.get_logger().error(f"Disarmed. {message.cause}")
        elif message is Phase.DISARMED:
            self._diagnose()

    def close(self) -> None:
        link, hold = self._link, self.stage.part()
        last_word = link.part(hold) if link and hold else None
        self.deliver(Request.DISARM)
        is_safe = link and link.switch.finish()
        for _ in range(LAST_WORDS):
            if link and hold and last_word:
                self.say(last_word)
                link.part(hold)
                if is_safe:
                    self.say(Heartbeat(PARTED))  # Otherwise the watchdog stops the controller.
            time.sleep(LAST_WORD_GAP)

    @property
    def _next_tick(self) -> float:
        return self.stage.liveness.schedule_tick(1 / self.config.task.rate)

    def _tick_if_due(self) -> None:
        if (now := self.now()) >= self._next_tick and self.running:
            self.deliver(Tick(now))

    def _beat(self) -> None:
        if not self.running:
            return
        self.say(Heartbeat(self.role))
        if self._link:
            self._link.switch.advance()
            if self._link.connected:
                self.say(Heartbeat(LINK))
        self._arming.advance(self.now(), self.stage.state)
        if self.stage.phase is not Phase.DISARMED and (cause := self._find_fault()):
            self.deliver(Fault(cause))
        self._announce_readiness()

    def _announce_readiness(self) -> None:
        armed = self.stage.phase is not Phase.DISARMED
        obstacle = "The arm is armed already." if armed else self._find_obstacle()
        if (readiness := Readiness(not obstacle, obstacle)) != self._readiness:
            self._readiness = readiness
            self.say(readiness)

    def _find_obstacle(self, checks: frozenset[str] | None = None) -> str:
        return self._find_problem(checks) or self._arming.busy or self.stage.find_obstacle()

    def _find_problem(self, checks: frozenset[str] | None = None) -> str:
        if self._link is None:
            return ""
        return self._arming.find_problem(checks) or self._link.find_problem()

    def _find_fault(self) -> str:
        """Why the arm cannot stay armed, besides what the stage sees itself."""
        return self._find_problem(f.WHILE_ARMED) or self._arming.find_stop()

    def _diagnose(self) -> None:
        last = Finding(f.LAST_RELEASE, Level.OK, "There has been none.")
        if release := self.stage.last_release:
            unmended = release.fault and self.stage.phase is Phase.DISARMED
            last = Finding(f.LAST_RELEASE, Level.ERROR if unmended else Level.OK, release.cause)
        linked = [self._arming.watchdog, self._arming.following] if self._link else []
        self._diagnostics.publish([last, *linked])

    def _answer(self, request: Request, _: Any, reply: Any) -> Any:
        if request in (Request.DISARM, Request.STOP):
            self._arming.cancel(f"The operator asked to {request.value}.")
        try:
            self.deliver(request)
        except ComanipError as error:
            return self._fill(reply, str(error))
        return self._fill(reply, "")

    async def _answer_arm(self, request: Any, reply: Any) -> Any:
        if self._link is None or self.stage.phase is not Phase.DISARMED:
            return self._answer(Request.ARM, request, reply)
        refusal = self._find_obstacle() or await self._attempt(
            self._arm_if_still_sound, self._link.switch
        )
        return self._fill(reply, refusal and f"Cannot arm. {refusal}")

    async def _answer_probe(self, _: Any, reply: Any) -> Any:
        if self._link is None or self.stage.phase is not Phase.DISARMED:
            return self._fill(reply, "The controller is tried only while the arm is disarmed.")
        refusal = self._find_fault() or self._arming.busy
        refusal = refusal or self.stage.liveness.find_lapse(pulling=False)
        return self._fill(reply, refusal or await self._attempt(self._diagnose))

    def _attempt(self, then: Callable[[], None], switch: ControllerSwitch | None = None) -> Future:
        outcome = self._arming.attempt(then, switch)
        self._announce_readiness()
        return outcome

    def _arm_if_still_sound(self) -> None:
        if problem := self._find_fault() or self.stage.find_obstacle():
            raise RefusedError(problem)
        self.deliver(Request.ARM)

    def _fill(self, reply: Any, refusal: str) -> Any:
        reply.success = not refusal
        reply.message = refusal or f"The arm is {self.stage.phase.value}."
        return reply

    def _choose(self, parameters: list[Any]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name in CHOICES:
                    self.deliver(CHOICES[parameter.name](parameter.value))
        except ComanipError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
