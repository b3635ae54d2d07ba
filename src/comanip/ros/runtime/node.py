"""What all of our nodes share: checked parameters, the arm, typed topics and the loop."""

import dataclasses
import functools
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message

from comanip.config import Config, declarations, flatten, load_config
from comanip.errors import ComanipError, SetupError
from comanip.messages import Heartbeat, JointSample, Path, State
from comanip.messages.checks import check
from comanip.messages.encoding import Encoder, peek_stamp
from comanip.messages.topics import STRING, TOPICS, UNUSABLE, Delivery, Topic
from comanip.ros.runtime.interfaces import QUEUE_DEPTH, make_ros, qos, ros_class
from comanip.ros.runtime.loop import Loop
from comanip.ros.runtime.options import NodeOptions, read_options
from comanip.ros.runtime.parameters import declare, given_values
from comanip.ros.runtime.path_bytes import deserialise_path, serialise_path
from comanip.ros.runtime.streams import READ, WRITTEN, StreamReader, make_writer

if TYPE_CHECKING:
    from comanip.model.arm import Arm

LONGEST_WAIT = 0.1  # s between looks at `running`
DESCRIPTION_TIMEOUT = 30.0  # s
CLOCK = "rosgraph_msgs/msg/Clock"
RECORDED_TOPIC = "comanip/sim/recorded"  # how far the recorder has got; a simulation waits for it
HEARTBEATS = 16  # that are remembered, since each node sends the same bytes again and again


class ComanipNode(Node):
    """A node that speaks in `comanip.messages`.

    Its `config` comes from its ROS parameters, unless one is given.
    """

    writable: ClassVar[tuple[str, ...]] = ()  # parameters that may be set while the node runs

    def __init__(self, name: str, config: Config | None = None, **node_arguments: Any) -> None:
        super().__init__(name, **node_arguments)
        self.role = name  # unlike the node's name, it cannot be remapped
        self.running = True
        self.loop = Loop(self)
        self.options, values = read_options(given_values(self))
        self.config = config or load_config(overrides=values)
        self._publishers_by_kind: dict[type, Any] = {}
        self._writers: dict[type, Callable[[Any], Any]] = {}
        self._simulated_time = 0.0
        self._clock_topic = self._take_over_clock() if self.uses_simulated_time else None
        declare(self, declarations(), flatten(self.config), self.writable)
        declare(self, NodeOptions.model_fields, self.options.model_dump(), ())

    @property
    def uses_simulated_time(self) -> bool:
        return bool(self.get_parameter("use_sim_time").value)

    def now(self) -> float:
        """Seconds on the clock that silences are measured by: a simulation's, or a steady one."""
        if self._clock_topic is None:
            return time.monotonic()
        for *_, raw in self.loop.take(self._clock_topic):
            self._simulated_time = peek_stamp(raw)
        return self._simulated_time

    def _take_over_clock(self) -> Any:
        """rclpy's own subscription would wake the node for each step of the simulation."""
        for subscription in [s for s in self.subscriptions if s.topic_name == "/clock"]:
            self.destroy_subscription(subscription)
        clock = self.create_subscription(
            ros_class(CLOCK), "/clock", lambda _: None, qos(Delivery.STREAM, 1), raw=True
        )
        self.loop.on_demand.add(clock)
        return clock

    @functools.cached_property
    def description(self) -> str | None:
        """The robot's own URDF text, if `description_topic` is set."""
        topic = self.options.description_topic
        if not topic:
            return None
        heard: list[Any] = []
        subscription = self.create_subscription(
            ros_class(STRING), topic, heard.append, qos(Delivery.LATCHED, 1)
        )
        if not self.spin(until=lambda: bool(heard), timeout=DESCRIPTION_TIMEOUT):
            raise SetupError(
                f"No robot description came on {subscription.topic_name}. "
                "Start the robot's bring-up, in this namespace and ROS domain."
            )
        self.destroy_subscription(subscription)
        return heard[0].data

    @functools.cached_property
    def arm(self) -> "Arm":
        return self.config.load_arm(self.description)

    @functools.cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.arm, make_ros)

    def topic(self, kind: type | Topic) -> Topic:
        """The topic of a message type, under the name that it has on this robot."""
        if isinstance(kind, Topic):
            return kind
        if kind is JointSample:
            return dataclasses.replace(TOPICS[kind], name=self.options.joint_topic)
        return TOPICS[kind]

    def offer(self, *kinds: type) -> None:
        """Create the publishers for these message types. No endpoint may appear mid-trial."""
        for kind in kinds:
            self._publishers_by_kind[kind] = self.create_topic_publisher(self.topic(kind))

    def create_topic_publisher(self, topic: Topic) -> Any:
        # A late joiner gets the present value of a latched topic, not its history.
        depth = QUEUE_DEPTH if topic.delivery is Delivery.EVENT else 1
        return self.create_publisher(
            ros_class(topic.ros_type), topic.name, qos(topic.delivery, depth)
        )

    def say(self, message: object) -> None:
        """Publish a message of an offered type."""
        kind = type(message)
        if kind not in self._writers:
            self._writers[kind] = self._make_writer(message)
        self._publishers_by_kind[kind].publish(self._writers[kind](message))

    def _make_writer(self, example: object) -> Callable[[Any], Any]:
        encode = functools.partial(TOPICS[type(example)].encode, self.encoder)
        if isinstance(example, WRITTEN):
            return make_writer(self.encoder, example)
        if isinstance(example, Path):
            return functools.partial(serialise_path, self.encoder)
        if isinstance(example, Heartbeat):
            return functools.cache(lambda beat: serialize_message(encode(beat)))
        return encode

    def listen(
        self,
        kind: type | Topic,
        callback: Callable[[Any], object],
        *,
        lazy: bool = False,
        newest_only: bool = False,
        depth: int = QUEUE_DEPTH,
        skips: Callable[[bytes], bool] | None = None,
    ) -> Any:
        """Hand each message of a type to `callback`; one that is refused is logged instead.

        A `lazy` topic does not wake the node: it is read, in order, before the next timer or
        other message. With `newest_only`, a message that has been superseded is skipped.
        So is one that `skips` picks out, before it is decoded.
        """
        topic, decode = self.topic(kind), self.make_decoder(kind)

        def receive(raw: bytes) -> None:
            try:
                if not (skips and skips(raw)):
                    callback(decode(raw))
            except ComanipError as error:
                self.get_logger().error(str(error), throttle_duration_sec=2.0)

        subscription = self.create_subscription(
            ros_class(topic.ros_type),
            topic.name,
            receive,
            qos(topic.delivery, depth),
            raw=True,
        )
        if lazy:
            self.loop.lazy.add(subscription)
        if newest_only:
            self.loop.newest_only.add(subscription)
        return subscription

    def make_decoder(self, kind: type | Topic) -> Callable[[bytes], Any]:
        """From bytes to the checked message. It raises InputError if they hold none."""
        topic = self.topic(kind)
        ros_type, arm = ros_class(topic.ros_type), self.arm if kind is State else None
        stream = StreamReader(self.encoder) if kind in READ else None

        def decode(raw: bytes) -> Any:
            try:
                if stream and (message := stream.read(raw)):
                    return message
                if kind is Path and (message := deserialise_path(raw)):
                    return check(message)
                ros = deserialize_message(raw, ros_type)
            except UNUSABLE as error:
                raise topic.refuse(error) from error
            message = topic.decode(ros, arm)
            if stream:
                stream.learn(message, ros, raw)
            return message

        return functools.lru_cache(HEARTBEATS)(decode) if kind is Heartbeat else decode

    def spin(self, until: Callable[[], object] = lambda: False, timeout: float = math.inf) -> bool:
        """Run callbacks until `until()` holds, and say whether it did before the end."""
        deadline = time.monotonic() + timeout
        while not until():
            remaining = deadline - time.monotonic()
            if remaining <= 0 or not self.running:
                return False
            self.turn(min(remaining, LONGEST_WAIT))
        return True

    def turn(self, timeout: float) -> None:
        """One turn of `spin`."""
        self.loop.turn(timeout)

    def linger(self, until: Callable[[], object], timeout: float) -> None:
        """As `spin`, for a node that no longer runs."""
        deadline = time.monotonic() + timeout
        while not until() and time.monotonic() < deadline:
            self.loop.turn(LONGEST_WAIT / 10)

    def run(self) -> None:
        """The node's life. It returns once `running` is false."""
        self.spin()

    def close(self) -> None:
        """The node's last act, on every way out. Its publishers still work."""
