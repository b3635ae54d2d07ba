"""The state in the message types that ROS tools know."""

from collections.abc import Callable

from comanip.messages import State
from comanip.messages.encoding import Encoder, describe_hand
from comanip.messages.topics import EXTERNAL_WRENCH, HAND, JOINTS, Topic
from comanip.ros.runtime.template import MessageTemplate, make_joint_template

VIEWS = (JOINTS, HAND, EXTERNAL_WRENCH)


def make_views(encoder: Encoder) -> dict[Topic, Callable[[State], bytes]]:
    joints = make_joint_template(encoder, encoder.arm.joint_names)
    hand = MessageTemplate(encoder.odometry, 13)
    wrench = MessageTemplate(lambda t, x: encoder.wrench_stamped(t, x[:3], x[3:]), 6)
    return {
        JOINTS: lambda state: joints.fill(state.stamp, [*state.q, *state.dq]),
        HAND: lambda state: hand.fill(state.stamp, describe_hand(state)),
        EXTERNAL_WRENCH: lambda state: wrench.fill(state.stamp, [*state.force, *state.torque]),
    }
