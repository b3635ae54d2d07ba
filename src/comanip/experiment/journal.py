"""How far one participant has got. Lines are only ever added, and each is on the disk at once."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import filelock

from comanip.errors import InputError
from comanip.experiment.protocol import PlannedTrial, Protocol

JOURNAL_VERSION = 1


class Journal:
    """`counted` gives, for each trial that is done, the attempt that counts."""

    def __init__(self, protocol: Protocol, participant: int) -> None:
        folder = protocol.path.with_name(f"{protocol.path.stem}-progress")
        self.path = folder / f"participant-{participant}.jsonl"
        self.participant = participant
        self.trials = protocol.plan(participant)
        self.start: list[float] | None = None if protocol.start is None else protocol.start.tolist()
        self.attempts: Counter[int] = Counter()
        self.counted: dict[int, int] = {}
        self.discarded: set[int] = set()
        self.last_done = 0
        self._protocol = protocol
        self._fingerprint = _take_fingerprint(protocol, self.trials)
        self._whole_bytes = 0
        if self.path.exists():
            self._read()

    @property
    def pending(self) -> list[PlannedTrial]:
        settled = self.counted.keys() | self.discarded
        return [trial for trial in self.trials if trial.cue.trial not in settled]

    def list_void(self) -> list[tuple[int, int]]:
        """Each attempt that was cued and does not count, after its trial."""
        return [
            (trial, attempt)
            for trial, count in self.attempts.items()
            for attempt in range(1, count + 1)
            if attempt != self.counted.get(trial)
        ]

    def note(self, event: str, **facts: Any) -> None:
        """`event` is start, cued, done, repeat or discard."""
        entries = [{"event": event, **facts, "time": datetime.now().astimezone().isoformat()}]
        if not self._whole_bytes:
            header = {"journal_version": JOURNAL_VERSION, "fingerprint": self._fingerprint}
            entries.insert(0, header)
        text = "".join(json.dumps(entry) + "\n" for entry in entries).encode()
        with self.path.open("ab") as file:
            file.truncate(self._whole_bytes)  # A line that a crash cut short was never acted on.
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        self._whole_bytes += len(text)
        self._apply(entries[-1])

    def _read(self) -> None:
        content = self.path.read_bytes()
        self._whole_bytes = content.rfind(b"\n") + 1
        for number, line in enumerate(content[: self._whole_bytes].splitlines(), start=1):
            try:
                if line.strip():
                    (self._check_header if number == 1 else self._apply)(json.loads(line))
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"{self.path}, line {number}, is damaged ({error!r}). Restore the file, or "
                    "remove that line."
                ) from error

    def _check_header(self, header: dict[str, Any]) -> None:
        if header["journal_version"] > JOURNAL_VERSION:
            raise InputError(f"{self.path} was written by a newer comanip: upgrade to go on.")
        if header["fingerprint"] != self._fingerprint:
            raise InputError(
                f"{self._protocol.path} or its goals have changed since participant "
                f"{self.participant} began, as {self.path} shows. Restore them to go on. To begin "
                "again with the new ones, use another number."
            )

    def _apply(self, entry: dict[str, Any]) -> None:
        match entry["event"]:
            case "start":
                x, y, z = map(float, entry["position"])
                self.start = [x, y, z]
            case "cued":
                self.attempts[int(entry["trial"])] = int(entry["attempt"])
            case "done":
                self.last_done = int(entry["trial"])
                self.counted[self.last_done] = int(entry["attempt"])
            case "repeat":
                self.counted.pop(entry["trial"], None)
                self.discarded.discard(entry["trial"])
            case "discard":
                self.counted.pop(entry["trial"], None)
                self.discarded.add(entry["trial"])
            case other:
                raise ValueError(f"there is no event {other!r}")


@contextmanager
def open_journal(protocol: Protocol, participant: int) -> Iterator[Journal]:
    """For writing, by this process alone."""
    path = Journal(protocol, participant).path
    path.parent.mkdir(exist_ok=True)
    lock = filelock.FileLock(path.with_name(f".{path.stem}.lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another `comanip operate` is running participant {participant}: leave that one first."
        ) from None
    try:
        yield Journal(protocol, participant)
    finally:
        lock.release()


def _take_fingerprint(protocol: Protocol, trials: Sequence[PlannedTrial]) -> str:
    """Of what the participant is asked to do. Comments and rests may change."""
    conditions = {
        name: (condition.task, condition.strategy, condition.begin, condition.known_goals)
        for name, condition in protocol.design.conditions.items()
    }
    asked = [
        (
            t.condition,
            t.cue.goal,
            t.cue.practice,
            [round(x, 5) for x in (*t.cue.position, t.cue.width)],
        )
        for t in trials
    ]
    start = None if protocol.start is None else protocol.start.round(5).tolist()
    return hashlib.sha256(json.dumps([conditions, asked, start]).encode()).hexdigest()[:16]
