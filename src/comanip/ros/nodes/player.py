"""The `player` node: a bag stands where the robot and the operator would."""

import math
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.bag import open_bag
from comanip.config import flatten
from comanip.control.safety.liveness import WATCHED_NODES
from comanip.messages.topics import STRING, Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.simulation.clock import SimulatedTime
from comanip.ros.simulation.playback import LEAD_IN, TOLD, Playback

LONGEST_PAUSE = 0.2  # s of a gap in the bag that are waited out
REQUEST_LIFE = 0.5  # s; the nodes may be ready for a request a little later than they were live
REARMING_PERIOD = 0.25  # s
REPUBLISHED = (m.WrenchSample, m.Home, m.Labels, *TOLD)


class PlayerNode(ComanipNode):
    """Publishes joint states, goals and the clock, and repeats the operator's requests."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._time = SimulatedTime(self, self.options.play_speed, self._hear)
        self._requests = {
            request: self.create_client(Trigger, f"comanip/{request.value}")
            for request in m.Request
        }
        self._settings = self.create_client(SetParameters, "authority/set_parameters")
        self._description = self.create_publisher(
            ros_class(STRING), self.options.description_topic, qos(Delivery.LATCHED, 1)
        )
        self.offer(m.JointSample, *REPUBLISHED)
        self._beating: set[str] = set()
        self._phase: m.Phase | None = None
        self._recorded_phase = m.Phase.READY  # A bag without phases is armed throughout.
        self._wanted: tuple[m.Request, float] | None = None
        self._refusal = ""
        self._stamp = self._ticked = self._armed_at = -math.inf

    def run(self) -> None:
        options = ReplayOptions(flatten(self.config), self.options.play_topic or None)
        with open_bag(Path(self.options.play)) as bag:
            playback = Playback(bag, options)
            self.arm = playback.setup.arm
            self._description.publish(self.encoder.text(self.arm.urdf))
            self.spin(until=self._is_heard)
            for message in playback.read():
                if not self.running:
                    return
                self._play(message)
            for loss in bag.losses:
                self.get_logger().warning(loss)
        self.get_logger().info("The bag has ended.")

    def _is_heard(self) -> bool:
        return (
            self._phase is not None
            and self._beating.issuperset(WATCHED_NODES)
            and self.count_subscribers(self.topic(m.JointSample).name) > 0
            and all(client.service_is_ready() for client in self._requests.values())
        )

    def _hear(self, message: object) -> None:
        if isinstance(message, m.Phase):
            self._phase = message
        elif isinstance(message, m.Heartbeat):
            self._beating.add(message.node)

    def _play(self, message: object) -> None:
        match message:
            case m.JointSample():
                if self._stamp == -math.inf:
                    self._lead_in(message)
                self._time.let_pass(min(message.stamp - self._stamp, LONGEST_PAUSE))
                self._send(message)
            case m.Phase():
                self._recorded_phase = message
                if message is m.Phase.RETURNING:
                    self._wanted = m.Request.RETURN_TO_START, self._stamp + REQUEST_LIFE
            case m.Start():
                self._wanted = m.Request.START_HANDOVER, self._stamp + REQUEST_LIFE
            case m.StrategyChoice() if self.options.play_strategies:
                self._choose("task.strategy", message.name)
            case m.TaskChoice():
                self._choose("task.name", message.name)
            case _ if isinstance(message, REPUBLISHED):
                self.say(message)

    def _choose(self, name: str, value: str) -> None:
        parameter = Parameter(name, value=value).to_parameter_msg()
        self._call(self._settings, SetParameters.Request(parameters=[parameter]))

    def _lead_in(self, first: m.JointSample) -> None:
        """Hold the first pose while the nodes arm, so that a reach at the very start counts."""
        rate, self._armed_at = self.config.task.rate, first.stamp - LEAD_IN
        for before in range(round(LEAD_IN * rate), 0, -1):
            self._send(m.JointSample(first.stamp - before / rate, first.names, first.position))

    def _send(self, sample: m.JointSample) -> None:
        self._stamp = sample.stamp
        self.say(sample)
        if sample.stamp - self._ticked >= 0.9 / self.config.task.rate:
            self._ticked = sample.stamp
            self._time.publish(sample.stamp)
            self._time.wait_for_laggards()
            self._operate()

    def _operate(self) -> None:
        armed = self._phase is not m.Phase.DISARMED
        if self._recorded_phase is m.Phase.DISARMED:
            if armed:
                self._ask(m.Request.DISARM)
        elif not armed and self._stamp - self._armed_at >= REARMING_PERIOD:
            self._armed_at = self._stamp
            self._ask(m.Request.ARM)
        elif self._wanted and self._phase is m.Phase.READY:
            (request, expiry), self._wanted = self._wanted, None
            if self._stamp <= expiry:
                self._ask(request)

    def _ask(self, request: m.Request) -> None:
        answer = self._call(self._requests[request], Trigger.Request())
        if answer and not answer.success and answer.message != self._refusal:
            self._refusal = answer.message
            self.get_logger().warning(answer.message)

    def _call(self, client: Any, request: Any) -> Any:
        """Time stands still until the answer comes. None if it does not."""
        answer = client.call_async(request)
        self.spin(answer.done, self.config.sim.patience)
        return answer.result()
