"""The wrench that carries a weighed load, on its way to the controller."""

import math

from comanip.messages import Command
from comanip.messages.topics import WRENCH, Delivery
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.template import MessageTemplate

REPEAT_PERIOD = 0.04  # s; CRISP forgets it on activation, and Mayr's on any change of a parameter


class SupportTopic:
    """Publishes each change at once, and repeats what stays."""

    def __init__(self, node: ComanipNode) -> None:
        encoder = node.encoder
        self._template = MessageTemplate(
            lambda t, x: make_ros(
                WRENCH, header=encoder.header(t), wrench=encoder.wrench(x[:3], x[3:])
            ),
            6,
        )
        self._publisher = node.create_publisher(
            ros_class(WRENCH), node.config.controller.support_topic, qos(Delivery.EVENT, 1)
        )
        self._sent: list[float] = []
        self._sent_at = -math.inf

    def send(self, command: Command, urgent: bool = False) -> None:
        support = command.support.tolist()
        if urgent or support != self._sent or abs(command.stamp - self._sent_at) >= REPEAT_PERIOD:
            self._sent, self._sent_at = support, command.stamp
            self._publisher.publish(self._template.fill(command.stamp, support))
