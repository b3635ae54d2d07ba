"""Checks of the robot: its stream of joint states, its pose, its load and its mode."""

import contextlib
import math
from collections import deque
from typing import Any

import numpy as np
from rclpy.qos import ReliabilityPolicy

from comanip.arrays import Array
from comanip.control.estimation.joint_names import locate_joints
from comanip.control.safety.wrist_probe import measure_angle
from comanip.errors import InputError
from comanip.messages import Command, JointSample, PersonForce, Phase, encoding
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.messages.topics import JOINT_STATE, TOPICS
from comanip.model import GRAVITY
from comanip.ros.hardware.controller_link import POSE
from comanip.ros.hardware.franka import ROBOT_MODES, explain_recovery
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.sampler import Sampler

BROADCASTER = "franka_robot_state_broadcaster"
SAMPLES = 12  # of the joint states, from which their rate is judged
SILENCE = 1.5  # s after which a stream counts as absent
LEAST_RATE = 200.0  # Hz
STILL_DISTANCE = 0.003  # m
# The demo arc stands still at its ends, but for less than this.
ARC_TIME = 3.0  # s
SETTLING_TIME = 0.4  # s at rest, before poses are compared and forces judged
POSE_TOLERANCE, TURN_TOLERANCE = 0.008, 0.03  # m, rad
MASS_TOLERANCE = 0.05  # kg
HELD_WEIGHT = 5.0  # N; less may be joint friction
FELT_WEIGHT = 2.5  # N; less may be the bias of the robot's estimate


class RobotChecks:
    """Call `run` a few times a second: it follows the hand from one call to the next."""

    def __init__(self, node: ComanipNode) -> None:
        self.phase = Phase.DISARMED
        self.joints = Sampler(node, node.options.joint_topic, JOINT_STATE, SAMPLES)
        self.commands = Sampler(node, TOPICS[Command].name, TOPICS[Command].ros_type)
        self._node = node
        self._controller = node.config.controller.description
        self._wrench = Sampler(node, TOPICS[PersonForce].name, TOPICS[PersonForce].ros_type)
        self._pose = self._robot_state = None
        if self._controller.from_base:
            self._pose = Sampler(node, f"{BROADCASTER}/current_pose", POSE)
        with contextlib.suppress(ImportError):  # Only a real robot has these.
            state_type = "franka_msgs/msg/FrankaRobotState"
            self._robot_state = Sampler(node, f"{BROADCASTER}/robot_state", state_type)
        self._places: deque[tuple[float, Array]] = deque(maxlen=1000)  # while disarmed
        self._orientation = np.zeros(4)
        self._frames = Finding(f.FRAMES, Level.ERROR, "Waiting for the arm to be at rest.")
        node.listen(Phase, self._note_phase, lazy=True)

    def run(self) -> list[Finding]:
        found = []
        robot_state = self._robot_state.read() if self._robot_state else None
        if robot_state:
            found.append(self._check_mode(robot_state.robot_mode))
        if self.joints.silence > SILENCE:
            self._places.clear()
            found.append(Finding(f.STATE_RATE, Level.ERROR, self._explain_silence()))
        else:
            samples = [encoding.decode_joint_sample(ros) for ros in self.joints.read_all()]
            found += [self._check_rate(samples), self._check_qos(), self._check_names(samples)]
        if self._pose:
            found.append(self._check_pose(self._pose))
        if self._places:
            found.append(self._check_payload(robot_state))
            if not self._controller.safe_to_activate:
                found.append(self._check_stillness())
        return found

    def _note_phase(self, phase: Phase) -> None:
        self.phase = phase
        self._places.clear()

    def _check_mode(self, mode: int) -> Finding:
        name, way_out = ROBOT_MODES.get(mode, (f"in mode {mode}", "See Desk."))
        if way_out is None:
            return Finding(f.ROBOT_MODE, Level.OK, f"The robot is {name}.")
        way_out = way_out or explain_recovery(self._node)
        return Finding(f.ROBOT_MODE, Level.ERROR, f"The robot is {name}. {way_out}")

    def _explain_silence(self) -> str:
        node, topic = self._node, self.joints.topic
        if self.joints.silence < math.inf:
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

    def _check_rate(self, samples: list[JointSample]) -> Finding:
        topic = self.joints.topic
        gaps = np.diff([sample.stamp for sample in samples if sample.names == samples[-1].names])
        if len(samples) < SAMPLES // 2:
            return Finding(f.STATE_RATE, Level.ERROR, f"Too few samples have come on {topic} yet.")
        if not (gaps > 0).any():
            problem = f"The stamps on {topic} stand still: mend their publisher's clock."
            return Finding(f.STATE_RATE, Level.ERROR, problem)
        rate = 1 / float(np.median(gaps[gaps > 0]))
        if rate < 0.9 * LEAST_RATE:
            fast = TOPICS[JointSample].name
            way_out = f"franka_bringup's joint_states is a slow copy: set joint_topic to {fast}."
            if topic.endswith(fast):
                way_out = "Check the controller manager's update_rate, the network and the load."
            problem = f"{topic} comes at {rate:.0f} Hz, under {LEAST_RATE:.0f} Hz. {way_out}"
            return Finding(f.STATE_RATE, Level.ERROR, problem)
        return Finding(f.STATE_RATE, Level.OK, f"{topic} comes at {float(f'{rate:.2g}'):.0f} Hz.")

    def _check_qos(self) -> Finding:
        publishers = self._node.get_publishers_info_by_topic(self.joints.topic)
        if len(publishers) > 1:
            names = ", ".join(publisher.node_name for publisher in publishers)
            problem = f"{names} all publish on {self.joints.topic}: leave it to the arm."
            return Finding(f.STATE_QOS, Level.WARN, problem)
        lossy = any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in publishers)
        kind = "best-effort" if lossy else "reliable"
        return Finding(f.STATE_QOS, Level.OK, f"The publisher is {kind}; our readers suit that.")

    def _check_names(self, samples: list[JointSample]) -> Finding:
        arm, problem = self._node.arm, ""
        for sample in reversed(samples):  # A gripper may share the topic.
            try:
                q = sample.position[locate_joints(arm.joint_names, sample.names)]
            except InputError as error:
                problem = str(error)
            except IndexError:
                problem = "The joint states have fewer positions than names: mend their publisher."
            else:
                self._follow_hand(sample.stamp, q)
                names = f"{arm.joint_names[0]} to {arm.joint_names[-1]} are there."
                return Finding(f.JOINT_NAMES, Level.OK, names)
        return Finding(f.JOINT_NAMES, Level.ERROR, problem)

    def _follow_hand(self, stamp: float, q: Array) -> None:
        if self._places and stamp < self._places[-1][0]:
            self._places.clear()
        if self.phase is Phase.DISARMED and np.isfinite(q).all():
            position, self._orientation = self._node.arm.hand_pose(q, check=False)
            self._places.append((stamp, position))

    def _measure_motion(self, duration: float) -> float | None:
        """How far the hand has been from its present place, if it was watched for that long."""
        farthest = 0.0
        for stamp, place in reversed(self._places):
            farthest = max(farthest, math.dist(place, self._places[-1][1]))
            if self._places[-1][0] - stamp >= duration:
                return farthest
        return None

    @property
    def _is_at_rest(self) -> bool:
        motion = self._measure_motion(SETTLING_TIME)
        return motion is not None and motion < STILL_DISTANCE

    def _check_stillness(self) -> Finding:
        motion = self._measure_motion(ARC_TIME)
        if motion is None:
            waiting = f"The arm must stand still for {ARC_TIME:.0f} s: wait."
            return Finding(f.STILLNESS, Level.ERROR, waiting)
        if motion > STILL_DISTANCE:
            problem = (
                f"The arm has moved in the last {ARC_TIME:.0f} s. If nobody touched it, it moves "
                "by itself, on the example's demo arc: deactivate the controller, and remove the "
                "call of updateMotionTarget as docs/hardware.md says."
            )
            return Finding(f.STILLNESS, Level.ERROR, problem)
        return Finding(f.STILLNESS, Level.OK, "The arm does not move by itself.")

    def _check_pose(self, poses: Sampler) -> Finding:
        """The example moves the frame that is set in Desk. Both must be seen at rest."""
        ros = poses.read(SILENCE)
        if ros is None and self._frames.level is not Level.OK:
            problem = f"Nothing arrives on {poses.topic}: activate {BROADCASTER}."
            return Finding(f.FRAMES, Level.ERROR, problem)
        if ros is not None and self._is_at_rest:
            tip = self._node.arm.tip_frame
            apart = math.dist(encoding.read_vector(ros.pose.position), self._places[-1][1])
            turned = measure_angle(
                encoding.read_quaternion(ros.pose.orientation), self._orientation
            )
            problem = (
                f"The end effector that is set in Desk is {1e3 * apart:.0f} mm and "
                f"{math.degrees(turned):.0f}° from {tip}. Make Desk, robot.hand and "
                "robot.tip_frame agree."
            )
            if apart < POSE_TOLERANCE and turned < TURN_TOLERANCE:
                self._frames = Finding(f.FRAMES, Level.OK, f"Desk's end effector is {tip}.")
            elif self._frames.level is not Level.OK:
                self._frames = Finding(f.FRAMES, Level.ERROR, problem)
        return self._frames

    def _check_payload(self, robot_state: Any) -> Finding:
        mass = self._node.config.robot.payload_mass
        if (
            robot_state
            and abs((told := robot_state.inertia_load.inertia.m) - mass) > MASS_TOLERANCE
        ):
            problem = (
                f"The robot was told of {told:g} kg, and robot.payload_mass is {mass:g} kg. "
                "Correct that parameter, or deactivate the controller and launch with "
                "spawn:=true, which declares it."
            )
            return Finding(f.PAYLOAD, Level.ERROR, problem)
        if not self._is_at_rest:
            return Finding(f.PAYLOAD, Level.OK, "It is judged when the arm is at rest.")
        if ros := self.commands.read(SILENCE):
            command = encoding.decode_command(ros)
            weight = command.stiffness[2] * (command.position[2] - self._places[-1][1][2])
            if abs(weight) > HELD_WEIGHT:
                return Finding(f.PAYLOAD, Level.ERROR, _explain_weight("The hold carries", weight))
        if ros := self._wrench.read(SILENCE):
            weight = -encoding.decode_person_force(ros).force[2]
            if abs(weight) > FELT_WEIGHT:
                return Finding(f.PAYLOAD, Level.WARN, _explain_weight("The robot feels", weight))
        return Finding(f.PAYLOAD, Level.OK, f"Nothing speaks against the declared {mass:g} kg.")


def _explain_weight(witness: str, weight: float) -> str:
    return (
        f"{witness} about {abs(weight) / GRAVITY:.1f} kg {'more' if weight > 0 else 'less'} than "
        "the declared payload. Let go of the arm; if it stays so, make the load match "
        "robot.payload_mass, or correct that and restart."
    )
