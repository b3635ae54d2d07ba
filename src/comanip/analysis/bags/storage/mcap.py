"""An MCAP file, through the `mcap` package's stream reader, which needs no index."""

import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, get_chunk_data_stream

from comanip.analysis.bags.storage.base import CUT_SHORT, DAMAGE, Record, Storage

MAGIC = b"\x89MCAP0\r\n"
LARGEST_RECORD = 2**30  # bytes; recorders write chunks of about a megabyte

_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_DECLARATIONS: dict[int, type[Schema | Channel]] = {Opcode.SCHEMA: Schema, Opcode.CHANNEL: Channel}

Entry = tuple[int, int, bytes]  # channel, log time, serialised message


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
            self.counts.update(self._topics.get(entry[0], "") for entry in self._read_entries())

    def read(self, topics: Collection[str]) -> Iterator[Record]:
        wanted = {channel: topic for channel, topic in self._topics.items() if topic in topics}
        for channel, log_time, raw in self._read_entries():
            if channel in wanted:
                yield wanted[channel], log_time, raw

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

    def _read_entries(self) -> Iterator[Entry]:
        with self.path.open("rb") as file, suppress(*DAMAGE):
            reader = _IndexSkipper(file, emit_chunks=True, record_size_limit=LARGEST_RECORD)
            for record in reader.records:
                if isinstance(record, DataEnd):
                    return
                if isinstance(record, Chunk) and file.peek(1):
                    with self._guard_chunk():
                        yield from self._split(record)
                elif isinstance(record, Chunk):  # The file ends with it, or within it.
                    yield from self._split(record)
                elif isinstance(record, Message):
                    yield record.channel_id, record.log_time, record.data
                else:
                    self._declare(record)
        self._lose(CUT_SHORT)

    def _split(self, chunk: Chunk) -> Iterator[Entry]:
        """The package's own split takes 4 µs a message: a minute for an hour of all our topics."""
        stream, size = get_chunk_data_stream(chunk, validate_crc=True)
        block, end = stream.read(size), 0
        message, unpack_record, unpack = (
            int(Opcode.MESSAGE),
            _RECORD.unpack_from,
            _MESSAGE.unpack_from,
        )
        while end < size:
            opcode, length = unpack_record(block, end)
            start = end + _RECORD.size
            end = start + length
            if not opcode or end > size:
                raise ValueError("a record overruns its chunk")
            if opcode == message:
                channel, log_time = unpack(block, start)
                yield channel, log_time, block[start + _MESSAGE.size : end]
            elif opcode in _DECLARATIONS:
                self._declare(_DECLARATIONS[opcode].read(ReadDataStream(BytesIO(block[start:end]))))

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
