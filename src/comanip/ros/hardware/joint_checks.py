"""Checks of the stream of joint states, and where the hand has been by it."""

import contextlib
import itertools
import math
from collections import deque

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.qos import ReliabilityPolicy

from comanip.arrays import Array
from comanip.control.estimation.joint_names import locate_joints
from comanip.errors import InputError
from comanip.messages import JointSample
from comanip.messages import findings as f
from comanip.messages.encoding import peek_stamp
from comanip.messages.findings import Finding, Level
from comanip.messages.topics import JOINT_STATE, TOPICS
from comanip.ros.hardware.franka import explain_recovery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode

SAMPLES, LEAST_SAMPLES = 100, 6  # from which the rate is judged
LOOK_PERIOD = 0.02  # s
SILENCE = 0.5  # s after which a stream counts as absent
LEAST_RATE = 200.0  # Hz
GAP_MEMORY = 5.0  # s for which a gap counts
LEAST_WATCH = 3.0  # s without a gap, before the stream passes


class JointChecks:
    """Sees every sample's stamp, and decodes only the few that are asked for."""

    def __init__(self, node: ComanipNode) -> None:
        self.topic = node.resolve_topic_name(node.options.joint_topic)
        self._node = node
        self._decode = node.make_decoder(JointSample)
        self._kept: deque[bytes] = deque(maxlen=SAMPLES)
        self._stamp = self._heard = -math.inf
        self._first_heard = math.inf
        self._is_new = self._has_paused = False
        self._gaps: deque[tuple[float, float]] = deque(maxlen=1000)  # when, and how long
        topic = TOPICS[JointSample]
        node.loop.lazy.add(
            node.create_subscription(
                ros_class(topic.ros_type), self.topic, self._keep, qos(topic.delivery), raw=True
            )
        )
        node.create_timer(LOOK_PERIOD, self._look, clock=Clock(clock_type=ClockType.STEADY_TIME))

    @property
    def is_silent(self) -> bool:
        return self._node.now() - self._heard > SILENCE

    def find_hand(self) -> tuple[float, Array, Array] | None:
        """The stamp, position and orientation by the last sample that holds the arm's joints."""
        with contextlib.suppress(InputError):
            stamp, q = self._read_arm()
            return stamp, *self._node.arm.hand_pose(q, check=False)
        return None

    def run(self) -> list[Finding]:
        if self.is_silent:
            return [Finding(f.STATE_RATE, Level.ERROR, self._explain_silence())]
        return [self._check_rate(), self._check_gaps(), self._check_qos(), self._check_names()]

    def _keep(self, raw: bytes) -> None:
        self._kept.append(raw)
        stamp, last = peek_stamp(raw), self._stamp
        # A gap counts if we saw the stream pause. Otherwise we stalled, and lost the samples.
        if self._has_paused and self._node.config.limits.max_state_age < stamp - last < math.inf:
            self._gaps.append((self._node.now(), stamp - last))
        self._stamp, self._is_new, self._has_paused = stamp, True, False

    def _look(self) -> None:
        if self._is_new:
            self._heard = self._node.now()
            self._first_heard = min(self._first_heard, self._heard)
        self._has_paused, self._is_new = not self._is_new, False

    def _read_arm(self) -> tuple[float, Array]:
        problem = InputError("There is no sample.")
        for raw in itertools.islice(
            reversed(self._kept), LEAST_SAMPLES
        ):  # A gripper may share the topic.
            try:
                sample = self._decode(raw)
                q = sample.position[locate_joints(self._node.arm.joint_names, sample.names)]
            except InputError as error:
                problem = error
            except IndexError:
                problem = InputError("The joint states have fewer positions than names.")
            else:
                if np.isfinite(q).all():
                    return sample.stamp, q
                problem = InputError("The joint states are not finite: mend their publisher.")
        raise problem

    def _explain_silence(self) -> str:
        node, topic = self._node, self.topic
        if self._kept or node.count_publishers(topic):
            recovery = explain_recovery(node)
            return f"The joint states on {topic} have stopped, as after a reflex. {recovery}"
        others = [
            name
            for name, types in node.get_topic_names_and_types()
            if JOINT_STATE in types and name != topic and "/comanip/" not in name
        ]
        if others:
            return (
                f"Nothing arrives on {topic}. There are joint states on {', '.join(others)}: "
                "give the robot's namespace, or the fast one of these as joint_topic."
            )
        return f"Nothing arrives on {topic}. Start franka_bringup, with the same ROS_DOMAIN_ID."

    def _check_rate(self) -> Finding:
        topic = self.topic
        if len(self._kept) < LEAST_SAMPLES:
            return Finding(f.STATE_RATE, Level.ERROR, f"Too few samples have come on {topic} yet.")
        size = len(max(self._kept, key=len))  # The arm's samples, and not a gripper's.
        intervals = np.diff([peek_stamp(raw) for raw in self._kept if len(raw) == size])
        if not (intervals > 0).any():
            problem = f"The stamps on {topic} stand still: mend their publisher's clock."
            return Finding(f.STATE_RATE, Level.ERROR, problem)
        rate = 1 / float(np.median(intervals[intervals > 0]))
        if rate < 0.9 * LEAST_RATE:
            fast = TOPICS[JointSample].name
            way_out = f"franka_bringup's joint_states is a slow copy: set joint_topic to {fast}."
            if topic.endswith(fast):
                way_out = "Check the controller manager's update_rate, the network and the load."
            problem = f"{topic} comes at {rate:.0f} Hz, under {LEAST_RATE:.0f} Hz. {way_out}"
            return Finding(f.STATE_RATE, Level.ERROR, problem)
        return Finding(f.STATE_RATE, Level.OK, f"{topic} comes at {float(f'{rate:.2g}'):.0f} Hz.")

    def _check_gaps(self) -> Finding:
        now, longest = self._node.now(), 1e3 * self._node.config.limits.max_state_age
        if gaps := [length for when, length in self._gaps if 0 <= now - when < GAP_MEMORY]:
            problem = (
                f"The joint states dropped out for up to {1e3 * max(gaps):.0f} ms, {len(gaps)} × "
                f"in the last {GAP_MEMORY:.0f} s. Over {longest:.0f} ms ends a trial. Use a "
                "wired link, and check the load of both computers."
            )
            return Finding(f.STATE_GAPS, Level.ERROR, problem)
        if now - self._first_heard < LEAST_WATCH:
            waiting = f"The stream must be watched for {LEAST_WATCH:.0f} s: wait."
            return Finding(f.STATE_GAPS, Level.UNJUDGED, waiting)
        return Finding(f.STATE_GAPS, Level.OK, f"None is over {longest:.0f} ms.")

    def _check_qos(self) -> Finding:
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if len(publishers) > 1:
            names = ", ".join(publisher.node_name for publisher in publishers)
            problem = f"{names} all publish on {self.topic}: leave it to the arm."
            return Finding(f.STATE_QOS, Level.WARN, problem)
        lossy = any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in publishers)
        kind = "best-effort" if lossy else "reliable"
        return Finding(f.STATE_QOS, Level.OK, f"The publisher is {kind}; our readers suit that.")

    def _check_names(self) -> Finding:
        try:
            self._read_arm()
        except InputError as error:
            return Finding(f.JOINT_NAMES, Level.ERROR, str(error))
        names = self._node.arm.joint_names
        return Finding(f.JOINT_NAMES, Level.OK, f"{names[0]} to {names[-1]} are there.")
