"""The `state_estimator` node."""

import time

from comanip.control.run_record import RunRecord
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import JointSample, State
from comanip.messages.encoding import describe_hand, peek_stamp
from comanip.messages.topics import HAND, RUN_TOPIC, STRING, Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.joint_bytes import JointReader
from comanip.ros.runtime.node import LONGEST_WAIT
from comanip.ros.runtime.stage_node import StageNode
from comanip.ros.runtime.template import MessageTemplate

NAP = 0.8  # of a period of `task.rate`; the stage takes a sample after 0.9


class StateEstimatorNode(StageNode):
    """Also publishes the hand for ROS tools, and the run's settings for any recorder."""

    stage_class = StateEstimator
    local_inputs = (JointSample,)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._reader = JointReader()
        self._nap = NAP / self.config.task.rate
        self._last_arrival = self._wake_at = 0.0
        source = self.topic(JointSample)
        self.create_subscription(
            ros_class(source.ros_type), source.name, self._receive, qos(source.delivery), raw=True
        )
        self._hand = self.create_topic_publisher(HAND)
        self._template = MessageTemplate(self.encoder.odometry, 13)
        record = RunRecord.of(self.config, self.profile, self.description)
        run = self.create_publisher(ros_class(STRING), RUN_TOPIC, qos(Delivery.LATCHED, 1))
        run.publish(self.encoder.text(record.to_json()))

    def run(self) -> None:
        while self.running:
            self.loop.turn(LONGEST_WAIT)
            if 0 < (nap := self._wake_at - time.time()) < self._nap:
                time.sleep(nap)

    def _receive(self, raw: bytes) -> None:
        if not self.stage.skips(peek_stamp(raw)):
            self.deliver(self._reader.read(raw))

    def _plan_nap(self) -> None:
        """The next samples are thinned away and need not wake us, unless time runs faster."""
        arrival = self.loop.arrival / 1e9
        self._wake_at = arrival + self._nap if arrival - self._last_arrival > self._nap else 0.0
        self._last_arrival = arrival

    def emit(self, message: object) -> None:
        super().emit(message)
        if isinstance(message, State):
            self._plan_nap()
            if self._hand.get_subscription_count():
                self._hand.publish(self._template.fill(message.stamp, describe_hand(message)))
