"""A recorded wrench as the force of the person on the hand, in the arm's root frame."""

import math
import re

import pinocchio

from comanip.analysis.bags.bulk import Decoded
from comanip.messages import PersonForce, State

# Franka's estimates, best first. Each is the force of the robot on its surroundings.
FRANKA_WRENCHES = ("external_wrench_in_base_frame", "external_wrench_in_stiffness_frame", "F_ext")
_FIXED_FRAME = re.compile(r"|.*(base|base_link|link0|world)")
CLOCK_SLACK = 0.5  # s; a wrench stamped further from the joints is on another clock


class WrenchReader:
    """A sensor that is not Franka's is taken to report the force upon itself."""

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self._name = topic.rpartition("/")[2]
        self.is_frankas = self._name in FRANKA_WRENCHES

    def read(self, wrench: Decoded, state: State) -> PersonForce | None:
        """`state` is the latest. None stands for a wrench that says nothing."""
        force = -wrench.numbers[:3] if self.is_frankas else wrench.numbers[:3].copy()
        # Near a singularity Franka reports exactly zero.
        size = math.hypot(*force.tolist())
        if not size < math.inf or (self.is_frankas and not size):
            return None
        if self._turns_with_hand(wrench.example.header.frame_id):
            force = pinocchio.Quaternion(state.orientation).matrix() @ force
        same_clock = abs(wrench.stamp - state.stamp) < CLOCK_SLACK
        return PersonForce(wrench.stamp if same_clock else state.stamp, force)

    def _turns_with_hand(self, frame: str) -> bool:
        if self.is_frankas:  # franka_ros2 may mislabel the frame, so the topic's name decides.
            return self._name != FRANKA_WRENCHES[0]
        return not _FIXED_FRAME.fullmatch(frame)
