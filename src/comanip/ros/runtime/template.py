"""Streams whose messages differ only in stamp and numbers, sent and read without rclpy's objects.

rclpy serialises one message with marks for its numbers. Where the marks land says where the
numbers of every later message lie, so nothing here knows a message's definition.
"""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from comanip.arrays import Array
from comanip.messages.encoding import Encoder, Numbers, split_stamp

START = 4  # CDR aligns numbers from its fifth byte on
AFTER_STAMP = 12
COUNT = 4  # bytes before each sequence
_STAMP = struct.Struct("<iI")


class MessageTemplate:
    """`build` makes the message from a stamp and `size` numbers. Any stamp comes first in it.

    `tail` is how many bytes follow the last number. It is needed for a message that ends in an
    empty sequence, after which rclpy leaves spare bytes that some readers of bags refuse.
    """

    def __init__(self, build: Callable[[float, Array], Any], size: int, tail: int = 0) -> None:
        marks: Array = np.arange(size, dtype=np.float64) + np.pi
        self._raw = bytearray(serialize_message(build(0.0, marks)))
        slots = np.frombuffer(bytes(self._raw), "<f8", (len(self._raw) - START) // 8, START)
        places = np.array([np.flatnonzero(np.abs(slots) == x).item() for x in marks], int)
        if tail:
            del self._raw[START + 8 * (places[-1] + 1) + tail :]
        self._is_negated = bool((slots[places] < 0).any())  # as a wrench is
        # Each run of neighbouring numbers: its format, its offset, and which of the numbers it has.
        runs = np.split(np.arange(size), np.flatnonzero(np.diff(places) != 1) + 1) if size else []
        self._runs = [
            (struct.Struct(f"<{len(x)}d"), START + 8 * int(places[x[0]]), int(x[0]), int(x[-1]) + 1)
            for x in runs
        ]

    def fill(self, stamp: float | None, numbers: Numbers = ()) -> bytes:
        """`stamp` is None for a message that has none."""
        raw, values = self._raw, numbers.tolist() if isinstance(numbers, np.ndarray) else numbers
        if self._is_negated:
            values = [-value for value in values]
        if stamp is not None:
            _STAMP.pack_into(raw, START, *split_stamp(stamp))
        for run, offset, first, end in self._runs:
            run.pack_into(raw, offset, *values[first:end])
        return bytes(raw)

    def make_reader(self, example: bytes) -> Callable[[bytes], tuple[float, list[float]] | None]:
        """Reads the stamp and the numbers of a message that is like `example` in all else.

        `example` must have the texts and the sizes of this template's message.
        """
        if example[:2] != self._raw[:2]:
            return lambda _: None  # of the other byte order
        numbers, others, position = "<4xiI", "<2s10x", AFTER_STAMP
        for run, offset, first, end in self._runs:
            numbers += f"{offset - position}x{end - first}d"
            others += f"{offset - position}s{run.size}x"
            position = offset + run.size
        read_numbers, read_others = (struct.Struct(x).unpack_from for x in (numbers, others))
        size, usual, is_negated = len(example), read_others(example), self._is_negated

        def read(raw: bytes) -> tuple[float, list[float]] | None:
            if len(raw) != size or read_others(raw) != usual:
                return None
            seconds, nanoseconds, *values = read_numbers(raw)
            return seconds + nanoseconds / 1e9, [-x for x in values] if is_negated else values

        return read


def make_joint_template(
    encoder: Encoder, names: Sequence[str], speeds: bool = True
) -> MessageTemplate:
    """For a JointState, from the positions and then, if it has them, the speeds."""
    joints = len(names)
    size, tail = (2 * joints, COUNT) if speeds else (joints, 2 * COUNT)
    return MessageTemplate(
        lambda t, x: encoder.joint_state(t, names, x[:joints], x[joints:]), size, tail
    )
