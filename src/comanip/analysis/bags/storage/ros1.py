"""A ROS 1 bag, through `rosbags`, one chunk at a time."""

from collections.abc import Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from rosbags.rosbag1.reader import Header, Reader, RecordType, read_bytes, read_uint32

from comanip.analysis.bags.storage.base import DAMAGE, Block, Record, Storage, gather
from comanip.errors import InputError

MAGIC = b"#ROSBAG V2.0\n"


class _ChunkReader(Reader):
    def read_index_data(self, pos: int, indexes: Any) -> None:
        """Skip the index of messages: for an hour at 1 kHz it takes 500 MB a topic."""


class Ros1Storage(Storage):
    ros1 = True

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        try:
            with _ChunkReader(path) as reader:
                self._chunks = sorted(reader.chunks.values(), key=lambda chunk: chunk.datapos)
                self._topics = {link.id: link.topic for link in reader.connections}
                self.types = {link.topic: link.msgtype for link in reader.connections}
                for chunk in reader.chunk_infos:
                    for link, count in chunk.connection_counts.items():
                        self.counts[self._topics[link]] += count
        except DAMAGE as error:
            raise InputError(
                f"{name} is cut short (truncated) or damaged, and has no usable index. "
                "Run `rosbag reindex` on a copy."
            ) from error

    def read(self, topics: Collection[str]) -> Iterator[Block]:
        return gather(self._read_records(topics))

    def _read_records(self, topics: Collection[str]) -> Iterator[Record]:
        wanted = {link: topic for link, topic in self._topics.items() if topic in topics}
        with self.path.open("rb") as file:
            for chunk in self._chunks:
                with self._guard_chunk():
                    file.seek(chunk.datapos)
                    block = chunk.decompressor(read_bytes(file, chunk.datasize))
                    records = BytesIO(block)
                    while records.tell() < len(block):
                        header = Header.read(records)
                        raw = read_bytes(records, read_uint32(records))
                        topic = wanted.get(header.get_uint32("conn"))
                        if topic and header.get_uint8("op") == RecordType.MSGDATA:
                            yield topic, header.get_time("time"), raw
