"""What the three storage formats share."""

import struct
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from mcap.exceptions import McapError
from rosbags.rosbag1 import ReaderError
from zstandard import ZstdError

Record = tuple[str, int, bytes]  # topic, log time in ns, serialised message

# What the libraries raise on damaged bytes. lz4 raises RuntimeError, and bz2 OSError.
DAMAGE = (
    *(McapError, ReaderError, ZstdError, struct.error, RuntimeError, OSError),
    *(ValueError, KeyError, OverflowError, MemoryError),
)
BLOCK_MESSAGES = 2000
CUT_SHORT = "is cut short (truncated) or damaged: whatever follows its last whole part is lost."


@dataclass(frozen=True, eq=False)
class Block:
    """Messages in the order of writing. Message i is `data[starts[i]:ends[i]]`."""

    topics: list[str]
    topic_numbers: np.ndarray  # into `topics`
    log_times: np.ndarray  # ns
    starts: np.ndarray
    ends: np.ndarray
    data: bytes

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Block":
        topics: dict[str, int] = {}
        numbers = [topics.setdefault(topic, len(topics)) for topic, _, _ in records]
        edges = np.cumsum([0, *(len(raw) for _, _, raw in records)])
        times = np.array([time for _, time, _ in records], np.int64)
        data = b"".join(raw for _, _, raw in records)
        return cls(list(topics), np.array(numbers, int), times, edges[:-1], edges[1:], data)

    @classmethod
    def join(cls, blocks: Sequence["Block"]) -> "Block":
        topics = list(dict.fromkeys(topic for block in blocks for topic in block.topics))
        offsets = np.cumsum([0, *(len(block.data) for block in blocks)])
        parts = [
            (
                np.array([topics.index(topic) for topic in block.topics], int)[block.topic_numbers],
                *(block.log_times, block.starts + offset, block.ends + offset),
            )
            for block, offset in zip(blocks, offsets, strict=False)
        ]
        numbers, times, starts, ends = map(np.concatenate, zip(*parts, strict=True))
        return cls(topics, numbers, times, starts, ends, b"".join(block.data for block in blocks))

    def find(self, topic: str) -> np.ndarray:
        """The rows of a topic's messages."""
        number = self.topics.index(topic) if topic in self.topics else -1
        return np.flatnonzero(self.topic_numbers == number)

    def get_message(self, row: int) -> bytes:
        return self.data[self.starts[row] : self.ends[row]]

    def list_records(self, rows: np.ndarray | slice = slice(None)) -> list[Record]:
        columns = (self.topic_numbers, self.log_times, self.starts, self.ends)
        return [
            (self.topics[number], time, self.data[start:end])
            for number, time, start, end in zip(*(x[rows].tolist() for x in columns), strict=True)
        ]


def gather(records: Iterable[Record]) -> Iterator[Block]:
    records = iter(records)
    while batch := list(islice(records, BLOCK_MESSAGES)):
        yield Block.of(batch)


class Storage(ABC):
    """One file of a bag. It is only ever read."""

    ros1 = False

    def __init__(self, path: Path, name: str) -> None:
        """`name` is what the user knows the file by: `path` may be a decompressed copy."""
        self.path = path
        self.name = name
        self.types: dict[str, str] = {}
        self.foreign: dict[str, str] = {}  # topics, and their encodings that are not ROS's
        self.counts: Counter[str] = Counter()
        self.losses: list[str] = []

    @abstractmethod
    def read(self, topics: Collection[str]) -> Iterator[Block]:
        """Yield the messages on these topics, in the order in which they were written."""

    def _lose(self, what: str) -> None:
        if (loss := f"{self.name} {what}") not in self.losses:
            self.losses.append(loss)

    @contextmanager
    def _guard_chunk(self) -> Iterator[None]:
        """Go on with the next chunk if this one is damaged."""
        try:
            yield
        except DAMAGE:
            self._lose("has a damaged chunk, whose messages are lost.")
