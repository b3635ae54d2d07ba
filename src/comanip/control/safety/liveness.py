"""Whether the state is fresh and the other nodes are alive, judged on the local clock alone.

A lapse ends the pull at once. Only one that lasts is a loss, which disarms the arm: a busy
computer holds a process up now and then, and that is no fault.
"""

import math
from collections import deque

from comanip.control.safety.silence import SILENT, Silence
from comanip.settings.limits import LimitSettings

WATCHED_NODES = ("goal_inference", "trajectory_planner")
ATTENDANTS = ("recorder", "experiment", "markers")  # The arm is held without them.
FRESH_STATE = "fresh state"  # listened for like a node
HEARTBEAT_PERIOD = 0.02  # s, of the watched nodes
LOST_NODE = 1.0  # s of silence
LOST_WATCHDOG = 1.5  # s of silence
LOST_ATTENDANT = 1.5  # s of silence
LOST_STATE = 0.04  # s for which the state has been stale
OVERDUE = 1.5  # periods after a state, when a tick no longer waits for the next
CLOCK_DRIFT = 1e-3  # s/s; more than two computers' clocks drift apart
STALL = 0.012  # s between ticks
DOUBTED_TICKS = 25  # before a stall; as many as may have waited in a queue


class Liveness:
    """The robot's clock may be seconds off, so a state's age is its delay over the least seen."""

    def __init__(self, limits: LimitSettings) -> None:
        self._limits = limits
        self._now = -math.inf
        self._stamp = self._answered = -math.inf
        self._has_just_answered = False
        self._least_delay = math.inf
        self._earlier_delays = deque([-math.inf], maxlen=DOUBTED_TICKS)
        self._silence = Silence(STALL)
        self.tick_gap = 0.0

    def schedule_tick(self, period: float) -> float:
        """When the next tick is due: at once for a new state, and by the clock while none comes."""
        if self._stamp != self._answered:
            return -math.inf
        return self._now + (OVERDUE if self._has_just_answered else 1.0) * period

    def note_tick(self, now: float) -> None:
        self.tick_gap = max(now - self._now, 0) if self._now > -math.inf else 0.0
        if now < self._now:  # simulated time began again
            self._silence = Silence(STALL)
            self._stamp = -math.inf
        self._now = now
        self._has_just_answered, self._answered = self._stamp != self._answered, self._stamp
        if self.tick_gap > STALL:
            # A time read before the stall may have met a state from after it, which would make
            # every later state look old.
            self._least_delay = max(self._least_delay, *self._earlier_delays)
        if self._least_delay < math.inf:
            self._earlier_delays.append(self._least_delay)
        self._least_delay = min(self._least_delay + CLOCK_DRIFT * self.tick_gap, now - self._stamp)
        self._silence.advance(now)
        if self.state_is_fresh:
            self._silence.hear(FRESH_STATE)

    def note_state(self, stamp: float) -> None:
        if stamp < self._stamp:
            self._least_delay = math.inf
        self._stamp = stamp

    def note_heartbeat(self, node: str) -> None:
        if node in WATCHED_NODES:
            self._silence.hear(node)

    @property
    def robot_time(self) -> float:
        """The last tick's time on the robot's clock."""
        return max(self._now - self._least_delay, self._stamp)

    @property
    def state_age(self) -> float:
        return self.robot_time - self._stamp if self._stamp > -math.inf else math.inf

    @property
    def state_is_fresh(self) -> bool:
        return self.state_age <= self._limits.max_state_age

    def find_lapse(self, pulling: bool) -> str:
        """Why the arm must not pull now. Empty if it may. A limp arm needs only fresh state."""
        limits, is_fresh = self._limits, self.state_is_fresh
        if is_fresh and not pulling:
            return ""
        if self.tick_gap > (limits.max_silence if is_fresh else limits.max_state_age):
            return f"authority stalled for {self.tick_gap:.2f} s: check the computer's load."
        return (
            self._find_silent_node(limits.max_silence) if is_fresh else self._describe_staleness()
        )

    def find_loss(self) -> str:
        """Why the arm cannot stay armed. Empty if it can."""
        if self._silence.measure(FRESH_STATE) > LOST_STATE:
            return self._describe_staleness()
        return self._find_silent_node(LOST_NODE)

    def _describe_staleness(self) -> str:
        if self.state_age == math.inf:
            return "No joint state has arrived: check that the robot and state_estimator run."
        return (
            "The state is stale, older than limits.max_state_age. Check state_estimator and the "
            "connection. After a reflex, `comanip doctor` says how to recover."
        )

    def _find_silent_node(self, longest: float) -> str:
        for node in WATCHED_NODES:
            if self._silence.measure(node) > longest:
                return SILENT.format(node)
        return ""
