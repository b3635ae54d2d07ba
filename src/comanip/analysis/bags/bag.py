"""A bag of any kind, as one stream of messages. Needs no ROS, and never writes to the bag."""

import heapq
import shutil
import struct
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from comanip.analysis.bags.files import find_bags, list_files
from comanip.analysis.bags.storage import mcap, ros1, sqlite
from comanip.analysis.bags.storage.base import Block, Record, Storage
from comanip.errors import InputError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MIXED_WITHIN = 10_000  # messages
CLOCK_RESET = 10**9  # ns back, from which on the log times count as having started again
JOINED_BYTES = 12_000_000  # half a minute of joint states and wrenches at 1 kHz
_WHEN = itemgetter(0, 1)

Sieve = Callable[[Block], Iterable[Any]]  # gives records, whose messages may be decoded


class Bag:
    """Open one with `open_bag`. `losses` says what could not be read, and grows while reading."""

    def __init__(self, path: Path, scratch: Path) -> None:
        files = list_files(path)
        self.path = path
        self.notes = files.notes
        self._losses = files.losses
        self._storages = self._open_all(files.paths, scratch)
        self.ros1 = self._storages[0].ros1
        self.counts: Counter[str] = sum((part.counts for part in self._storages), Counter())
        self.types = {
            topic: kind
            for part in self._storages
            for topic, kind in part.types.items()
            if self.counts[topic]
        }
        self.foreign = {t: name for part in self._storages for t, name in part.foreign.items()}
        if files.expected is not None and self.counts.total() < files.expected:
            self._losses.append(
                f"The metadata counts {files.expected:,} messages, "
                f"and only {self.counts.total():,} are there."
            )
        self._undecodable: Counter[str] = Counter()

    @property
    def losses(self) -> list[str]:
        return [
            *(loss for part in self._storages for loss in part.losses),
            *self._losses,
            *(f"Damaged messages on {topic} are left out." for topic in self._undecodable),
        ]

    def read(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield (topic, log time in ns, serialised message), in the order of recording."""
        for block in self._read_blocks(topics):
            yield from block.list_records()

    def merge(self, topics: Collection[str], others: Collection[str], sift: Sieve) -> Iterator[Any]:
        """What `sift` makes of two sets of topics, by log time, however the file orders them."""

        def read(topics: Collection[str]) -> Iterator[Any]:
            return chain.from_iterable(map(sift, _join_blocks(self._read_blocks(topics))))

        both = {*topics, *others}
        firsts = islice(self.read(both), MIXED_WITHIN)
        turns = groupby(topic in others for topic, _, _ in firsts)
        if not others or len(list(islice(turns, 10))) == 10:
            return read(both)  # A recorder mixes them itself, which spares a second pass.
        merged = heapq.merge(_count_resets(read(topics)), _count_resets(read(others)), key=_WHEN)
        return map(itemgetter(2), merged)

    def encode(self, topic: str, message: Any) -> bytes:
        store = load_typestore(self.ros1)
        serialize = store.serialize_ros1 if self.ros1 else store.serialize_cdr
        return bytes(serialize(message, self.types[topic]))

    def decode(self, topic: str, raw: bytes) -> Any | None:
        """Return a standard message's fields or, if it is damaged, None and note the loss."""
        store = load_typestore(self.ros1)
        try:
            if self.ros1:
                return store.deserialize_ros1(raw, self.types[topic])
            # Not `deserialize_cdr`, which refuses the spare bytes that rclpy leaves at the end.
            kind = store.get_msgdef(self.types[topic])
            deserialize = kind.deserialize_cdr_le if raw[1] else kind.deserialize_cdr_be
            return deserialize(raw[4:], 0, kind.cls, store)[0]
        except (SerdeError, struct.error, ValueError, AssertionError, IndexError):
            self._undecodable[topic] += 1
            return None

    def peek(self, topic: str, count: int) -> list[tuple[int, Any]]:
        """Return the first messages on a topic, decoded, each after its log time in ns."""
        records = islice(self.read([topic]), min(count, self.counts[topic]))
        decoded = [(log_time, self.decode(topic, raw)) for _, log_time, raw in records]
        return [(log_time, message) for log_time, message in decoded if message is not None]

    def list_topics(self, ros_type: str) -> list[str]:
        """The topics of a type that have messages, the busiest first."""
        return [
            topic for topic, _ in self.counts.most_common() if self.types.get(topic) == ros_type
        ]

    def _read_blocks(self, topics: Collection[str]) -> Iterator[Block]:
        for block in chain.from_iterable(part.read(topics) for part in self._storages):
            is_packed = not self.ros1 and block.get_message(0).startswith(ZSTD_MAGIC)
            yield Block.of(list(self._unpack(block))) if is_packed else block

    def _unpack(self, block: Block) -> Iterator[Record]:
        """rosbag2 can compress each message by itself."""
        decompressor = zstandard.ZstdDecompressor()
        for topic, log_time, packed in block.list_records():
            try:
                yield topic, log_time, decompressor.decompressobj().decompress(packed)
            except zstandard.ZstdError:
                self._undecodable[topic] += 1

    def _open_all(self, paths: list[Path], scratch: Path) -> list[Storage]:
        storages, problems = [], []
        for path in paths:
            try:
                storages.append(self._open(path, path.name, scratch))
            except InputError as error:
                problems.append(str(error))
        if not storages:
            raise InputError(f"Cannot read {self.path}. {problems[0]}")
        self._losses += problems
        return storages

    def _open(self, path: Path, name: str, scratch: Path) -> Storage:
        with path.open("rb") as file:
            start = file.read(16)
        if start.startswith(mcap.MAGIC):
            return mcap.McapStorage(path, name)
        if start.startswith(sqlite.MAGIC):
            return sqlite.SqliteStorage(path, name, scratch)
        if start.startswith(ros1.MAGIC):
            return ros1.Ros1Storage(path, name)
        if start.startswith(ZSTD_MAGIC) and path.parent != scratch:
            return self._open(self._decompress(path, scratch / name), name, scratch)
        raise InputError(
            f"{name} is {'not an MCAP, SQLite or ROS 1 bag file' if start else 'empty'}."
        )

    def _decompress(self, packed: Path, plain: Path) -> Path:
        with zstandard.open(packed) as source, plain.open("wb") as target:
            try:
                shutil.copyfileobj(source, target)
            except zstandard.ZstdError:
                self._losses.append(f"{packed.name} is damaged, and is read up to the damage.")
        return plain


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a rosbag2 folder, one of its files, or a ROS 1 bag."""
    bags = find_bags([path])
    if len(bags) > 1:
        raise InputError(f"{path} holds {len(bags)} bags: name one of them, such as {bags[0]}.")
    with TemporaryDirectory(prefix="comanip-") as scratch:
        yield Bag(bags[0], Path(scratch))


def _join_blocks(blocks: Iterator[Block]) -> Iterator[Block]:
    batch: list[Block] = []
    size = 0
    for block in blocks:
        batch.append(block)
        if (size := size + len(block.data)) > JOINED_BYTES:
            yield Block.join(batch)
            batch, size = [], 0
    if batch:
        yield Block.join(batch)


def _count_resets(records: Iterator[Record]) -> Iterator[tuple[int, int, Record]]:
    """Put a key before each record that keeps rising when the recorder's clock starts again."""
    resets = last = 0
    for record in records:
        resets += record[1] < last - CLOCK_RESET
        last = record[1]
        yield resets, last, record


@cache
def load_typestore(ros1: bool = False) -> Typestore:
    """The standard types. Those that we use are the same in every ROS 2 distribution."""
    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
