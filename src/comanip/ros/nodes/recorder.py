"""The `recorder` node: every topic of a run, into one bag."""

import contextlib
import functools
import math
import time
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from comanip.errors import InputError
from comanip.messages import TRIAL_PHASES, Phase, State
from comanip.messages.topics import RUN_TOPIC, STRING, TOPICS, Delivery
from comanip.ros.runtime.bag_writer import BagWriter
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import CLOCK, RECORDED_TOPIC, ComanipNode
from comanip.ros.runtime.state_views import VIEWS, make_views
from comanip.ros.runtime.triggers import serve_trigger

# Messages wait in deep queues and are written in batches, which costs far less than one by one.
QUEUE_DEPTH = 5000
WRITE_PERIOD = 0.1  # s
DISCOVERY_PERIOD = 1.0  # s
LAST_WORDS = 0.15  # s; Ctrl-C on a launch reaches `authority` and us at once
GLOBAL_TOPICS = ("/clock", "/diagnostics", "/rosout", "/tf", "/tf_static")


class RecorderNode(ComanipNode):
    """Records our topics, the robot's state and the controller's commands, in order of arrival."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not self.options.record:
            raise InputError("Set the parameter `record` to a new folder for the bag.")
        self._recorded = {self.resolve_topic_name(RECORDED_TOPIC)}
        self._progress = self.create_publisher(
            ros_class(CLOCK), RECORDED_TOPIC, qos(Delivery.EVENT, 1)
        )
        self._clock_reading = b""
        self._pending: list[tuple[int, str, bytes]] = []
        self._phase_topic = self.resolve_topic_name(TOPICS[Phase].name)
        self._in_trial = False
        self._state_topic = self.resolve_topic_name(TOPICS[State].name)
        self._views: dict[str, Callable[[State], bytes]] = {}
        self._decode_state: Callable[[bytes], State] | None = None
        self._bag = BagWriter(Path(self.options.record))

        for topic in map(self.topic, TOPICS):
            self._record(topic.name, topic.ros_type, topic.delivery)
        for view in VIEWS:
            self._recorded.add(self.resolve_topic_name(view.name))
            self._bag.declare(self.resolve_topic_name(view.name), view.ros_type, view.delivery)
        for latched in (RUN_TOPIC, self.options.description_topic or "robot_description"):
            self._record(latched, STRING, Delivery.LATCHED)
        controller = self.config.controller
        self._record(controller.pose_topic, "geometry_msgs/msg/PoseStamped", Delivery.STREAM)
        if not controller.description.stiffness_by_service:
            stiffness_type = controller.description.stiffness_type
            self._record(controller.stiffness_topic, stiffness_type, Delivery.STREAM)
        self.create_timer(WRITE_PERIOD, self._keep_up)
        self.create_timer(DISCOVERY_PERIOD, self._discover)
        serve_trigger(self, "save_bag", self._save)
        self.get_logger().info(f"Recording into {self.options.record}")

    def run(self) -> None:
        """The views of the state are made here, which spares `state_estimator` publishing them."""
        if self.spin(until=lambda: self.count_publishers(self._state_topic)):
            views = make_views(self.encoder).items()
            self._views = {self.resolve_topic_name(view.name): write for view, write in views}
            self._decode_state = self.make_decoder(State)
            self.spin()

    def close(self) -> None:
        time.sleep(LAST_WORDS)
        self.loop.turn(0.0)
        self._write(math.inf)
        self._bag.close()

    def _keep_up(self) -> None:
        if self._clock_reading:
            self._progress.publish(self._clock_reading)
            self._clock_reading = b""
        self._write(time.time() - WRITE_PERIOD)

    def _save(self) -> str:
        """Put all that has arrived on the disk, and say where."""
        self._write(math.inf)
        self._bag.flush()
        return str(Path(self.options.record).resolve())

    def _record(self, name: str, ros_type: str, delivery: Delivery) -> None:
        name = self.resolve_topic_name(name)
        if name in self._recorded:
            return
        self._recorded.add(name)
        self._bag.declare(name, ros_type, delivery)
        receive = functools.partial(self._receive, name)
        self.loop.lazy.add(
            self.create_subscription(
                ros_class(ros_type), name, receive, qos(delivery, QUEUE_DEPTH), raw=True
            )
        )

    def _discover(self) -> None:
        """Add the other topics under `comanip/`. A new endpoint can disturb a trial, so wait."""
        if self._in_trial:
            return
        ours = self.resolve_topic_name("comanip") + "/"
        for name, (ros_type, *_) in self.get_topic_names_and_types():
            wanted = name.startswith(ours) or name in GLOBAL_TOPICS
            if wanted and name not in self._recorded and self._bag.can_hold(ros_type):
                offers = [info.qos_profile for info in self.get_publishers_info_by_topic(name)]
                if offers:
                    self._record(name, ros_type, _suit(offers))

    def _receive(self, name: str, raw: bytes) -> None:
        self._pending.append((self.loop.arrival, name, raw))
        if name == "/clock":
            self._clock_reading = raw
        elif name == self._phase_topic:
            self._in_trial = deserialize_message(raw, ros_class(STRING)).data in TRIAL_PHASES

    def _write(self, before: float) -> None:
        """Write what arrived before this time. A later batch may still interleave with the rest."""
        self._pending.sort(key=itemgetter(0))
        due = sum(arrival < before * 1e9 for arrival, _, _ in self._pending)
        for arrival, name, raw in self._pending[:due]:
            self._bag.write(name, arrival, raw)
            if name == self._state_topic and self._decode_state:
                with contextlib.suppress(InputError):
                    state = self._decode_state(raw)
                    for view, write in self._views.items():
                        self._bag.write(view, arrival, write(state))
        del self._pending[:due]


def _suit(offers: list[QoSProfile]) -> Delivery:
    """The surest delivery that every one of these publishers offers."""
    if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
        return Delivery.STREAM
    latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
    return Delivery.LATCHED if latched else Delivery.EVENT
