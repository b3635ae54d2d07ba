"""The `state_estimator` node."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.control.run_record import RunRecord
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import Command, JointSample, State, WrenchSample
from comanip.messages.encoding import describe_hand, peek_stamp
from comanip.messages.topics import EXTERNAL_WRENCH, HAND, JOINTS, RUN_TOPIC, STRING, Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import LONGEST_WAIT
from comanip.ros.runtime.stage_node import StageNode
from comanip.ros.runtime.template import MessageTemplate, make_joint_template

NAP = 0.8  # of a period of `task.rate`; the stage takes a sample after 0.9


class StateEstimatorNode(StageNode):
    """Also publishes views of the state for ROS tools, and the run's settings for any recorder."""

    stage_class = StateEstimator
    lazy_inputs = (WrenchSample, Command)
    local_inputs = (JointSample,)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._nap = NAP / self.config.task.rate
        self._last_arrival = self._wake_at = 0.0
        self.listen(JointSample, self.deliver, skips=lambda raw: self.stage.skips(peek_stamp(raw)))
        encoder = self.encoder
        self._views: list[tuple[Any, MessageTemplate, Callable[[State], Array]]] = [
            (
                self.create_topic_publisher(JOINTS),
                make_joint_template(encoder, self.arm.joint_names),
                lambda state: np.concatenate((state.q, state.dq)),
            ),
            (
                self.create_topic_publisher(HAND),
                MessageTemplate(encoder.odometry, 13),
                describe_hand,
            ),
            (
                self.create_topic_publisher(EXTERNAL_WRENCH),
                MessageTemplate(lambda t, x: encoder.wrench_stamped(t, x[:3], x[3:]), 6),
                lambda state: np.concatenate((state.force, state.torque)),
            ),
        ]
        record = RunRecord.of(self.config, self.profile, self.description)
        run = self.create_publisher(ros_class(STRING), RUN_TOPIC, qos(Delivery.LATCHED, 1))
        run.publish(self.encoder.text(record.to_json()))

    def run(self) -> None:
        while self.running:
            self.loop.turn(LONGEST_WAIT)
            if 0 < (nap := self._wake_at - time.time()) < self._nap:
                time.sleep(nap)

    def _plan_nap(self) -> None:
        """The next samples are thinned away and need not wake us, unless time runs faster."""
        arrival = self.loop.arrival / 1e9
        self._wake_at = arrival + self._nap if arrival - self._last_arrival > self._nap else 0.0
        self._last_arrival = arrival

    def emit(self, message: object) -> None:
        super().emit(message)
        if isinstance(message, State):
            self._plan_nap()
            for publisher, template, describe in self._views:
                if publisher.get_subscription_count():
                    publisher.publish(template.fill(message.stamp, describe(message)))
