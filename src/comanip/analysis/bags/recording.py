"""One bag as a sequence of trials: those of the live nodes, or those found in the joint states."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions, Setup, guess_setup, restore_setup
from comanip.analysis.bags.backlog import Backlog
from comanip.analysis.bags.bag import Bag, open_bag
from comanip.analysis.bags.bulk import Run
from comanip.analysis.bags.joints import JointReader
from comanip.analysis.bags.sieve import (
    Rule,
    decode_ours,
    lay_out,
    measure_holds,
    sift,
    thin_standstill,
    thin_wrenches,
)
from comanip.analysis.bags.storage.base import Block
from comanip.analysis.bags.topics import (
    find_joint_topic,
    find_near,
    find_wrench_topic,
    read_joint_names,
    read_text,
)
from comanip.analysis.bags.wrench import WrenchReader
from comanip.analysis.carries import CarryCutter
from comanip.analysis.trials import LONGEST_GAP, Trial, TrialCutter
from comanip.arrays import Array, Mask
from comanip.control.run_record import RunRecord
from comanip.errors import ConfigError, InputError
from comanip.messages.topics import JOINTS, RUN_TOPIC, TOPICS

Messages = Sequence[object]
Reader = Callable[[str, int, Any], Messages]  # takes a topic, a log time and a message

# What the operator and the experiment said. It holds however the trials are found.
CONTEXT = (
    m.Labels,
    m.Discard,
    m.KnownGoals,
    m.Guess,
    m.GoalLikelihoods,
    m.TrueGoal,
    m.StrategyChoice,
    m.TaskChoice,
    m.Cue,
    m.DiscardAttempt,
)
LIVE_CUT = (m.State, m.Phase, m.Onset, m.Rest)
LIVE_EVENTS = (m.Start, m.Goal, m.Path, m.Transition, m.Solve, m.Release, m.Fault)


class Recording:
    """`setup` holds for the trial that was last handed out: a bag may hold several runs.

    `other` is that with the user's changes, where the bag has settings of its own. `live` says
    whether the trials are those that the live nodes cut.
    """

    setup: Setup
    other: Setup | None = None
    record: RunRecord | None = None

    def __init__(self, bag: Bag, options: ReplayOptions) -> None:
        self.bag = bag
        self.samples = 0
        self.seconds = 0.0
        self.faults: Counter[str] = Counter()
        self.notes = list(bag.notes)
        self._options = options
        prefix = options.changes.get("robot.joint_prefix", "")
        self.joint_topic = joints = find_joint_topic(bag, options.topic, prefix)
        has_state = find_near(bag, joints, TOPICS[m.State].name, JOINTS.ros_type)
        self._formats = TOPICS if has_state else TOPICS | {m.State: JOINTS}
        self._topics = {
            kind: topic
            for kind in (*CONTEXT, *CarryCutter.inputs, *LIVE_CUT, *LIVE_EVENTS, m.Command)
            if (topic := find_near(bag, joints, self._formats[kind].name, TOPICS[kind].ros_type))
        }
        wrench_topic = find_wrench_topic(bag, joints, options.wrench_topic)
        self.live = not options.from_joints and all(kind in self._topics for kind in LIVE_CUT)
        if not options.from_joints and (text := read_text(bag, joints, RUN_TOPIC)):
            self._take_record(RunRecord.from_json(text))
        else:
            description = read_text(bag, joints, "robot_description")
            self.setup = guess_setup(read_joint_names(bag, joints), description, options)
            if self.live:
                self.notes.append("The bag lacks comanip/run, so the run's settings are unknown.")
        if not self.live:
            self._joints = JointReader(bag, joints, self.setup)
            if not self._joints.stamped:
                self.notes.append(
                    "The joint states are not stamped: the recorder's times are used."
                )
        # The live estimate of the force is tared, and leaves out the load. The robot's own is not.
        is_estimated = self.live and has_state and not options.wrench_topic
        self.wrench = WrenchReader(wrench_topic) if wrench_topic and not is_estimated else None
        self.force_topic = self.wrench.topic if self.wrench else has_state if is_estimated else None
        self.holds: list[float] = []  # s for which a moving arm's positions were repeated
        self._stamp: float | None = None
        self._backlog = Backlog(bag, self.wrench)
        self.carry_cutter = CarryCutter() if m.Grip in self._topics else None
        self._cutter = TrialCutter(self.setup.config.task.strategy if self.record else "")
        self._readers = self._choose_readers()

    @property
    def discarded(self) -> set[int]:
        """The numbers of the trials that the operator discarded. Complete only after reading."""
        return self._cutter.discarded

    @property
    def discarded_attempts(self) -> set[m.DiscardAttempt]:
        """Likewise for a protocol's trials, which may be in other bags."""
        return self._cutter.discarded_attempts

    def count_messages(self) -> int:
        return sum(self.bag.counts[topic] for topic in self._readers)

    def read_trials(self, advance: Callable[[int], object] = lambda _: None) -> Iterator[Trial]:
        """Yield each trial as it ends. `advance` is told of each batch of messages read."""
        readers, add = self._readers, self._cutter.add
        # A script that writes a bag may write the whole of one topic before the next.
        apart = [self.wrench.topic] if self.wrench and not self.live else []
        records = self.bag.merge(readers.keys() - apart, apart, partial(self._sift, advance))
        for topic, log_time, raw in records:
            for message in readers[topic](topic, log_time, raw):
                if isinstance(message, RunRecord):
                    yield from self._begin_run(message)
                    continue
                self._note(topic, log_time, message)
                if self.carry_cutter:
                    self.carry_cutter.add(message)
                if trial := add(message):
                    yield self._complete(trial)
        if trial := self._cutter.finish():
            yield self._complete(trial)
        if self._stamp is None:
            causes = " ".join([*self.faults, *self.bag.losses])
            raise InputError(f"No joint state on {self.joint_topic} is usable. {causes}")

    def _sift(self, advance: Callable[[int], object], block: Block) -> list[tuple[str, int, Any]]:
        advance(len(block.starts))
        self.samples += len(block.find(self.joint_topic))
        rules: dict[str, Rule | None] = {}
        if self._readers[self.joint_topic] == self._read_joints:
            rules[self.joint_topic] = None if self.live else self._thin_joints
        for kind in (m.Command, m.State) if self.live else (m.Command,):
            if kind in self._topics:
                rules[self._topics[kind]] = partial(lay_out, self._formats[kind], self.setup.arm)
        if self.wrench:
            rules[self.wrench.topic] = thin_wrenches
        return sift(self.bag, block, rules)

    def _thin_joints(self, run: Run, log_times: Array) -> tuple[Run, Mask]:
        self.holds += measure_holds(run)
        return thin_standstill(self.setup.config, run, log_times)

    def _choose_readers(self) -> dict[str, Reader]:
        kinds = CONTEXT + LIVE_CUT + LIVE_EVENTS if self.live else CONTEXT
        readers: dict[str, Reader] = {}
        for kind, topic in self._topics.items():
            if kind in kinds + CarryCutter.inputs:
                readers[topic] = partial(self._read_ours, kind)
            elif kind is m.Phase:
                readers[topic] = self._read_phase
            elif kind is m.Command:
                readers[topic] = self._backlog.add
        readers.setdefault(self.joint_topic, self._read_joints)
        if self.record and (run_topic := find_near(self.bag, self.joint_topic, RUN_TOPIC)):
            readers[run_topic] = self._read_record
        if self.wrench:
            readers[self.wrench.topic] = self._backlog.add
        return readers

    def _read_ours(self, kind: type, topic: str, log_time: int, raw: bytes) -> Messages:
        # Only a trial's first plan is shown, and fifty a second take long to decode.
        superfluous = kind is m.Path and self._cutter.trial and self._cutter.trial.paths
        if superfluous:
            return ()
        try:
            message = decode_ours(self.bag, self._formats[kind], topic, raw, self.setup.arm)
        except InputError as error:
            self.faults[str(error)] += 1
            return ()
        return () if message is None else (message,)

    def _read_joints(self, topic: str, log_time: int, raw: bytes) -> Messages:
        return self._joints.read(log_time, raw)

    def _read_phase(self, topic: str, log_time: int, raw: bytes) -> Messages:
        for phase in self._read_ours(m.Phase, topic, log_time, raw):
            self._joints.phase = m.Phase(phase)
        return ()

    def _read_record(self, topic: str, log_time: int, raw: bytes) -> Messages:
        ros = self.bag.decode(topic, raw)
        return () if ros is None else (RunRecord.from_json(ros.data),)

    def _note(self, topic: str, log_time: int, message: object) -> None:
        match message:
            case m.State():
                if self._stamp is not None and 0 < message.stamp - self._stamp < LONGEST_GAP:
                    self.seconds += message.stamp - self._stamp
                self._stamp = message.stamp
                self._backlog.add(topic, log_time, message)
            case m.Path():
                self._backlog.add(topic, log_time, message)
            case m.Release(cause=cause, fault=True):
                self.faults[cause] += 1
            case m.Fault(cause=cause) if not self.live:  # Live, a release repeats it.
                self.faults[cause] += 1

    def _begin_run(self, record: RunRecord) -> Iterator[Trial]:
        if record == self.record:
            return
        if trial := self._cutter.restart(record.load_config().task.strategy):
            yield self._complete(trial)
        self._take_record(record)
        if not self.live:
            self._joints = JointReader(self.bag, self.joint_topic, self.setup)

    def _take_record(self, record: RunRecord) -> None:
        is_first, self.record = self.record is None, record
        changed = restore_setup(record, self._options)
        self.notes += [note for note in changed.notes if note not in self.notes]
        if changed.changes_state and is_first:
            self.live = False
            self.notes.append(
                "Your settings change the hand's state or its onsets, so the trials are found "
                "anew in the joint states, and are not compared with the live run's."
            )
        if changed.changes and (self.live or not changed.changes_state):
            self.setup, self.other = restore_setup(record, ReplayOptions()), changed
        else:
            self.setup, self.other = changed, None

    def _complete(self, trial: Trial) -> Trial:
        self._backlog.fill(trial)
        if not self.live:
            trial.phases = []  # They are our own, and not what the arm did.
        return trial


@contextmanager
def open_recording(path: Path, options: ReplayOptions) -> Iterator[Recording]:
    """Open one bag. Each error about it names it, since it may be one of hundreds."""
    try:
        with open_bag(path) as bag:
            yield Recording(bag, options)
    except InputError as error:
        if isinstance(error, ConfigError) or str(path) in str(error):
            raise
        raise InputError(f"{path}: {error}") from error
