"""Recorded joint states through the live node's state estimator."""

from dataclasses import replace

from comanip.analysis.bag_setup import Setup
from comanip.analysis.bags.bag import Bag
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import TRIAL_PHASES, Onset, Phase, State
from comanip.messages.encoding import decode_joint_sample, peek_stamp, read_stamp

BETWEEN_TRIALS = set(Phase) - TRIAL_PHASES - {Phase.READY}
STAMP_SAMPLES = 1000  # with one stamp, after which a publisher is taken not to stamp at all


class JointReader:
    """With no `authority` to say so, a trial lasts from each onset to the next rest.

    `phase` is the live run's, if it was recorded: a return to the start is not a trial.
    """

    def __init__(self, bag: Bag, topic: str, setup: Setup) -> None:
        self.phase = Phase.READY
        stamps = [read_stamp(ros.header.stamp) for _, ros in bag.peek(topic, STAMP_SAMPLES)]
        self.stamped = len(stamps) < 2 or len(set(stamps)) > 1
        self._bag, self._topic = bag, topic
        self._estimator = StateEstimator(setup.arm, setup.config, setup.profile)

    def read(self, log_time: int, raw: bytes) -> list[object]:
        stamp = peek_stamp(raw) if self.stamped else log_time / 1e9
        if self._estimator.skips(stamp) or (ros := self._bag.decode(self._topic, raw)) is None:
            return []
        sample = decode_joint_sample(ros)
        found = self._estimator.handle(replace(sample, stamp=stamp))
        for event in [message for message in found if not isinstance(message, State)]:
            begins = isinstance(event, Onset) and self.phase not in BETWEEN_TRIALS
            found.append(Phase.OBSERVING if begins else Phase.READY)
        return found
