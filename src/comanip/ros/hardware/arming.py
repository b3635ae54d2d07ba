"""What stands between a request to arm and the armed phase: the checks, and the wrist probe."""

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
from comanip.ros.runtime.diagnostics import CHECKS, listen_for_findings
from comanip.ros.runtime.node import ComanipNode

PROBE_SERVICE = "comanip/probe"
LONGEST_STEP = 0.25  # s between calls of `advance`; the rest is our own stall
LONGEST_PROBE = 15.0  # s in which the clock stands still; an old request must never arm later
IGNORES_TARGETS = (
    "The controller ignores its targets: the wrist did not follow a small turn. Let go of the "
    "arm, and see that `ros2 control list_controllers` shows the controller as active."
)
WATCHDOG = "watchdog"
NO_WATCHDOG = SILENT.format(WATCHDOG)


class Arming:
    """The watchdog runs the checks, so that none of them can delay a command."""

    def __init__(self, node: ComanipNode) -> None:
        self.following = Finding(f.FOLLOWING, Level.OK, "It is tried at each arming.")
        self._config, self._loop = node.config, node.loop
        self._findings: list[Finding] = []
        self._silence = Silence(LONGEST_STEP)
        self._probe: WristProbe | None = None
        self._outcome = Future()
        self._then: Callable[[], object] = lambda: None
        self._now = self._clock_last_moved = 0.0
        listen_for_findings(node, CHECKS, self._note)

    @property
    def watchdog(self) -> Finding:
        if self._silence.measure(WATCHDOG) > LOST_WATCHDOG:
            return Finding(WATCHDOG, Level.ERROR, NO_WATCHDOG)
        return Finding(WATCHDOG, Level.OK, "Alive.")

    @property
    def busy(self) -> str:
        """Why no probe can start now. Empty if one can."""
        return "The controller is being tried already: wait a moment." if self._probe else ""

    def may_command(self, already: bool) -> bool:
        """By the last checks, however old: a silent watchdog is no reason to drop the hold."""
        checks = f.BEFORE_COMMANDING if already else f.BEFORE_FIRST_COMMAND
        return bool(self._findings) and not self._list_errors(checks)

    def find_problem(self, checks: Collection[str] | None = None) -> str:
        """All that fails among these checks, or among all. Empty if nothing does."""
        if self.watchdog.level is Level.ERROR:
            return NO_WATCHDOG
        return " ".join(self._list_errors(checks))

    def probe(self, state: State, then: Callable[[], object]) -> Future:
        """Start the probe. The future gives why it failed or `then` was refused, or else ''."""
        self._probe, self._then = WristProbe(self._config, state), then
        self._outcome, self._clock_last_moved = Future(), time.monotonic()
        return self._outcome

    def turn(self, command: Command, state: State) -> Command:
        return self._probe.turn(command, state) if self._probe else command

    def advance(self, now: float) -> None:
        """Let time pass on the node's clock, and end a probe that is over."""
        self._silence.advance(now)
        if now != self._now:
            self._now, self._clock_last_moved = now, time.monotonic()
        if not self._probe:
            return
        if time.monotonic() - self._clock_last_moved > LONGEST_PROBE:
            self.cancel("Time stood still while the controller was tried: check the clock.")
        elif self._probe.followed is False:
            self.following = Finding(f.FOLLOWING, Level.ERROR, IGNORES_TARGETS)
            self.cancel(IGNORES_TARGETS)
        elif self._probe.followed:
            self.following = Finding(f.FOLLOWING, Level.OK, "The wrist followed a small turn.")
            try:
                self._then()
            except ComanipError as error:
                self.cancel(str(error))
            else:
                self.cancel("")

    def cancel(self, reason: str) -> None:
        if self._probe:
            self._probe = None
            self._outcome.set_result(reason)
            self._loop.resume_tasks()

    def _note(self, findings: list[Finding]) -> None:
        self._findings = findings
        self._silence.hear(WATCHDOG)

    def _list_errors(self, checks: Collection[str] | None) -> list[str]:
        return [
            finding.message
            for finding in self._findings
            if finding.level is Level.ERROR and (checks is None or finding.check in checks)
        ]
