"""rclpy's message classes and quality-of-service profiles, by our names for them."""

import functools
import importlib
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from comanip.messages.topics import Delivery

# Enough for a quarter of a second of a 1 kHz stream. Whatever is older is of no use.
QUEUE_DEPTH = 256


@functools.cache
def ros_class(ros_type: str) -> Any:
    """The class of a type such as `std_msgs/msg/String`."""
    module, _, name = ros_type.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), name)


def make_ros(ros_type: str, /, **fields: Any) -> Any:
    """The `Maker` whose messages rclpy can publish."""
    return ros_class(ros_type)(**fields)


def qos(delivery: Delivery, depth: int = QUEUE_DEPTH) -> QoSProfile:
    if delivery is Delivery.STREAM:
        return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
    if delivery is Delivery.LATCHED:
        return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=depth)
