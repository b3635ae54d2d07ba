"""The words of `comanip operate --protocol`."""

import threading
from collections.abc import Callable
from typing import Any

from comanip.cli.console import Console, Word, describe_trial
from comanip.errors import ComanipError, InputError, RefusedError
from comanip.experiment.conductor import Conductor
from comanip.experiment.controls import Controls, Status
from comanip.experiment.journal import Journal
from comanip.experiment.protocol import Protocol
from comanip.messages import Request

# The protocol itself sets or does these.
TAKEN_OVER = (
    *("handover", "return", "teach", "edge", "forget", "load"),
    *("participant", "condition", "task", "strategy"),
)


class ProtocolConsole(Console):
    """In a script `go` plays its block before it answers. At a keyboard a thread plays it."""

    def __init__(
        self,
        controls: Controls,
        script: bool,
        protocol: Protocol,
        journal: Journal,
        show: Callable[[str], object],
    ) -> None:
        super().__init__(controls, script)
        self.conductor = conductor = Conductor(protocol, journal, controls, self._report)
        self._show = show
        self._player: threading.Thread | None = None
        self.words = {
            "go": Word("", "Begin the next block, or go on after a stop or a fault.", self._go),
            **{name: word for name, word in self.words.items() if name not in TAKEN_OVER},
            "stop": Word(
                "", "End the motion, and pause. Also Enter alone.", self._halt(Request.STOP)
            ),
            "disarm": Word("", "Hold softly, and pause. Also Ctrl-C.", self._halt(Request.DISARM)),
            "repeat": Word(
                "[TRIAL]",
                "Play the last trial again, or this one.",
                lambda number="": conductor.repeat(_read_trial(number)),
            ),
            "discard": Word(
                "[TRIAL]",
                "Leave the last trial out, or this one.",
                lambda number="": conductor.discard(_read_trial(number)),
            ),
        }
        conductor.prepare()

    def describe_setting(self, status: Status) -> str:
        waits = "" if self._is_playing or not self.conductor.journal.pending else " | type `go`"
        who = f"participant {self.conductor.journal.participant}"
        return f"{who} | {self.conductor.describe_progress()} | {status['condition'] or '-'}{waits}"

    @property
    def _is_playing(self) -> bool:
        return bool(self._player and self._player.is_alive())

    def _go(self) -> str:
        if self._is_playing:
            raise RefusedError("The block is under way.")
        self.conductor.resume()
        if self._script or not self.conductor.journal.pending:
            self.conductor.run_block()
            return self.conductor.describe_next()
        self._player = threading.Thread(target=self._play, daemon=True)
        self._player.start()
        return "Enter stops, and Ctrl-C disarms."

    def _play(self) -> None:
        try:
            self.conductor.run_block()
        except (ComanipError, OSError) as error:
            self._show(f"The protocol is paused. {error}")
        self._show(self.conductor.describe_next())

    def _halt(self, request: Request) -> Callable[[], str]:
        def halt() -> str:
            try:
                self._controls.call(request.value)
            finally:
                self.conductor.pause()
            answer = self._controls.call(request.value)  # for a motion that began meanwhile
            if self._player:
                self._player.join()
            return answer

        return halt

    def _report(self, news: str, figures: dict[str, Any] | None) -> None:
        self._show(describe_trial(figures) if figures else news)


def _read_trial(number: str) -> int | None:
    if number and not (number.isdecimal() and len(number) < 10):
        raise InputError(f"{number!r} is not a trial's number.")
    return int(number) if number else None
