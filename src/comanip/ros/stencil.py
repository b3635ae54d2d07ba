"""Streams whose messages differ only in stamp and numbers, serialised once and then filled in."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from comanip.arrays import Array
from comanip.control.encoding import split_stamp

START = 4  # CDR aligns numbers from its fifth byte on


class Stencil:
    """`build` makes the message, which begins with a header, from a stamp and `size` numbers."""

    def __init__(self, build: Callable[[float, Array], Any], size: int) -> None:
        marks = np.pi + np.arange(size)
        self._raw = bytearray(serialize_message(build(0.0, marks)))
        self._slots = np.frombuffer(self._raw, "<f8", (len(self._raw) - START) // 8, START)
        self._places = np.array([np.flatnonzero(self._slots == mark).item() for mark in marks])

    def fill(self, stamp: float, numbers: Array) -> bytes:
        struct.pack_into("<iI", self._raw, START, *split_stamp(stamp))
        self._slots[self._places] = numbers
        return bytes(self._raw)
