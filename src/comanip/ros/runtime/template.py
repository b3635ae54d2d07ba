"""Streams whose messages differ only in stamp and numbers, serialised once and then filled in."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from comanip.arrays import Array
from comanip.messages.encoding import Encoder, Numbers, split_stamp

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
        self._places = np.array([np.flatnonzero(self._slots == x).item() for x in marks], int)

    def fill(self, stamp: float | None, numbers: Numbers = ()) -> bytes:
        """`stamp` is None for a message that has none."""
        if stamp is not None:
            struct.pack_into("<iI", self._raw, START, *split_stamp(stamp))
        self._slots[self._places] = numbers
        return bytes(self._raw)

    def read(self, raw: bytes) -> Array | None:
        """The numbers in a message of this stream. None if its size or byte order differs."""
        if len(raw) != len(self._raw) or raw[:2] != self._raw[:2]:
            return None
        return np.frombuffer(raw, "<f8", len(self._slots), START)[self._places]


def make_joint_template(
    encoder: Encoder, names: Sequence[str], speeds: bool = True
) -> MessageTemplate:
    """For a JointState, from the positions and then, if it has them, the speeds."""
    joints = len(names)
    size, tail = (2 * joints, COUNT) if speeds else (joints, 2 * COUNT)
    return MessageTemplate(
        lambda t, x: encoder.joint_state(t, names, x[:joints], x[joints:]), size, tail
    )
