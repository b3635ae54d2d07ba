"""Streams whose messages differ only in stamp and numbers, serialised once and then filled in."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from comanip.arrays import Array
from comanip.messages.encoding import Encoder, Numbers, peek_stamp, split_stamp
from comanip.messages.layout import Layout
from comanip.messages.topics import JOINT_STATE, Topic

START = 4  # CDR aligns numbers from its fifth byte on
COUNT = 4  # bytes before each sequence


class MessageTemplate:
    """`build` makes the message from a stamp and `size` numbers. Any stamp comes first in it.

    `tail` is how many bytes follow the last number. It is needed for a message that ends in an
    empty sequence, after which rclpy leaves spare bytes that some readers of bags refuse.
    """

    def __init__(self, build: Callable[[float, Array], Any], size: int, tail: int = 0) -> None:
        marks: Array = np.arange(size, dtype=np.float64) + np.pi
        self._raw = bytearray(serialize_message(build(0.0, marks)))
        if tail:
            del self._raw[self._raw.index(marks[-1].tobytes()) + marks.itemsize + tail :]
        self._slots = np.frombuffer(self._raw, "<f8", (len(self._raw) - START) // 8, START)
        sizes = np.abs(self._slots)  # A message may hold a number's opposite.
        self._places = np.array([np.flatnonzero(sizes == x).item() for x in marks], int)
        self._signs = np.sign(self._slots[self._places])

    def fill(self, stamp: float | None, numbers: Numbers = ()) -> bytes:
        """`stamp` is None for a message that has none."""
        if stamp is not None:
            struct.pack_into("<iI", self._raw, START, *split_stamp(stamp))
        self._slots[self._places] = self._signs * numbers
        return bytes(self._raw)

    def read(self, raw: bytes) -> Array | None:
        """The numbers in a message of this stream. None if its size or byte order differs."""
        if len(raw) != len(self._raw) or raw[:2] != self._raw[:2]:
            return None
        return self._signs * np.frombuffer(raw, "<f8", len(self._slots), START)[self._places]


class Stream:
    """Our messages of one type and size, such as `example`, to and from their topic's bytes."""

    def __init__(self, topic: Topic, encoder: Encoder, example: object) -> None:
        self._layout = layout = Layout.of(example)
        self._template = MessageTemplate(
            lambda t, x: topic.encode(encoder, layout.kind(stamp=t, **layout.split(x))),
            len(layout.names),
            2 * COUNT if topic.ros_type == JOINT_STATE else 0,
        )

    def write(self, message: Any) -> bytes:
        return self._template.fill(message.stamp, self._layout.pack(message))

    def read(self, raw: bytes) -> Any:
        """The checked message. None for one of another size, which rclpy must read."""
        numbers = self._template.read(raw)
        return None if numbers is None else self._layout.unpack(peek_stamp(raw), numbers)


def make_joint_template(
    encoder: Encoder, names: Sequence[str], speeds: bool = True
) -> MessageTemplate:
    """For a JointState, from the positions and then, if it has them, the speeds."""
    joints = len(names)
    size, tail = (2 * joints, COUNT) if speeds else (joints, 2 * COUNT)
    return MessageTemplate(
        lambda t, x: encoder.joint_state(t, names, x[:joints], x[joints:]), size, tail
    )
