"""The `simulator` node: stands where the robot, its controller and the people would."""

import gc
import struct
import time
from typing import Any

from std_srvs.srv import Trigger

from comanip.control.messages import Command, Request, State
from comanip.control.topics import STRING, Delivery
from comanip.errors import ConfigError
from comanip.ros.interfaces import make_ros, qos, ros_class
from comanip.ros.node import ComanipNode
from comanip.ros.simulated_controller import SimulatedController
from comanip.ros.simulated_state import StateBroadcaster
from comanip.sim.disturbances import parse_disturbance
from comanip.sim.experimenter import Experimenter
from comanip.sim.intent import STEP
from comanip.sim.pacing import Pacing
from comanip.sim.rig import Rig
from comanip.sim.scripts import write_scripts
from comanip.sim.status import DISTURB_TOPIC, STATUS_TOPIC, SimStatus

CLOCK = "rosgraph_msgs/msg/Clock"
CATCH_UP = 0.004  # s; time that is lost beyond this stays lost, so that nothing comes in a burst
HOLDING_TURN = 0.005  # s
SERIALISED_STAMP = struct.Struct("<4xiI")  # at the start of a message with a header


class SimulatorNode(ComanipNode):
    """Owns simulated time. It runs at `sim.speed` where the nodes keep up, and slower where not."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        scripts = write_scripts(self.config)
        self._rig = Rig(self.config, self.options.first_stamp)
        self.arm = self._rig.arm
        self._experimenter = Experimenter(self.config, self._rig, scripts)
        self._pacing = Pacing(self.config)
        self._controller = SimulatedController(self, self.config, self._rig)
        self._state = StateBroadcaster(self, self._rig)
        self._time = self.create_publisher(ros_class(CLOCK), "/clock", qos(Delivery.EVENT, 1))
        self._news = self.create_publisher(
            ros_class(STRING), STATUS_TOPIC, qos(Delivery.LATCHED, 1)
        )
        self._status: SimStatus | None = None
        self._reflex = ""
        self._requests = {
            request: self.create_client(Trigger, f"comanip/{request.value}")
            for request in (Request.ARM, Request.START_HANDOVER, Request.RETURN_TO_START)
        }
        self._call: tuple[Any, Any] | None = None
        self.offer(*Experimenter.outputs)
        for kind in {*Experimenter.inputs, *Pacing.inputs}:
            self.listen(kind, self._hear)
        self._listen_unread(State, self._note_state)
        self._listen_unread(Command, lambda _: self._pacing.note_command(self._rig.time))
        self.create_subscription(
            ros_class(STRING), DISTURB_TOPIC, self._disturb, qos(Delivery.EVENT)
        )

    def run(self) -> None:
        gc.freeze()
        rig, interval = self._rig, STEP / self.config.sim.speed
        due = time.monotonic()
        while self.running:
            self._controller.loop.turn(0.0)
            rig.step()
            self._state.publish_joints()
            if rig.is_tick:
                self._tick()
            now = time.monotonic()
            due = max(due + interval, now - CATCH_UP)
            if due > now:
                time.sleep(due - now)

    def close(self) -> None:
        self._rig.close()

    def _tick(self) -> None:
        self._state.publish_hand()
        self._time.publish(make_ros(CLOCK, clock=self.encoder.time(self._rig.time)))
        self.loop.turn(0.0)
        self._wait_for_laggards()
        self._collect_answer()
        for message in self._experimenter.step():
            if isinstance(message, Request):
                self._ask(message)
            else:
                self.say(message)
        self._report()

    def _wait_for_laggards(self) -> None:
        rig, pacing = self._rig, self._pacing
        if rig.is_silent or rig.conditions.state_nan or rig.conditions.fixed_stamp is not None:
            pacing.give_up(["state_estimator", "the goal"])  # it has nothing to answer
        patience, began = self.config.sim.patience, time.monotonic()
        while self.running and (laggards := pacing.find_laggards(rig.time)):
            if time.monotonic() - began >= patience:
                if patience:
                    self.get_logger().info(f"Time goes on without {', '.join(laggards)}.")
                pacing.give_up(laggards)
            else:
                self.loop.turn(HOLDING_TURN)
                self._controller.loop.turn(0.0)

    def _listen_unread(self, kind: type, callback: Any) -> None:
        """Decoding these streams would cost more than the physics."""
        topic = self.topic(kind)
        self.create_subscription(
            ros_class(topic.ros_type), topic.name, callback, qos(topic.delivery, 1), raw=True
        )

    def _note_state(self, serialised: bytes) -> None:
        seconds, nanoseconds = SERIALISED_STAMP.unpack_from(serialised)
        stamp = seconds + nanoseconds / 1e9 - self._rig.conditions.stamp_offset
        self._pacing.note_state(stamp)

    def _hear(self, message: object) -> None:
        self._experimenter.hear(message)
        self._pacing.hear(message, self._rig.time, self._rig.conditions.stamp_offset)

    def _disturb(self, ros: Any) -> None:
        try:
            self._rig.disturb(parse_disturbance(ros.data))
        except ConfigError as error:
            self.get_logger().error(str(error))

    def _ask(self, request: Request) -> None:
        client = self._requests[request]
        if self._call:
            self._call[0].remove_pending_request(self._call[1])
        ready = client.service_is_ready()
        self._call = (client, client.call_async(Trigger.Request())) if ready else None

    def _collect_answer(self) -> None:
        if self._call and self._call[1].done():
            answer, self._call = self._call[1].result(), None
            self._experimenter.refusal = "" if answer.success else answer.message

    def _report(self) -> None:
        if (status := self._experimenter.status) != self._status:
            self._status = status
            self._news.publish(self.encoder.record(status))
        if self._rig.reflex != self._reflex:
            self._reflex = self._rig.reflex
            if self._reflex:
                self.get_logger().warning(f"The robot stops in a reflex: {self._reflex}.")
