"""A stage that may be busy for a while, and shows `authority` that it is alive meanwhile."""

import threading
import time

from rclpy.serialization import serialize_message

from comanip.control.safety.liveness import HEARTBEAT_PERIOD
from comanip.messages import Heartbeat
from comanip.ros.runtime.stage_node import StageNode

LONGEST_SOLVE = 1.0  # s; a node that is busy for longer counts as frozen


class SolvingNode(StageNode):
    """Beats on a thread of its own, for as long as the loop keeps coming round."""

    def run(self) -> None:
        topic = self.topic(Heartbeat)
        self._publisher = self.create_topic_publisher(topic)
        self._beat = serialize_message(topic.encode(self.encoder, Heartbeat(self.role)))
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)
        self._heart.start()
        super().run()

    def close(self) -> None:
        self._heart.join()  # Its publisher is about to be destroyed.

    def _keep_beating(self) -> None:
        while self.running:
            if time.monotonic() - self.loop.last_turn < LONGEST_SOLVE:
                self._publisher.publish(self._beat)
            time.sleep(HEARTBEAT_PERIOD)
