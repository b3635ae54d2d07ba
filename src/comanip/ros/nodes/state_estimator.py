"""The `state_estimator` node."""

import time
from collections.abc import Callable
from typing import Any

from comanip.control.run_record import RunRecord
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import Command, JointSample, State, WrenchSample
from comanip.messages.encoding import peek_stamp
from comanip.messages.topics import RUN_TOPIC, STRING, Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import LONGEST_WAIT
from comanip.ros.runtime.priority import real_time
from comanip.ros.runtime.stage_node import StageNode
from comanip.ros.runtime.state_views import make_views

NAP = 0.8  # of a period of `task.rate`; the stage takes a sample after 0.9
VIEWER_PERIOD = 0.2  # s between looks for those who read the views


class StateEstimatorNode(StageNode):
    """Also publishes views of the state for ROS tools, and the run's settings for any recorder.

    Of four samples at 1 kHz the stage takes one. The node sleeps through the others, and then
    reads the wrench and the command, so that little is left to do when the next one comes.
    """

    stage_class = StateEstimator
    inputs_on_demand = (WrenchSample, Command)
    local_inputs = (JointSample,)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._nap = NAP / self.config.task.rate
        self._last_arrival = self._wake_at = 0.0
        self._samples = self.listen(JointSample, self._take_sample, skips=self._skips)
        self._others = [self.inputs[kind] for kind in self.inputs_on_demand]
        self._has_read_others = False
        self._views = {
            self.create_topic_publisher(topic): write
            for topic, write in make_views(self.encoder).items()
        }
        self._read_views: list[tuple[Any, Callable[[State], bytes]]] = []
        self.create_timer(VIEWER_PERIOD, self._find_viewers)
        record = RunRecord.of(self.config, self.profile, self.description)
        run = self.create_publisher(ros_class(STRING), RUN_TOPIC, qos(Delivery.LATCHED, 1))
        run.publish(self.encoder.text(record.to_json()))

    def run(self) -> None:
        with real_time(self, self.config.task.priority):
            while self.running:
                self.loop.turn(LONGEST_WAIT)
                if 0 < (nap := self._wake_at - time.time()) < self._nap:
                    time.sleep(nap)
                    self._read_others()
                    self.loop.deliver((self._samples,))

    def emit(self, message: object) -> None:
        self.say(message)
        if isinstance(message, State):
            self._plan_nap()
            for publisher, write in self._read_views:
                publisher.publish(write(message))

    def _skips(self, raw: bytes) -> bool:
        return self.stage.skips(peek_stamp(raw))

    def _take_sample(self, sample: JointSample) -> None:
        arrival = self.loop.arrival
        if not self._has_read_others:
            self._read_others()
        self._has_read_others, self.loop.arrival = False, arrival
        self.deliver(sample)

    def _read_others(self) -> None:
        self.loop.deliver(self._others)
        self._has_read_others = True

    def _plan_nap(self) -> None:
        """The next samples are thinned away and need not wake us, unless time runs faster."""
        arrival = self.loop.arrival / 1e9
        self._wake_at = arrival + self._nap if arrival - self._last_arrival > self._nap else 0.0
        self._last_arrival = arrival

    def _find_viewers(self) -> None:
        self._read_views = [
            view for view in self._views.items() if view[0].get_subscription_count()
        ]
