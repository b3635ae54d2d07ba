"""What a replay takes from a bag: the robot's joints, and what the operator did and said.

Nothing else is read, so the bag's commands are never published.
"""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions, guess_setup, restore_setup
from comanip.analysis.bags.bag import Bag
from comanip.analysis.bags.topics import find_joint_topic, find_near, read_joint_names
from comanip.config import Config
from comanip.control.estimation.joint_names import locate_joints
from comanip.control.run_record import RunRecord
from comanip.control.stages.state_estimator import REORDERING
from comanip.control.strategies.registry import BUILT_IN
from comanip.errors import InputError
from comanip.inference.profile import save_profile
from comanip.messages.encoding import decode_joint_sample, peek_stamp
from comanip.messages.topics import RUN_TOPIC, TOPICS

OPERATED = (m.Phase, m.Start, m.StrategyChoice, m.Home, m.Labels)
TOLD = (m.KnownGoals, m.Guess, m.GoalLikelihoods)
LEAD_IN = 3.0  # s before the first sample, in which the nodes are armed
RESET_GAP = 1.0  # s that stand for a jump back of the stamps


class Playback:
    """One run of a bag: the first of the task that the options name, or else the first."""

    def __init__(self, bag: Bag, options: ReplayOptions) -> None:
        self._bag = bag
        prefix = options.changes.get("robot.joint_prefix", "")
        self._joint_topic = find_joint_topic(bag, options.topic, prefix)
        self._run_topic = find_near(bag, self._joint_topic, RUN_TOPIC)
        self._records = [RunRecord.from_json(text) for text in self._read_texts(self._run_topic)]
        task = options.changes.get("task.name")
        of_task = [record for record in self._records if record.parameters.get("task.name") == task]
        self._record = next(iter(of_task or self._records), None)
        if self._record:
            self.setup = restore_setup(self._record, options)
        else:
            texts = self._read_texts(find_near(bag, self._joint_topic, "robot_description"))
            names = read_joint_names(bag, self._joint_topic)
            self.setup = guess_setup(names, next(iter(texts), None), options)
        self._strategy_is_chosen = "task.strategy" in options.changes
        # A bag of one task may be played as the other. One that changes between them is not.
        tasks = set(self._read_texts(find_near(bag, self._joint_topic, TOPICS[m.TaskChoice].name)))
        repeated = OPERATED + ((m.TaskChoice,) if len(tasks) > 1 else ())
        self._kinds = {
            topic: kind
            for kind in (m.WrenchSample, *repeated) + (TOLD if self.setup.told else ())
            if (
                topic := find_near(bag, self._joint_topic, TOPICS[kind].name, TOPICS[kind].ros_type)
            )
        }

    @property
    def notes(self) -> list[str]:
        others = sum(record != self._record for record in self._records)
        left_out = f"Runs of this bag under other settings are left out ({others}): see task:=."
        return [*self._bag.notes, *self.setup.notes, *([left_out] if others else [])]

    def write_config(self, scratch: Path) -> Config:
        """The parameters for the nodes. The bag's profile becomes a file in `scratch`."""
        config = self.setup.config
        save_profile(self.setup.profile, scratch / "profile.yaml")
        # A class that only the bag names is never imported.
        trusted = self._strategy_is_chosen or config.task.strategy in BUILT_IN
        strategy = config.task.strategy if trusted else Config().task.strategy
        return config.with_values(
            {"profile": str(scratch / "profile.yaml"), "task.strategy": strategy}
        )

    def read(self) -> Iterator[object]:
        """The messages in their order. Joints are the model's, and their stamps always rise."""
        if self.setup.goals:
            yield self.setup.goals
        shift, last = 0.0, None
        for message in self._read_run():
            if isinstance(message, m.JointSample):
                if last is None:
                    shift = 0.0 if message.stamp > 2 * LEAD_IN else 10 * LEAD_IN
                elif message.stamp + shift < last - REORDERING:
                    shift = last + RESET_GAP - message.stamp
                elif message.stamp + shift <= last:
                    continue
                last = message.stamp + shift
                yield dataclasses.replace(message, stamp=last)
            else:
                yield message

    def _read_run(self) -> Iterator[object]:
        bag, later_records = self._bag, iter(self._records)
        playing = not self._records or self._records[0] == self._record
        topics = {self._joint_topic, *self._kinds, *filter(None, [self._run_topic])}
        for topic, log_time, raw in bag.read(topics):
            if not (playing or topic == self._run_topic) or (ros := bag.decode(topic, raw)) is None:
                continue
            if topic == self._run_topic:
                playing = next(later_records) == self._record
            elif topic == self._joint_topic:
                yield from self._read_joints(
                    decode_joint_sample(ros), peek_stamp(raw) or log_time / 1e9
                )
            else:
                yield from self._read_ours(self._kinds[topic], ros)

    def _read_joints(self, sample: m.JointSample, stamp: float) -> Iterator[m.JointSample]:
        names = self.setup.arm.joint_names
        try:
            order = _locate(names, sample.names)
            position = np.take(sample.position, order)
        except (InputError, IndexError):
            return  # A gripper shares the topic.
        has_speeds = len(sample.velocity) == len(sample.names)
        speeds = np.take(sample.velocity, order) if has_speeds else m.UNREPORTED
        yield m.JointSample(stamp, names, position, speeds)

    def _read_ours(self, kind: type, ros: object) -> Iterator[object]:
        try:
            message = TOPICS[kind].decode(ros)
        except InputError:
            return  # The live nodes refused it too.
        if kind is not m.StrategyChoice or message.name in BUILT_IN:
            yield message

    def _read_texts(self, topic: str | None) -> list[str]:
        messages = self._bag.peek(topic, self._bag.counts[topic]) if topic else []
        return [ros.data for _, ros in messages]


_locate = functools.lru_cache(locate_joints)
