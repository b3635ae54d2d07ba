"""An MCAP file, through the `mcap` package's stream reader, which needs no index."""

import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, get_chunk_data_stream
from numpy.lib.stride_tricks import sliding_window_view

from comanip.analysis.bags.storage.base import (
    BLOCK_MESSAGES,
    CUT_SHORT,
    DAMAGE,
    Block,
    Record,
    Storage,
    gather,
)

MAGIC = b"\x89MCAP0\r\n"
LARGEST_RECORD = 2**30  # bytes; recorders write chunks of about a megabyte

_LENGTH = struct.Struct("<xQ")  # after a record's opcode
_MESSAGE = np.dtype(
    [
        ("opcode", "u1"),
        ("length", "<i8"),
        ("channel", "<u2"),
        ("", "V4"),
        ("time", "<i8"),
        ("", "V8"),
    ]
)
_DECLARATIONS: dict[int, type[Schema | Channel]] = {Opcode.SCHEMA: Schema, Opcode.CHANNEL: Channel}


class _IndexSkipper(StreamReader):
    def _read_record(self, opcode: int, length: int) -> McapRecord | None:
        """Parsing each chunk's index of messages would take longer than reading them."""
        return None if opcode == Opcode.MESSAGE_INDEX else super()._read_record(opcode, length)


class McapStorage(Storage):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._schemas: dict[int, str] = {}
        self._topics: dict[int, str] = {}
        if not self._read_summary():
            for block in self._read_blocks(None):
                counts = np.bincount(block.topic_numbers, minlength=len(block.topics)).tolist()
                for topic, count in zip(block.topics, counts, strict=True):
                    self.counts[topic] += count

    def read(self, topics: Collection[str]) -> Iterator[Block]:
        return self._read_blocks(topics)

    def _read_summary(self) -> bool:
        """A file that was closed ends with its topics and counts, which spares a pass over it."""
        with self.path.open("rb") as file, suppress(*DAMAGE):
            summary = SeekingReader(file, record_size_limit=LARGEST_RECORD).get_summary()
            if summary and summary.statistics and summary.schemas:
                for record in (*summary.schemas.values(), *summary.channels.values()):
                    self._declare(record)
                for channel, count in summary.statistics.channel_message_counts.items():
                    self.counts[self._topics.get(channel, "")] += count
        return bool(self.counts)

    def _read_blocks(self, topics: Collection[str] | None) -> Iterator[Block]:
        loose: list[Record] = []  # messages outside any chunk
        with self.path.open("rb") as file, suppress(*DAMAGE):
            reader = _IndexSkipper(file, emit_chunks=True, record_size_limit=LARGEST_RECORD)
            for record in reader.records:
                if isinstance(record, Chunk | DataEnd) or len(loose) == BLOCK_MESSAGES:
                    yield from gather(loose)
                    loose = []
                if isinstance(record, DataEnd):
                    return
                if isinstance(record, Chunk) and file.peek(1):
                    with self._guard_chunk():
                        yield from self._split(record, topics)
                elif isinstance(record, Chunk):  # The file ends with it, or within it.
                    yield from self._split(record, topics)
                elif isinstance(record, Message):
                    topic = self._topics.get(record.channel_id, "")
                    if topics is None or topic in topics:
                        loose.append((topic, record.log_time, record.data))
                else:
                    self._declare(record)
        yield from gather(loose)
        self._lose(CUT_SHORT)

    def _split(self, chunk: Chunk, topics: Collection[str] | None) -> Iterator[Block]:
        """The package's own split takes 4 µs a message: a minute for an hour of all our topics."""
        stream, size = get_chunk_data_stream(chunk, validate_crc=True)
        data, edges, end, read_length = stream.read(size), [0], 0, _LENGTH.unpack_from
        last = len(data) - _LENGTH.size
        while end <= last:
            end += read_length(data, end)[0] + _LENGTH.size
            edges.append(end)
        bounds = np.array(edges[: len(edges) - (end > len(data))])
        raw = np.frombuffer(data, np.uint8)
        opcodes = raw[bounds[:-1]]
        whole = len(opcodes) if opcodes.all() else int(opcodes.argmin())
        for index in np.flatnonzero(np.isin(opcodes[:whole], list(_DECLARATIONS))):
            body = BytesIO(data[bounds[index] + _LENGTH.size : bounds[index + 1]])
            self._declare(_DECLARATIONS[opcodes[index]].read(ReadDataStream(body)))
        is_message = (opcodes == Opcode.MESSAGE) & (np.diff(bounds) >= _MESSAGE.itemsize)
        if len(rows := np.flatnonzero(is_message[:whole])):
            heads = sliding_window_view(raw, _MESSAGE.itemsize)[bounds[rows]].view(_MESSAGE)[:, 0]
            channels = [c for c, topic in self._topics.items() if topics is None or topic in topics]
            names = list(dict.fromkeys(self._topics[channel] for channel in channels))
            numbers = np.full(2**16, -1, np.int32)
            numbers[channels] = [names.index(self._topics[channel]) for channel in channels]
            kept = (numbers := numbers[heads["channel"]]) >= 0
            starts, ends = bounds[rows[kept]] + _MESSAGE.itemsize, bounds[rows[kept] + 1]
            if kept.any():
                yield Block(names, numbers[kept], heads["time"][kept], starts, ends, data)
        if end != size or whole < len(opcodes):
            raise ValueError("a record overruns its chunk")

    def _declare(self, record: object) -> None:
        if isinstance(record, Schema):
            self._schemas[record.id] = record.name
        elif isinstance(record, Channel):
            self._topics[record.id] = record.topic
            kind = self._schemas.get(record.schema_id, "")
            if record.message_encoding == "ros1":  # as `mcap convert` makes of a ROS 1 bag
                self.ros1, kind = True, kind.replace("/", "/msg/")
            elif record.message_encoding != "cdr":
                self.foreign[record.topic], kind = record.message_encoding, ""
            self.types[record.topic] = kind
