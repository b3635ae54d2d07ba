"""Whether the state is fresh and the other nodes are alive, judged on the local clock alone."""

import math
from collections import deque

from comanip.settings.limits import LimitSettings

WATCHED_NODES = ("goal_inference", "trajectory_planner")
IDLE_SILENCE = 1.0  # s that a node may be silent while the arm does not pull
CLOCK_DRIFT = 1e-3  # s/s; more than two computers' clocks drift apart
STALL = 0.012  # s between ticks
DOUBTED_TICKS = 25  # before a stall; as many as may have waited in a queue


class Liveness:
    """The robot's clock may be seconds off, so a state's age is its delay over the least seen."""

    def __init__(self, limits: LimitSettings) -> None:
        self._limits = limits
        self._now = -math.inf
        self._stamp = -math.inf
        self._least_delay = math.inf
        self._earlier_delays = deque([-math.inf], maxlen=DOUBTED_TICKS)
        self._heard = dict.fromkeys(WATCHED_NODES, -math.inf)
        self.tick_gap = 0.0

    def note_tick(self, now: float) -> None:
        self.tick_gap = max(now - self._now, 0) if self._now > -math.inf else 0.0
        if now < self._now:  # simulated time began again
            self._heard = dict.fromkeys(WATCHED_NODES, -math.inf)
            self._stamp = -math.inf
        self._now = now
        if self.tick_gap > STALL:
            # A time read before the stall may have met a state from after it, which would make
            # every later state look old.
            self._least_delay = max(self._least_delay, *self._earlier_delays)
        if self._least_delay < math.inf:
            self._earlier_delays.append(self._least_delay)
        self._least_delay = min(self._least_delay + CLOCK_DRIFT * self.tick_gap, now - self._stamp)

    def note_state(self, stamp: float) -> None:
        if stamp < self._stamp:
            self._least_delay = math.inf
        self._stamp = stamp

    def note_heartbeat(self, node: str) -> None:
        if node in self._heard:
            self._heard[node] = self._now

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

    def measure_silence(self, node: str) -> float:
        """Seconds since the node's last heartbeat."""
        heard = self._heard[node]
        return self._now - heard if heard > -math.inf else math.inf

    def find_problem(self, pulling: bool) -> str:
        """Why the arm cannot be armed or stay armed. Empty if it can."""
        if self.state_age == math.inf:
            return "No joint state has arrived: check that the robot and state_estimator run."
        longest = self._limits.max_silence if pulling else IDLE_SILENCE
        if self.tick_gap > (longest if self.state_is_fresh else self._limits.max_state_age):
            return f"authority stalled for {self.tick_gap:.2f} s: check the computer's load."
        if not self.state_is_fresh:
            return (
                f"The state is stale: {1e3 * self.state_age:.0f} ms old, over "
                "limits.max_state_age. Check state_estimator and the connection. After a reflex, "
                "`comanip doctor` says how to recover."
            )
        for node in WATCHED_NODES:
            if self.measure_silence(node) > longest:
                return f"{node} is silent: it is dead, frozen or still starting. See its log."
        return ""
