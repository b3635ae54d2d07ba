"""What the three storage formats share."""

import struct
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcap.exceptions import McapError
from rosbags.rosbag1 import ReaderError
from zstandard import ZstdError

Record = tuple[str, int, bytes]  # topic, log time in ns, serialised message

# What the libraries raise on damaged bytes. lz4 raises RuntimeError, and bz2 OSError.
DAMAGE = (
    *(McapError, ReaderError, ZstdError, struct.error, RuntimeError, OSError),
    *(ValueError, KeyError, OverflowError, MemoryError),
)
CUT_SHORT = "is cut short (truncated) or damaged: whatever follows its last whole part is lost."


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
    def read(self, topics: Collection[str]) -> Iterator[Record]:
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
