"""Decodes a stream's messages many at a time, where they differ only in their numbers."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from comanip.analysis.bags.bag import Bag
from comanip.analysis.bags.storage.base import Block
from comanip.arrays import Array

FIRST_MARK = np.pi
STAMP = slice(4, 12)  # bytes, after CDR's header or ROS 1's sequence number


class Decoded(NamedTuple):
    """A message that is like `example` in all but its stamp and its floats, in their order."""

    example: Any
    stamp: float
    numbers: Array


@dataclasses.dataclass(frozen=True, eq=False)
class Run:
    """Those of a block's messages on one topic that are alike. `rows` says which they are.

    `marked` is `example` with FIRST_MARK + i in the place of its float number i.
    """

    example: Any
    marked: Any
    rows: np.ndarray
    stamps: Array
    numbers: Array


def decode_run(bag: Bag, block: Block, topic: str) -> Run | None:
    """For a topic whose messages begin with a header.

    One message is serialised again with marks for its floats. Where the marks land says where the
    floats of all like it lie, so nothing here knows a message's definition.
    """
    rows = block.find(topic)
    if not len(rows):
        return None
    sizes = block.ends[rows] - block.starts[rows]
    rows = rows[sizes == (size := np.sort(sizes)[len(sizes) // 2])]
    raw = block.get_message(rows[len(rows) // 2])
    if (example := bag.decode(topic, raw)) is None:
        return None
    marks: list[float] = []
    template = bag.encode(topic, marked := _mark(example, marks))
    places = np.array([template.find(np.float64(mark).tobytes()) for mark in marks], int)
    if len(template) > size or not marks:
        return None
    floats = (places[:, None] + np.arange(8)).ravel()
    usual = np.frombuffer(template, np.uint8)
    is_fixed = usual != 0  # Padding may hold anything.
    is_fixed[floats] = is_fixed[STAMP] = is_fixed[: STAMP.start * bag.ros1] = False
    messages = sliding_window_view(np.frombuffer(block.data, np.uint8), size)[block.starts[rows]]
    is_alike = ~((messages[:, : len(usual)] ^ usual) & (255 * is_fixed).astype(np.uint8)).any(
        axis=1
    )
    if not is_alike.any():
        return None
    if not is_alike.all():
        rows, messages = rows[is_alike], messages[is_alike]
    seconds, nanoseconds = messages[:, STAMP].copy().view("<i4").T
    numbers = np.column_stack([messages[:, at : at + 8].view("<f8")[:, 0] for at in places])
    return Run(example, marked, rows, seconds + nanoseconds.astype(np.uint32) / 1e9, numbers)


def _mark(value: Any, marks: list[float]) -> Any:
    """A copy in which each float is another, which is added to `marks`."""
    if isinstance(value, float):
        marks.append(FIRST_MARK + len(marks))
        return marks[-1]
    if isinstance(value, np.ndarray) and value.dtype == float:
        return np.array([_mark(0.0, marks) for _ in value], float)
    if isinstance(value, list):
        return [_mark(item, marks) for item in value]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value))
        return dataclasses.replace(value, **{n: _mark(getattr(value, n), marks) for n in names})
    return value
