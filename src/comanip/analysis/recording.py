"""One bag as a sequence of trials: those of the live nodes, or those found in the joint states."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from comanip.analysis.bag_setup import ReplayOptions, Setup, guess_setup, restore_setup
from comanip.analysis.bag_topics import (
    find_joint_topic,
    find_near,
    find_wrench_topic,
    read_joint_names,
)
from comanip.analysis.bag_wrench import WrenchReader
from comanip.analysis.bags import Bag, open_bag, peek_stamp
from comanip.analysis.figures import find_first_pull
from comanip.analysis.run_record import RunRecord
from comanip.analysis.trials import LONGEST_GAP, Trial, TrialCutter
from comanip.control import messages as m
from comanip.control.encoding import decode_joint_sample, read_stamp
from comanip.control.state_estimator import StateEstimator
from comanip.control.topics import RUN_TOPIC, TOPICS
from comanip.errors import InputError

Messages = Sequence[object]
Reader = Callable[[str, int, bytes], Messages]  # takes a topic, a log time and a message

# What the operator, the experiment and the controller's side said. It holds however we cut.
CONTEXT = (m.Labels, m.Discard, m.KnownGoals, m.Guess, m.TrueGoal, m.StrategyChoice, m.Command)
LIVE_CUT = (m.State, m.Phase)
LIVE_EVENTS = (m.Onset, m.Start, m.Rest, m.Goal, m.Path, m.Transition, m.Solve, m.Release, m.Fault)
BETWEEN_TRIALS = (m.Phase.DISARMED, m.Phase.ARMING, m.Phase.RETURNING)
FORCE_INTERVAL = 0.0036  # s; a faster wrench is thinned
TIMED_MESSAGES = 40_000  # states and commands whose arrival is kept: more than a trial's


class Recording:
    """`setup` holds for the trial that was last handed out: a bag may hold several runs.

    `other` is that with the user's changes, where the bag has settings of its own. `live` says
    whether the trials are those that the live nodes cut.
    """

    setup: Setup
    other: Setup | None = None

    def __init__(self, bag: Bag, options: ReplayOptions) -> None:
        self.bag = bag
        self.samples = 0
        self.seconds = 0.0
        self.faults: Counter[str] = Counter()
        self.notes = list(bag.notes)
        self.record: RunRecord | None = None
        self._options = options
        prefix = options.changes.get("robot.joint_prefix", "")
        self.joint_topic = find_joint_topic(bag, options.topic, prefix)
        self._topics = {
            kind: topic
            for kind in (*CONTEXT, *LIVE_CUT, *LIVE_EVENTS)
            if (topic := find_near(bag, self.joint_topic, TOPICS[kind].name, TOPICS[kind].ros_type))
        }
        self._run_topic = None if options.from_joints else self._find_text(RUN_TOPIC)
        if text := self._peek_text(self._run_topic):
            self._take_record(RunRecord.from_json(text))
        else:
            description = self._peek_text(self._find_text("robot_description"))
            self.setup = guess_setup(read_joint_names(bag, self.joint_topic), description, options)
        recorded = self.record is not None and all(kind in self._topics for kind in LIVE_CUT)
        self.live = recorded and not (self.other and self.other.changes_state)
        if recorded and not self.live:
            self.notes.append(
                "Your settings change the hand's state or its onsets, so the trials are found "
                "anew in the joint states, and are not compared with the live run's."
            )
            self._adopt_changes()
        elif self.other and self.other.changes_state:
            self._adopt_changes()
        wrench_topic = find_wrench_topic(bag, self.joint_topic, options.wrench_topic)
        self.wrench = WrenchReader(wrench_topic) if wrench_topic else None
        self._stamped = self._has_stamps()
        self._state: m.State | None = None
        self._force_time = 0.0
        self._phase = m.Phase.READY
        self._arrivals: deque[tuple[object, int]] = deque(maxlen=TIMED_MESSAGES)
        self._estimator = StateEstimator(self.setup.arm, self.setup.config, self.setup.profile)
        self._cutter = TrialCutter(self.setup.config.task.strategy if self.record else "")
        self._readers = self._choose_readers()

    @property
    def discarded(self) -> set[int]:
        """The numbers of the trials that the operator discarded. Complete only after reading."""
        return self._cutter.discarded

    def count_messages(self) -> int:
        return sum(self.bag.counts[topic] for topic in self._readers)

    def read_trials(self, advance: Callable[[int], object] = lambda _: None) -> Iterator[Trial]:
        """Yield each trial as it ends. `advance` is told of each batch of messages read."""
        readers, add = self._readers, self._cutter.add
        # A script that writes a bag may write the whole of one topic before the next.
        apart = [self.wrench.topic] if self.wrench and not self.live else []
        records = self.bag.merge(readers.keys() - apart, apart)
        for count, (topic, log_time, raw) in enumerate(records, start=1):
            if not count % 1000:
                advance(1000)
            for message in readers[topic](topic, log_time, raw):
                if isinstance(message, RunRecord):
                    yield from self._begin_run(message)
                elif trial := add(message):
                    yield self._time(trial)
        if trial := self._cutter.finish():
            yield self._time(trial)
        if self._state is None:
            causes = [*self.faults, *self.bag.losses]
            raise InputError(
                " ".join([f"No joint state on {self.joint_topic} is usable.", *causes])
            )

    def _choose_readers(self) -> dict[str, Reader]:
        kinds = CONTEXT + LIVE_CUT + LIVE_EVENTS if self.live else CONTEXT
        readers: dict[str, Reader] = {
            topic: partial(self._read_ours, kind)
            for kind, topic in self._topics.items()
            if kind in kinds
        }
        if self.live:
            readers.setdefault(self.joint_topic, self._count_joints)
        else:
            readers[self.joint_topic] = self._read_joints
            if m.Phase in self._topics:
                readers[self._topics[m.Phase]] = self._read_phase
        if self._run_topic and self.record:
            readers[self._run_topic] = self._read_record
        if self.wrench:
            readers[self.wrench.topic] = self._read_wrench
        return readers

    def _read_ours(self, kind: type, topic: str, log_time: int, raw: bytes) -> Messages:
        if (ros := self.bag.decode(topic, raw)) is None:
            return ()
        try:
            message = TOPICS[kind].decode(ros, self.setup.arm)
        except InputError as error:
            self.faults[str(error)] += 1
            return ()
        if kind is m.State:
            self.samples += topic == self.joint_topic
            self._note_state(message)
        if kind is m.State or kind is m.Command:
            self._arrivals.append((message, log_time))
        elif kind is m.Release and message.fault:
            self.faults[message.cause] += 1
        return (message,)

    def _count_joints(self, topic: str, log_time: int, raw: bytes) -> Messages:
        self.samples += 1
        return ()

    def _read_joints(self, topic: str, log_time: int, raw: bytes) -> Messages:
        self.samples += 1
        stamp = peek_stamp(raw) if self._stamped else log_time / 1e9
        if self._estimator.skips(stamp) or (ros := self.bag.decode(topic, raw)) is None:
            return ()
        sample = decode_joint_sample(ros)
        found = self._estimator.handle(m.JointSample(stamp, sample.names, sample.position))
        # With no `authority` to say so, a trial lasts from each onset to the next rest.
        phases = []
        for message in found:
            if isinstance(message, m.State):
                self._note_state(message)
            elif isinstance(message, m.Onset) and self._phase not in BETWEEN_TRIALS:
                phases.append(m.Phase.OBSERVING)
            else:
                phases.append(m.Phase.READY)
                if isinstance(message, m.Fault):
                    self.faults[message.cause] += 1
        return found + phases

    def _read_phase(self, topic: str, log_time: int, raw: bytes) -> Messages:
        for phase in self._read_ours(m.Phase, topic, log_time, raw):
            self._phase = m.Phase(phase)
        return ()

    def _read_wrench(self, topic: str, log_time: int, raw: bytes) -> Messages:
        assert self.wrench
        time = peek_stamp(raw) or log_time / 1e9
        if self._state is None or 0 <= time - self._force_time < FORCE_INTERVAL:
            return ()
        self._force_time = time
        ros = self.bag.decode(topic, raw)
        force = None if ros is None else self.wrench.read(ros, self._state)
        return (force,) if force else ()

    def _read_record(self, topic: str, log_time: int, raw: bytes) -> Messages:
        ros = self.bag.decode(topic, raw)
        return () if ros is None else (RunRecord.from_json(ros.data),)

    def _begin_run(self, record: RunRecord) -> Iterator[Trial]:
        if record == self.record:
            return
        if trial := self._cutter.restart(record.load_config().task.strategy):
            yield self._time(trial)
        self._take_record(record)
        if not self.live and self.other and self.other.changes_state:
            self._adopt_changes()
        self._estimator = StateEstimator(self.setup.arm, self.setup.config, self.setup.profile)

    def _take_record(self, record: RunRecord) -> None:
        self.record, self.setup = record, restore_setup(record, ReplayOptions())
        changed = restore_setup(record, self._options)
        self.other = changed if changed.changes else None

    def _adopt_changes(self) -> None:
        assert self.other
        self.setup, self.other = self.other, None

    def _note_state(self, state: m.State) -> None:
        if self._state and 0 < (step := state.stamp - self._state.stamp) < LONGEST_GAP:
            self.seconds += step
        self._state = state

    def _time(self, trial: Trial) -> Trial:
        """Time the help by the recorder's clock: a simulation's stands still during a solve."""
        if pull := find_first_pull(trial):
            end = None
            for message, arrival in reversed(self._arrivals):
                if message is pull:
                    end = arrival
                elif end and isinstance(message, m.State) and message.stamp <= trial.goals[0].stamp:
                    trial.latency = (end - arrival) / 1e9
                    break
        return trial

    def _has_stamps(self) -> bool:
        first = self.bag.peek(self.joint_topic, 2000)
        if len(first) < 2 or len({read_stamp(ros.header.stamp) for _, ros in first}) > 1:
            return True
        self.notes.append(
            "The joint states are not stamped, so the times at which they were recorded are used."
        )
        return False

    def _find_text(self, name: str) -> str | None:
        return find_near(self.bag, self.joint_topic, name)

    def _peek_text(self, topic: str | None) -> str | None:
        return next((ros.data for _, ros in self.bag.peek(topic, 1)), None) if topic else None


@contextmanager
def open_recording(path: Path, options: ReplayOptions) -> Iterator[Recording]:
    """Open one bag. Every error names it, since it may be one of hundreds."""
    try:
        with open_bag(path) as bag:
            yield Recording(bag, options)
    except InputError as error:
        if str(path) in str(error):
            raise
        raise InputError(f"{path}: {error}") from error
