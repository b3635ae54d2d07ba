"""What stands between a request to arm and the armed phase.

The checks must pass, the controller must start, and the wrist must follow a small turn.
"""

import math
import time
from collections.abc import Callable, Collection

from rclpy.task import Future

from comanip.control.safety.liveness import LOST_WATCHDOG
from comanip.control.safety.silence import SILENT, Silence
from comanip.control.safety.wrist_probe import WristProbe
from comanip.errors import ComanipError
from comanip.messages import Command, State
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.ros.hardware.controller_manager import ControllerSwitch
from comanip.ros.runtime.diagnostics import CHECKS, listen_for_findings
from comanip.ros.runtime.node import ComanipNode

PROBE_SERVICE = "comanip/probe"
LONGEST_STEP = 0.25  # s between calls of `advance`; the rest is our own stall
LONGEST_PROBE = 15.0  # s in which the clock stands still; an old request must never arm later
IGNORES_TARGETS = (
    "The controller ignores its targets: the wrist did not follow a small turn. Let go of the "
    "arm, and see the controller's log."
)
TOUCHED = (
    "Something holds or moves the hand, so its wrist was not turned: let go. If nothing does, the "
    "controller ignores its targets."
)
STILL, LONGEST_SETTLING = 0.005, 2.0  # m/s, s; a load that changed meanwhile moves the hand
FRESH_ROUNDS = 2  # of checks after a start; the first may still tell of the time before it
WATCHDOG = "watchdog"
NO_WATCHDOG = SILENT.format(WATCHDOG)


class Arming:
    """The watchdog runs the checks, so that none of them can delay a command."""

    def __init__(self, node: ComanipNode) -> None:
        self.following = Finding(f.FOLLOWING, Level.UNJUDGED, "It is tried at each arming.")
        self._config, self._loop = node.config, node.loop
        self._findings: list[Finding] = []
        self._failed: set[str] = set()  # the checks among them that are errors
        self._silence = Silence(LONGEST_STEP)
        self._outcome: Future | None = None  # of the attempt that is under way
        self._starting: ControllerSwitch | None = None
        self._rounds_owed = 0
        self._may_be_stopped = False
        self._probe: WristProbe | None = None
        self._then: Callable[[], object] = lambda: None
        self._now = self._clock_last_moved = self._settling_since = 0.0
        listen_for_findings(node, CHECKS, self._note)

    @property
    def watchdog(self) -> Finding:
        if self._silence.measure(WATCHDOG) > LOST_WATCHDOG:
            return Finding(WATCHDOG, Level.ERROR, NO_WATCHDOG)
        return Finding(WATCHDOG, Level.OK, "Alive.")

    @property
    def busy(self) -> str:
        """Why no probe can start now. Empty if one can."""
        return "The controller is being tried already: wait a moment." if self._outcome else ""

    def may_command(self, already: bool) -> bool:
        """By the last checks, however old: a silent watchdog is no reason to drop the hold."""
        checks = f.BEFORE_COMMANDING if already else f.BEFORE_FIRST_COMMAND
        return bool(self._findings) and checks.isdisjoint(self._failed)

    def find_problem(self, checks: Collection[str] | None = None) -> str:
        """All that fails among these checks, or among all. Empty if nothing does."""
        if self.watchdog.level is Level.ERROR:
            return NO_WATCHDOG
        return " ".join(self._list_errors(checks))

    def find_stop(self) -> str:
        """That the controller is stopped, by the last checks. Empty if it is not."""
        stopped = (Level.WARN, Level.ERROR)
        found = (one for one in self._findings if one.check == f.ACTIVE and one.level in stopped)
        return next((one.message for one in found), "")

    def attempt(self, then: Callable[[], object], switch: ControllerSwitch | None = None) -> Future:
        """Start the controller if there is a `switch`, then probe it, then call `then`.

        The future gives why one of them failed, or else ''.
        """
        self._outcome, self._clock_last_moved = Future(), time.monotonic()
        self._then, self._starting, self._settling_since = then, switch, self._now
        if switch:
            is_stopped = self._may_be_stopped or switch.has_stopped or self.find_stop()
            self._rounds_owed, self._may_be_stopped = FRESH_ROUNDS if is_stopped else 0, False
            switch.start()  # Even if it runs: that shows that the manager would answer a stop.
        return self._outcome

    def note_fault(self, cause: str) -> None:
        self._may_be_stopped = True  # by the watchdog
        self.cancel(cause)

    def turn(self, command: Command, state: State) -> Command:
        return self._probe.turn(command, state) if self._probe else command

    def advance(self, now: float, state: State | None) -> None:
        """Let time pass on the node's clock, and take an attempt a step further."""
        self._silence.advance(now)
        if now != self._now:
            self._now, self._clock_last_moved = now, time.monotonic()
        if not (self._outcome and state):
            return
        if time.monotonic() - self._clock_last_moved > LONGEST_PROBE:
            self.cancel("Time stood still while the controller was tried: check the clock.")
        elif self._probe:
            self._conclude(self._probe)
        elif self._starting and self._starting.refusal:
            self.cancel(f"{self._starting.refusal} `comanip doctor` says more.")
        elif self.watchdog.level is Level.ERROR:
            self.cancel(NO_WATCHDOG)
        elif self._starting and (self._starting.is_starting or self._rounds_owed):
            self._settling_since = now
        elif math.hypot(*state.velocity) < STILL or now - self._settling_since > LONGEST_SETTLING:
            self._probe = WristProbe(self._config, state)

    def cancel(self, reason: str) -> None:
        if outcome := self._outcome:
            self._outcome = self._starting = self._probe = None
            outcome.set_result(reason)
            self._loop.resume_tasks()

    def _conclude(self, probe: WristProbe) -> None:
        if probe.is_touched:
            self.cancel(TOUCHED)
        elif probe.followed is False:
            self.following = Finding(f.FOLLOWING, Level.ERROR, IGNORES_TARGETS)
            self.cancel(IGNORES_TARGETS)
        elif probe.followed:
            self.following = Finding(f.FOLLOWING, Level.OK, "The wrist followed a small turn.")
            try:
                self._then()
            except ComanipError as error:
                self.cancel(str(error))
            else:
                self.cancel("")

    def _note(self, findings: list[Finding]) -> None:
        self._findings = findings
        self._failed = {finding.check for finding in findings if finding.level is Level.ERROR}
        self._silence.hear(WATCHDOG)
        if self._starting and not self._starting.is_starting:
            self._rounds_owed = max(self._rounds_owed - 1, 0)

    def _list_errors(self, checks: Collection[str] | None) -> list[str]:
        return [
            finding.message
            for finding in self._findings
            if finding.level is Level.ERROR
            and (finding.check in checks if checks else finding.check not in f.NO_OBSTACLES)
        ]
