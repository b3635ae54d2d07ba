"""Recorded joint states through the live node's state estimator."""

from dataclasses import replace
from itertools import islice

from comanip.analysis.bag_setup import Setup
from comanip.analysis.bags.bag import Bag
from comanip.analysis.bags.bulk import Decoded
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import TRIAL_PHASES, JointSample, Onset, Phase, State
from comanip.messages.encoding import decode_joint_sample, peek_stamp

BETWEEN_TRIALS = set(Phase) - TRIAL_PHASES - {Phase.READY}
STAMP_SAMPLES = 1000  # with one stamp, after which a publisher is taken not to stamp at all


class JointReader:
    """With no `authority` to say so, a trial lasts from each onset to the next rest.

    `phase` is the live run's, if it was recorded: a return to the start is not a trial.
    """

    def __init__(self, bag: Bag, topic: str, setup: Setup) -> None:
        self.phase = Phase.READY
        stamps = [peek_stamp(raw) for _, _, raw in islice(bag.read([topic]), STAMP_SAMPLES)]
        self.stamped = len(stamps) < 2 or len(set(stamps)) > 1
        self._bag, self._topic = bag, topic
        self._estimator = StateEstimator(setup.arm, setup.config, setup.profile)

    def read(self, log_time: int, raw: bytes | Decoded) -> list[object]:
        stamp = raw.stamp if isinstance(raw, Decoded) else peek_stamp(raw)
        stamp = stamp if self.stamped else log_time / 1e9
        if self._estimator.skips(stamp) or (sample := self._decode(stamp, raw)) is None:
            return []
        found = self._estimator.handle(sample)
        if len(found) == 1 and isinstance(found[0], State):
            return found
        for event in [message for message in found if not isinstance(message, State)]:
            begins = isinstance(event, Onset) and self.phase not in BETWEEN_TRIALS
            found.append(Phase.OBSERVING if begins else Phase.READY)
        return found

    def _decode(self, stamp: float, raw: bytes | Decoded) -> JointSample | None:
        if isinstance(raw, Decoded):
            ros, _, numbers = raw
            first, second = len(ros.position), len(ros.position) + len(ros.velocity)
            return JointSample(stamp, tuple(ros.name), numbers[:first], numbers[first:second])
        ros = self._bag.decode(self._topic, raw)
        return None if ros is None else replace(decode_joint_sample(ros), stamp=stamp)
