"""The `state_estimator` node."""

from comanip.analysis.run_record import RunRecord
from comanip.control.encoding import describe_hand
from comanip.control.messages import JointSample, State
from comanip.control.state_estimator import StateEstimator
from comanip.control.topics import HAND, RUN_TOPIC, STRING, Delivery
from comanip.ros.interfaces import qos, ros_class
from comanip.ros.stage_node import StageNode
from comanip.ros.stencil import Stencil


class StateEstimatorNode(StageNode):
    """Also publishes the hand for ROS tools, and the run's settings for any recorder."""

    stage_class = StateEstimator
    local_inputs = (JointSample,)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.listen(JointSample, self.deliver, skips=self.stage.skips)
        self._hand = self.create_topic_publisher(HAND)
        self._stencil = Stencil(self.encoder.odometry, 13)
        record = RunRecord.of(self.config, self.profile, self.description)
        run = self.create_publisher(ros_class(STRING), RUN_TOPIC, qos(Delivery.LATCHED, 1))
        run.publish(self.encoder.text(record.to_json()))

    def emit(self, message: object) -> None:
        super().emit(message)
        if isinstance(message, State) and self._hand.get_subscription_count():
            self._hand.publish(self._stencil.fill(message.stamp, describe_hand(message)))
