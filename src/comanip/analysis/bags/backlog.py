"""Commands and wrenches, left undecoded until a trial turns out to need them."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from comanip.analysis.bags.bag import Bag
from comanip.analysis.bags.bulk import Decoded
from comanip.analysis.bags.sieve import FORCE_INTERVAL, decode_ours
from comanip.analysis.bags.wrench import WrenchReader
from comanip.analysis.trials import Trial
from comanip.errors import InputError
from comanip.messages import Command, Path, State
from comanip.messages.encoding import read_stamp, read_vector
from comanip.messages.topics import TOPICS

CAPACITY = 200_000  # messages: the longest trial's, with all three topics at 1 kHz
KEPT = 3000  # of them after a trial, as the next one's lead-in
LEAD_IN = 0.3  # s

Entry = tuple[str, int, Any]  # topic, log time in ns, and a State, a Path or a serialised message


class Backlog:
    def __init__(self, bag: Bag, wrench: WrenchReader | None) -> None:
        self._bag = bag
        self._wrench = wrench
        self._entries: deque[Entry] = deque(maxlen=CAPACITY)

    def add(self, topic: str, log_time: int, message: State | Path | bytes | Decoded) -> tuple[()]:
        self._entries.append((topic, log_time, message))
        return ()

    def fill(self, trial: Trial) -> None:
        """Give a trial that has just ended its forces, its commands and its latency."""
        sampled, planned, force_time = None, False, 0.0
        for (topic, log_time, raw), state in self._select(trial):
            if raw is state:
                if trial.goals and state.stamp <= trial.goals[0].stamp:
                    sampled = log_time
            elif isinstance(raw, Path):
                planned = planned or any(raw is path for path in trial.paths)
            elif self._wrench and topic == self._wrench.topic:
                if (wrench := self._read_wrench(topic, raw)) is None:
                    continue
                time = wrench.stamp or log_time / 1e9
                if not 0 <= time - force_time < FORCE_INTERVAL / 2:
                    force_time = time
                    if force := self._wrench.read(wrench, state):
                        trial.forces.append(force)
            else:
                with suppress(InputError):  # Anyone can publish on the topic.
                    if (command := decode_ours(self._bag, TOPICS[Command], topic, raw)) is None:
                        continue
                    trial.commands.append(command)
                    # By the recorder's clock, since a simulation's stands still during a solve.
                    if (
                        planned
                        and sampled is not None
                        and trial.latency is None
                        and command.stiffness[:3].any()
                    ):
                        trial.latency = (log_time - sampled) / 1e9
        for _ in range(len(self._entries) - KEPT):
            self._entries.popleft()

    def _read_wrench(self, topic: str, raw: bytes | Decoded) -> Decoded | None:
        if isinstance(raw, Decoded):
            return raw
        ros = self._bag.decode(topic, raw)
        return ros and Decoded(ros, read_stamp(ros.header.stamp), read_vector(ros.wrench.force))

    def _select(self, trial: Trial) -> Iterator[tuple[Entry, State]]:
        """Yield each entry of the trial, with the latest state."""
        states = {id(state) for state in trial.states if state.stamp >= trial.stamp - LEAD_IN}
        latest = None
        for entry in self._entries:
            if isinstance(entry[2], State):
                latest = entry[2] if id(entry[2]) in states else None
            if latest:
                yield entry, latest
