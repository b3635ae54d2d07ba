"""Which topic carries each message, in which ROS type, and how it is delivered."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

from comanip import messages as m
from comanip.arrays import Array
from comanip.errors import InputError
from comanip.messages import encoding
from comanip.messages.checks import check, read_record
from comanip.messages.encoding import Encoder

if TYPE_CHECKING:
    from comanip.model.arm import Arm

JOINT_STATE = "sensor_msgs/msg/JointState"
NUMBERS = "std_msgs/msg/Float64MultiArray"
STRING = "std_msgs/msg/String"
UNCERTAIN_POINT = "geometry_msgs/msg/PoseWithCovarianceStamped"
WRENCH = "geometry_msgs/msg/WrenchStamped"

# What reading a bad message raises. rclpy's own errors are RuntimeErrors.
UNUSABLE = (ValueError, TypeError, IndexError, OverflowError, RuntimeError, struct.error)

RUN_TOPIC = "comanip/run"
WRENCH_TOPIC = "franka_robot_state_broadcaster/external_wrench_in_base_frame"


class Delivery(Enum):
    """A topic's quality of service."""

    STREAM = "best-effort"
    EVENT = "reliable"
    LATCHED = "latched"


@dataclass(frozen=True)
class Topic:
    """One topic. Its name is relative to the robot's namespace."""

    name: str
    ros_type: str
    delivery: Delivery
    encode: Callable[[Encoder, Any], Any]
    read: Callable[[Any, Any], Any]

    def decode(self, ros: Any, arm: "Arm | None" = None) -> Any:
        """Our message from rclpy's or rosbags', checked. Only a state needs the arm."""
        try:
            return check(self.read(ros, arm))
        except UNUSABLE as error:
            raise self.refuse(error) from error

    def refuse(self, error: Exception) -> InputError:
        return InputError(f"A message on {self.name} cannot be used: {error}.")


def _point(name: str, kind: Callable[..., Any]) -> Topic:
    return Topic(
        f"comanip/{name}",
        "geometry_msgs/msg/PointStamped",
        Delivery.EVENT,
        Encoder.point,
        lambda ros, _: kind(*encoding.decode_point(ros)),
    )


def _word(name: str, kind: Callable[[str], Any], field: str, delivery: Delivery) -> Topic:
    return Topic(
        f"comanip/{name}",
        STRING,
        delivery,
        lambda encoder, message: encoder.text(getattr(message, field)),
        lambda ros, _: kind(ros.data),
    )


def _read_likelihoods(values: Array) -> m.GoalLikelihoods:
    """Densities may be of any size, so those over 1 are scaled down."""
    largest = values.max(initial=1.0)
    return m.GoalLikelihoods(values / largest if np.isfinite(largest) else values)


def _record(name: str, kind: type, delivery: Delivery = Delivery.EVENT) -> Topic:
    return Topic(
        f"comanip/{name}",
        STRING,
        delivery,
        Encoder.record,
        lambda ros, _: read_record(kind, ros.data),
    )


# The samples are on the robot's own topics, named as in franka_ros2. Reports read the wrench's
# topic as PersonForce.
TOPICS: dict[type, Topic] = {
    m.JointSample: Topic(
        "franka/joint_states",
        JOINT_STATE,
        Delivery.STREAM,
        lambda encoder, sample: encoder.joint_state(
            sample.stamp, sample.names, sample.position, sample.velocity
        ),
        lambda ros, _: encoding.decode_joint_sample(ros),
    ),
    m.WrenchSample: Topic(
        WRENCH_TOPIC,
        WRENCH,
        Delivery.STREAM,
        Encoder.wrench_sample,
        lambda ros, _: encoding.decode_wrench_sample(ros),
    ),
    m.PersonForce: Topic(
        WRENCH_TOPIC,
        WRENCH,
        Delivery.STREAM,
        Encoder.person_force,
        lambda ros, _: encoding.decode_person_force(ros),
    ),
    m.State: Topic(
        "comanip/state", JOINT_STATE, Delivery.STREAM, Encoder.state, encoding.decode_state
    ),
    m.Onset: _point("onset", m.Onset),
    m.Start: _point("start", m.Start),
    m.Rest: _point("rest", m.Rest),
    m.KnownGoals: Topic(
        "comanip/known_goals",
        NUMBERS,
        Delivery.LATCHED,
        Encoder.known_goals,
        lambda ros, _: encoding.decode_known_goals(ros),
    ),
    m.Guess: Topic(
        "comanip/guess",
        UNCERTAIN_POINT,
        Delivery.EVENT,
        lambda encoder, guess: encoder.uncertain_point(0.0, guess.position, guess.covariance),
        lambda ros, _: m.Guess(*encoding.decode_uncertain_point(ros)[1:], ros.header.frame_id),
    ),
    m.Goal: Topic(
        "comanip/goal",
        UNCERTAIN_POINT,
        Delivery.EVENT,
        lambda encoder, goal: encoder.uncertain_point(goal.stamp, goal.position, goal.covariance),
        lambda ros, _: m.Goal(*encoding.decode_uncertain_point(ros)),
    ),
    m.GoalProbabilities: Topic(
        "comanip/goal_probabilities",
        NUMBERS,
        Delivery.EVENT,
        lambda encoder, probabilities: encoder.numbers(probabilities.values),
        lambda ros, _: m.GoalProbabilities(np.array(ros.data)),
    ),
    m.GoalLikelihoods: Topic(
        "comanip/goal_likelihoods",
        NUMBERS,
        Delivery.EVENT,
        lambda encoder, likelihoods: encoder.numbers(likelihoods.values),
        lambda ros, _: _read_likelihoods(np.array(ros.data)),
    ),
    m.Path: Topic(
        "comanip/plan",
        "trajectory_msgs/msg/MultiDOFJointTrajectory",
        Delivery.EVENT,
        Encoder.path,
        lambda ros, _: encoding.decode_path(ros),
    ),
    m.Transition: _point("transition", m.Transition),
    m.Load: _record("load", m.Load, Delivery.LATCHED),
    m.GripRequest: _record("grip_request", m.GripRequest),
    m.Grip: _record("grip", m.Grip),
    m.Pace: _record("pace", m.Pace),
    m.Solve: _record("solve", m.Solve),
    m.Command: Topic(
        "comanip/command",
        "sensor_msgs/msg/MultiDOFJointState",
        Delivery.STREAM,
        Encoder.command,
        lambda ros, _: encoding.decode_command(ros),
    ),
    m.Phase: _word("phase", m.Phase, "value", Delivery.LATCHED),
    m.StrategyChoice: _word("strategy", m.StrategyChoice, "name", Delivery.LATCHED),
    m.TaskChoice: _word("task", m.TaskChoice, "name", Delivery.LATCHED),
    m.NextGoal: _record("next_goal", m.NextGoal, Delivery.LATCHED),
    m.Readiness: _record("readiness", m.Readiness, Delivery.LATCHED),
    m.Release: _record("release", m.Release),
    m.Fault: _word("fault", m.Fault, "cause", Delivery.EVENT),
    m.Heartbeat: _word("heartbeat", m.Heartbeat, "node", Delivery.STREAM),
    m.Labels: _record("labels", m.Labels, Delivery.LATCHED),
    m.Discard: _record("discard", m.Discard),
    m.Cue: _record("cue", m.Cue, Delivery.LATCHED),
    m.DiscardAttempt: _record("discard_attempt", m.DiscardAttempt, Delivery.EVENT),
    m.TrueCarry: _record("true_carry", m.TrueCarry),
    m.Home: _record("home", m.Home),
    m.TrueGoal: _record("true_goal", m.TrueGoal),
}

# Views of State, for ROS tools. In the first release's bags, `joints` stands for it.
JOINTS = Topic(
    "comanip/joints",
    JOINT_STATE,
    Delivery.STREAM,
    lambda encoder, s: encoder.joint_state(s.stamp, encoder.arm.joint_names, s.q, s.dq),
    encoding.decode_joints,
)
EXTERNAL_WRENCH = Topic(
    "comanip/external_wrench",
    WRENCH,
    Delivery.STREAM,
    lambda encoder, state: encoder.wrench_stamped(state.stamp, state.force, state.torque),
    lambda ros, _: encoding.read_vector(ros.wrench.force),
)
HAND = Topic(
    "comanip/hand",
    "nav_msgs/msg/Odometry",
    Delivery.STREAM,
    lambda encoder, state: encoder.odometry(state.stamp, encoding.describe_hand(state)),
    lambda ros, _: encoding.read_vector(ros.pose.pose.position),
)
