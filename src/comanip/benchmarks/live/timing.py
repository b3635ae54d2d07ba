"""Timing the live nodes from outside, on simulated trials with the robot's samples at 1 kHz."""

import functools
import time
from collections import defaultdict

import numpy as np
from std_srvs.srv import Trigger

from comanip import messages as m
from comanip.arrays import Array
from comanip.benchmarks.live.runs import STALL, require_progress
from comanip.messages.encoding import peek_stamp
from comanip.messages.topics import JOINTS
from comanip.ros.clients.demo import StatusWatch
from comanip.ros.clients.live_run import LiveRun
from comanip.ros.hardware.controller_link import POSE
from comanip.ros.runtime.interfaces import qos, ros_class

READING_PERIOD = 0.5  # s; the streams wait in their queues, so that watching costs little
QUEUE_DEPTH = 5000
ROUNDING = 1e-6  # s


class LiveTiming:
    """Follows a run, and arms it again after a fault.

    Times are those at which messages were published, so this process's own delays do not count.
    """

    def __init__(self, run: LiveRun) -> None:
        self.played = 0
        self.answers: list[Array] = []  # s from a sample that is used to the command that answers
        self.ages: list[Array] = []  # s from any sample to the first command that is as new
        self.gaps: list[Array] = []  # s between commands
        self.first_pulls: list[float] = []  # s from the sample at onset + t_o to the first pull
        self.releases: list[m.Release] = []
        self._run, self._node = run, run.observer
        self._streams: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._onset = 0.0
        self._pulls: list[tuple[float, float]] = []  # each one's time, and its onset's stamp
        self._phase: m.Phase | None = None
        self._status = StatusWatch(self._node)
        self._arming = self._node.create_client(Trigger, f"comanip/{m.Request.ARM.value}")
        node, samples = self._node, self._node.topic(m.JointSample)
        # The first release has no other state, and later ones pay for that view when it is read.
        require_progress(run.wait(lambda: node.count_publishers(JOINTS.name), STALL))
        states = node.topic(m.State) if node.count_publishers(node.topic(m.State).name) else JOINTS
        for kind in (m.Onset, m.Release, m.Phase):
            node.listen(kind, self._note_event, lazy=True)
        for stream, topic, ros_type in (
            ("samples", samples.name, samples.ros_type),
            ("states", states.name, states.ros_type),
            ("commands", node.config.controller.pose_topic, POSE),
        ):
            note = functools.partial(self._note_stream, self._streams[stream])
            profile = qos(samples.delivery, QUEUE_DEPTH)
            node.loop.lazy.add(
                node.create_subscription(ros_class(ros_type), topic, note, profile, raw=True)
            )

    def follow_trial(self) -> None:
        """Wait for the next trial's end. The first is not timed: it holds the nodes' start."""
        deadline = time.monotonic() + STALL
        while not ((status := self._status.status) and status.played > self.played):
            self._run.wait(lambda: False, READING_PERIOD)
            require_progress(time.monotonic() < deadline, status.problem if status else "")
            if self.releases and self._phase is m.Phase.DISARMED:
                self._arming.call_async(Trigger.Request())
        if self.played:
            self._time_trial()
        self.played += 1
        for heard in (*self._streams.values(), self._pulls):
            heard.clear()

    def _note_stream(self, heard: list[tuple[float, float]], raw: bytes) -> None:
        heard.append((self._node.loop.published / 1e9, peek_stamp(raw)))

    def _note_event(self, message: object) -> None:
        if isinstance(message, m.Onset):
            self._onset = message.stamp
        elif isinstance(message, m.Release):
            self.releases.append(message)
        elif isinstance(message, m.Phase):
            self._phase = message
            if message is m.Phase.ASSISTING:
                self._pulls.append((self._node.loop.published / 1e9, self._onset))

    def _time_trial(self) -> None:
        (sent, stamps), (_, used), (commanded, answered) = (
            np.array(self._streams[name]).T for name in ("samples", "states", "commands")
        )
        self.gaps.append(np.diff(commanded))
        # A state's answer is the first command that is as new. A sample's is the next state's.
        used = used[(used > stamps[0]) & (used < min(answered[-1], stamps[-1]))] - ROUNDING
        answers = commanded[np.maximum.accumulate(answered).searchsorted(used)]
        self.answers.append(answers - sent[stamps.searchsorted(used)])
        followed = stamps < used[-1]
        self.ages.append(
            answers[used.searchsorted(stamps[followed] - 2 * ROUNDING)] - sent[followed]
        )
        for announced, onset in self._pulls:
            due = onset + self._node.config.inference.observation_time - ROUNDING
            # `authority` announces the phase just before the first command that belongs to it.
            if stamps[0] < due < stamps[-1] and announced < commanded[-1]:
                pulled = commanded[commanded.searchsorted(announced)]
                self.first_pulls.append(pulled - sent[stamps.searchsorted(due)])
