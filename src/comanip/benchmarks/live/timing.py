"""Timing the live nodes from outside, on simulated trials with joint states at 1 kHz."""

import bisect
import functools
import time
from collections import defaultdict
from typing import Any

import numpy as np
from std_srvs.srv import Trigger

from comanip import messages as m
from comanip.arrays import Array
from comanip.errors import SetupError
from comanip.messages.encoding import peek_stamp
from comanip.ros.clients.demo import StatusWatch
from comanip.ros.clients.live_run import LiveRun
from comanip.ros.runtime.interfaces import qos, ros_class

READING_PERIOD = 0.2  # s; the streams wait in their queues, so that watching costs little
QUEUE_DEPTH = 2000
STALL = 120.0  # s without a finished trial
ROUNDING = 1e-6  # s


class LiveTiming:
    """Follows a run. Times are those at which messages reached this process, in seconds."""

    def __init__(self, run: LiveRun) -> None:
        self.latencies: list[float] = []  # from the sample at onset + t_o to the first pull
        self.gaps: list[float] = []  # between commands, from a goal until its solve is over
        self.played = 0
        self.samples = 0  # joint states so far, one per millisecond
        self.faults: list[str] = []
        self._run, self._node = run, run.observer
        self._heard: dict[type, list[tuple[float, Any]]] = defaultdict(list)
        self._phase = m.Phase.DISARMED
        self._status = StatusWatch(self._node)
        self._arming = self._node.create_client(Trigger, f"comanip/{m.Request.ARM.value}")
        kind: type
        for kind in (m.Onset, m.Goal, m.Solve, m.Release, m.Phase):
            self._node.loop.lazy.add(self._node.listen(kind, functools.partial(self._note, kind)))
        for kind in (m.JointSample, m.Command):
            topic, note = self._node.topic(kind), functools.partial(self._note, kind)
            delivery = qos(topic.delivery, QUEUE_DEPTH)
            self._node.loop.lazy.add(
                self._node.create_subscription(
                    ros_class(topic.ros_type), topic.name, note, delivery, raw=True
                )
            )

    def follow_trial(self) -> bool:
        """Wait for the next trial's end, and say whether another follows."""
        deadline = time.monotonic() + STALL
        while not ((status := self._status.status) and status.played > self.played):
            self._run.wait(lambda: False, READING_PERIOD)
            if time.monotonic() > deadline:
                raise SetupError(f"The trials stalled. {status.problem if status else ''}")
            if self.faults and self._phase is m.Phase.DISARMED:
                self._arming.call_async(Trigger.Request())
        self._time_trial()
        self._heard.clear()
        return self.played < status.trials

    def _note(self, kind: type, message: Any) -> None:
        self._heard[kind].append((self._node.loop.arrival / 1e9, message))
        if kind is m.JointSample:
            self.samples += 1
        elif kind is m.Phase:
            self._phase = message
        elif kind is m.Release and message.fault:
            self.faults.append(message.cause)

    def _time_trial(self) -> None:
        self.played += 1
        commands = np.array([arrival for arrival, _ in self._heard[m.Command]])
        solved = {solve.stamp: arrival for arrival, solve in self._heard[m.Solve]}
        for began, goal in self._heard[m.Goal]:
            ends = [
                arrival for stamp, arrival in solved.items() if abs(stamp - goal.stamp) < ROUNDING
            ]
            self.gaps += _gaps_across(commands, began, ends[0]).tolist() if ends else []
        if (latency := self._find_latency()) is not None:
            self.latencies.append(latency)

    def _find_latency(self) -> float | None:
        heard = self._heard
        assisting = [arrival for arrival, phase in heard[m.Phase] if phase is m.Phase.ASSISTING]
        onsets = [
            onset for arrival, onset in heard[m.Onset] if assisting and arrival < assisting[0]
        ]
        if not onsets:
            return None
        due = onsets[-1].stamp + self._node.config.inference.observation_time - ROUNDING
        index = bisect.bisect(heard[m.JointSample], due, key=lambda item: peek_stamp(item[1]))
        # `authority` announces the phase just before the first command that belongs to it.
        pulls = [arrival for arrival, _ in heard[m.Command] if arrival >= assisting[0]]
        return pulls[0] - heard[m.JointSample][index][0] if pulls else None


def _gaps_across(times: Array, begin: float, end: float) -> Array:
    first, last = np.searchsorted(times, (begin, end))
    return np.diff(times[max(first - 1, 0) : last + 1])
