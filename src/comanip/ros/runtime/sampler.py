"""Looking at a fast topic now and then, without paying for each of its messages."""

import math
from typing import Any

from rclpy.serialization import deserialize_message

from comanip.messages.topics import Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode


class Sampler:
    """Keeps the last message undecoded. It never wakes its node."""

    def __init__(self, node: ComanipNode, topic: str, ros_type: str) -> None:
        self.topic = node.resolve_topic_name(topic)
        self._class = ros_class(ros_type)
        self._kept = b""
        self._now, self._heard = node.now, -math.inf
        profile = qos(Delivery.STREAM, 1)
        node.loop.lazy.add(
            node.create_subscription(self._class, topic, self._keep, profile, raw=True)
        )

    @property
    def silence(self) -> float:
        """Seconds since a message last came."""
        return self._now() - self._heard

    def read(self, max_silence: float = math.inf) -> Any:
        """The last message, or None if there is none that recent."""
        if not self._kept or self.silence > max_silence:
            return None
        return deserialize_message(self._kept, self._class)

    def _keep(self, raw: bytes) -> None:
        self._kept, self._heard = raw, self._now()
