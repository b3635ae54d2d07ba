"""Reads rosbag2's SQLite storage, as far as it is sound."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp

from comanip.analysis.bags.storage.base import CUT_SHORT, Block, Record, Storage, gather
from comanip.errors import InputError

MAGIC = b"SQLite format 3\0"


class SqliteStorage(Storage):
    def __init__(self, path: Path, name: str, scratch: Path) -> None:
        super().__init__(_merge_log(path, scratch), name)
        try:
            with closing(self._connect()) as database:
                topics = database.execute("SELECT id, name, type FROM topics").fetchall()
                (page_size,) = database.execute("PRAGMA page_size").fetchone()
        except sqlite3.DatabaseError as error:
            raise InputError(f"{name} is not a rosbag2 database, or is ruined: {error}.") from error
        if self.path.stat().st_size % page_size:  # SQLite fills a last page up with zeros.
            self._lose(CUT_SHORT)
        self._topics = {number: topic for number, topic, _ in topics}
        self.types = {topic: kind for _, topic, kind in topics}
        self.counts.update(
            self._topics.get(number, "") for (number,) in self._select("topic_id FROM messages")
        )

    def read(self, topics: Collection[str]) -> Iterator[Block]:
        return gather(self._read_records(topics))

    def _read_records(self, topics: Collection[str]) -> Iterator[Record]:
        wanted = ",".join(str(int(n)) for n, topic in self._topics.items() if topic in topics)
        query = f"topic_id, timestamp, data FROM messages WHERE +topic_id IN ({wanted})"
        for number, log_time, message in self._select(query):
            yield self._topics[number], log_time, message

    def _connect(self) -> sqlite3.Connection:
        # `immutable` keeps SQLite from creating lock and log files beside the bag.
        database = sqlite3.connect(f"{self.path.resolve().as_uri()}?immutable=1", uri=True)
        # Without this, SQLite refuses the whole of a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        return database

    def _select(self, query: str) -> Iterator[tuple]:
        with closing(self._connect()) as database:
            try:
                yield from database.execute(f"SELECT {query} ORDER BY id")
            except sqlite3.DatabaseError:
                self._lose(CUT_SHORT)


def _merge_log(path: Path, scratch: Path) -> Path:
    """A killed recorder leaves its last messages in a write-ahead log. Merge it, in a copy."""
    log = path.with_name(f"{path.name}-wal")
    if not log.is_file() or not log.stat().st_size:
        return path
    copy = Path(mkdtemp(dir=scratch), path.name)
    shutil.copyfile(path, copy)
    shutil.copyfile(log, copy.with_name(log.name))
    try:
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.DatabaseError as error:
        raise InputError(f"{log} cannot be merged ({error}). Move it away to read on.") from error
    return copy
