"""The /clock of a node that stands in for the robot. It waits for nodes that fall behind."""

import math
import time
from collections.abc import Callable, Collection

from comanip.messages import Command, State
from comanip.messages.encoding import peek_stamp
from comanip.messages.topics import Delivery
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.ros.runtime.node import CLOCK, RECORDED_TOPIC, ComanipNode
from comanip.ros.runtime.template import MessageTemplate
from comanip.sim.pacing import Pacing
from comanip.sim.status import TIME_LIMIT, TimeLimit

CATCH_UP = 0.004  # s; time that is lost beyond this stays lost, so that nothing comes in a burst
ROBOTS_CATCH_UP = 5.0  # s
HOLDING_TURN = 0.005  # s


class SimulatedTime:
    """`hear` is given each of `Pacing.inputs` too."""

    def __init__(self, node: ComanipNode, speed: float, hear: Callable[[object], object]) -> None:
        self.pacing = Pacing(node.config)
        self.stamp_offset = 0.0  # the robot's clock less this one
        self._node, self._speed, self._pass_on = node, speed, hear
        self._now = 0.0
        self._due = -math.inf
        # One that waits for nobody stands for a robot, whose stamps keep to the wall clock.
        self._catch_up = CATCH_UP if node.config.sim.patience else ROBOTS_CATCH_UP
        self._limit = TimeLimit()
        self._clock = node.create_publisher(ros_class(CLOCK), "/clock", qos(Delivery.EVENT, 1))
        self._template = MessageTemplate(lambda *_: make_ros(CLOCK), 0)
        for kind in Pacing.inputs:
            node.listen(kind, self._hear)
        node.listen(TIME_LIMIT, self._note_limit)
        if node.config.sim.patience:
            node.create_subscription(
                ros_class(CLOCK),
                RECORDED_TOPIC,
                self._note_recorded,
                qos(Delivery.EVENT, 1),
                raw=True,
            )
            self._listen_unread(State, self._note_state)
            self._listen_unread(Command, lambda _: self.pacing.note_command(self._now))

    def publish(self, now: float) -> None:
        self._now = now
        self._clock.publish(self._template.fill(now))
        self._node.loop.turn(0.0)

    def wait_for_laggards(
        self, meanwhile: Callable[[], object] = lambda: None, excused: Collection[str] = ()
    ) -> None:
        """Return once nobody is behind and the time limit allows it, or the node ends."""
        node, began = self._node, time.monotonic()
        patience = node.config.sim.patience
        while node.running:
            laggards = self.pacing.find_laggards(self._now, (*excused, *self._limit.without))
            if not laggards and self._now < self._limit.until:
                return
            if laggards and time.monotonic() - began >= patience:
                if patience:
                    node.get_logger().info(f"Time goes on without {', '.join(laggards)}.")
                self.pacing.give_up(laggards)
            else:
                node.loop.turn(HOLDING_TURN)
                meanwhile()

    def let_pass(self, seconds: float) -> None:
        """Sleep for what remains of this much simulated time."""
        now = time.monotonic()
        due = now if self._due == -math.inf else self._due + seconds / self._speed
        self._due = max(due, now - self._catch_up)
        if self._due > now:
            time.sleep(self._due - now)

    def _listen_unread(self, kind: type, callback: Callable[[bytes], None]) -> None:
        """Decoding these streams would cost more than the physics."""
        topic = self._node.topic(kind)
        self._node.create_subscription(
            ros_class(topic.ros_type), topic.name, callback, qos(topic.delivery, 1), raw=True
        )

    def _note_recorded(self, raw: bytes) -> None:
        self.pacing.note_recorded(peek_stamp(raw))

    def _note_limit(self, limit: TimeLimit) -> None:
        self._limit = limit

    def _note_state(self, raw: bytes) -> None:
        self.pacing.note_state(peek_stamp(raw) - self.stamp_offset)

    def _hear(self, message: object) -> None:
        self.pacing.hear(message, self._now, self.stamp_offset)
        self._pass_on(message)
