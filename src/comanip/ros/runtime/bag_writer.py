"""Writing a rosbag2 folder in MCAP. rosbags does it, so it works where rosbag2 is not installed."""

import os
from pathlib import Path
from typing import Any

from rosbags import interfaces
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_typestore

from comanip.errors import InputError
from comanip.messages.topics import Delivery

UNLIMITED = interfaces.QosTime(0, 0)


class BagWriter:
    """A new bag. A topic enters it with its first message."""

    def __init__(self, path: Path) -> None:
        humble = os.environ.get("ROS_DISTRO") == "humble"
        self._types = get_typestore(Stores.ROS2_HUMBLE if humble else Stores.ROS2_JAZZY)
        self._declared: dict[str, tuple[str, Delivery]] = {}
        self._connections: dict[str, interfaces.Connection] = {}
        self._last_time = 0
        try:
            self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
            self._writer.open()
        except WriterError as error:
            raise InputError(
                f"{path} exists, and a bag is never overwritten: name a new folder."
            ) from error

    def can_hold(self, ros_type: str) -> bool:
        return ros_type in self._types.types

    def declare(self, topic: str, ros_type: str, delivery: Delivery) -> None:
        self._declared[topic] = (ros_type, delivery)

    def write(self, topic: str, time_ns: int, raw: bytes) -> None:
        """Add a serialised message. Times never go back, so readers keep the order of writing."""
        if topic not in self._connections:
            ros_type, delivery = self._declared[topic]
            self._connections[topic] = self._writer.add_connection(
                topic, ros_type, typestore=self._types, offered_qos_profiles=[_offer(delivery)]
            )
        self._last_time = max(time_ns, self._last_time + 1)
        self._writer.write(self._connections[topic], self._last_time, raw)

    def flush(self) -> None:
        """Put all that was written on the disk, where it outlasts this process."""
        storage: Any = self._writer.storage  # rosbags has no public way to do this.
        if storage.chunk.bio.tell():
            storage.close_chunk()
        storage.bio.flush()
        os.fsync(storage.bio.fileno())

    def close(self) -> None:
        self._writer.close()


def _offer(delivery: Delivery) -> interfaces.Qos:
    """What `ros2 bag play` is to offer on the topic."""
    reliability, durability = interfaces.QosReliability, interfaces.QosDurability
    return interfaces.Qos(
        interfaces.QosHistory.KEEP_LAST,
        10,
        reliability.BEST_EFFORT if delivery is Delivery.STREAM else reliability.RELIABLE,
        durability.TRANSIENT_LOCAL if delivery is Delivery.LATCHED else durability.VOLATILE,
        UNLIMITED,
        UNLIMITED,
        interfaces.QosLiveliness.AUTOMATIC,
        UNLIMITED,
        avoid_ros_namespace_conventions=False,
    )
