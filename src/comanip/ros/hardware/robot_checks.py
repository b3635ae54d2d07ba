"""Checks of the robot: its mode, its pose and its load."""

import contextlib
import math
from collections import deque
from typing import Any

import numpy as np
from rclpy.clock import Clock, ClockType

from comanip.arrays import Array
from comanip.control.safety.wrist_probe import measure_angle
from comanip.errors import InputError
from comanip.messages import Command, Load, Phase, WrenchSample, encoding
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.messages.topics import TOPICS
from comanip.model import GRAVITY
from comanip.model.arm import Arm
from comanip.ros.hardware.controller_link import POSE
from comanip.ros.hardware.franka import ROBOT_MODES, explain_recovery
from comanip.ros.hardware.joint_checks import SILENCE, JointChecks
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.sampler import Sampler

BROADCASTER = "franka_robot_state_broadcaster"
FOLLOW_PERIOD = 0.08  # s; a bobbing arm must not look still
STILL_DISTANCE = 0.003  # m
# The demo arc stands still at its ends, but for less than this.
ARC_TIME = 3.0  # s
SETTLING_TIME = 0.4  # s at rest, before poses are compared and forces judged
POSE_TOLERANCE, TURN_TOLERANCE = 0.008, 0.03  # m, rad
MASS_TOLERANCE = 0.05  # kg
HELD_WEIGHT = 5.0  # N; less may be joint friction
FELT_WEIGHT = 3.0  # N; less may be the bias of the robot's estimate


class RobotChecks:
    """Follows the hand while the arm is disarmed."""

    def __init__(self, node: ComanipNode) -> None:
        self.phase = Phase.DISARMED
        self.joints = JointChecks(node)
        self._node = node
        self._controller = node.config.controller.description
        # Whether the controller is known not to move the arm by itself.
        self.stays_still = self._controller.safe_to_activate
        self._samplers: dict[type, Sampler] = {
            kind: Sampler(node, TOPICS[kind].name, TOPICS[kind].ros_type)
            for kind in (Command, WrenchSample)
        }
        self._pose = self._robot_state = None
        if self._controller.from_base:
            self._pose = Sampler(node, f"{BROADCASTER}/current_pose", POSE)
        with contextlib.suppress(ImportError):  # Only a real robot has these.
            state_type = "franka_msgs/msg/FrankaRobotState"
            self._robot_state = Sampler(node, f"{BROADCASTER}/robot_state", state_type)
        self._places: deque[tuple[float, Array]] = deque(maxlen=1000)
        self._orientation = np.zeros(4)
        self._active_since = math.inf  # a stamp
        self._weighed = 0.0  # kg
        self._frames = Finding(f.FRAMES, Level.ERROR, "Waiting for the arm to be at rest.")
        node.listen(Phase, self._note_phase, lazy=True)
        node.listen(Load, self._note_load, lazy=True)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(FOLLOW_PERIOD, self._follow_hand, clock=steady)

    def run(self, controller_is_active: bool) -> list[Finding]:
        self._follow_hand()
        found = []
        robot_state = self._robot_state.read(SILENCE) if self._robot_state else None
        if robot_state:
            found.append(self._check_mode(robot_state.robot_mode))
        elif self._robot_state and self._node.count_publishers(self._robot_state.topic):
            problem = f"Nothing fresh comes on {self._robot_state.topic}: activate {BROADCASTER}."
            found.append(Finding(f.ROBOT_MODE, Level.UNJUDGED, problem))
        found += self.joints.run()
        if self._pose:
            found.append(self._check_pose(self._pose))
        if self.phase is Phase.DISARMED and not self.joints.is_silent:
            found.append(self._check_payload(robot_state, controller_is_active))
        if not self._controller.safe_to_activate:
            found.append(self._check_stillness(controller_is_active))
        return found

    def _note_phase(self, phase: Phase) -> None:
        self.phase = phase
        self._places.clear()

    def _note_load(self, load: Load) -> None:
        self._weighed = load.mass

    def _follow_hand(self) -> None:
        is_followed = self.phase is Phase.DISARMED and not self.joints.is_silent
        hand = self.joints.find_hand() if is_followed else None
        if hand is None or (self._places and hand[0] < self._places[-1][0]):
            self._places.clear()
        if hand:
            stamp, position, self._orientation = hand
            self._places.append((stamp, position))

    def _check_mode(self, mode: int) -> Finding:
        name, way_out = ROBOT_MODES.get(mode, (f"in mode {mode}", "See Desk."))
        if way_out is None:
            return Finding(f.ROBOT_MODE, Level.OK, f"The robot is {name}.")
        way_out = way_out or explain_recovery(self._node)
        return Finding(f.ROBOT_MODE, Level.ERROR, f"The robot is {name}. {way_out}")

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

    def _check_stillness(self, controller_is_active: bool) -> Finding:
        """The arc is in the controller's code, so one still spell under its control settles it."""
        stamp = self._places[-1][0] if self._places and controller_is_active else math.inf
        self._active_since = min(self._active_since, stamp) if stamp < math.inf else stamp
        motion = self._measure_motion(ARC_TIME) if stamp - self._active_since > ARC_TIME else None
        self.stays_still |= motion is not None and motion <= STILL_DISTANCE
        if self.stays_still:
            return Finding(f.STILLNESS, Level.OK, "The arm does not move by itself.")
        problem = (
            f"The arm has moved in the last {ARC_TIME:.0f} s. If nobody touched it, it moves "
            "by itself, on the example's demo arc: deactivate the controller, and remove the "
            "call of updateMotionTarget as docs/hardware.md says."
        )
        waiting = f"The arm must stand still for {ARC_TIME:.0f} s under the active controller."
        return Finding(f.STILLNESS, Level.ERROR, waiting if motion is None else problem)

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

    def _check_payload(self, robot_state: Any, controller_is_active: bool) -> Finding:
        """Arming weighs a wrong load, and refuses one that is too heavy."""
        declared = self._node.config.robot.payload_mass
        told = robot_state.inertia_load.inertia.m if robot_state else declared
        if abs(told - declared) > MASS_TOLERANCE:
            problem = (
                f"The robot was told of {told:g} kg, and robot.payload_mass is {declared:g} kg. "
                "Correct that parameter, or launch with spawn:=true, which declares it."
            )
            return Finding(f.PAYLOAD, Level.ERROR, problem)
        if not self._is_at_rest:
            return Finding(f.PAYLOAD, Level.UNJUDGED, "The arm is not at rest: let go, and wait.")
        weight = self._estimate_weight(controller_is_active)
        if weight is None:
            return Finding(f.PAYLOAD, Level.WARN, "Not judged, for lack of a wrench or our hold.")
        mass, tolerance = weight[0] / GRAVITY, weight[1] / GRAVITY
        known = f"the declared {declared:g} kg"
        known += f" and {self._weighed:+.2f} kg that were weighed" if self._weighed else ""
        if abs(surplus := mass - self._weighed) > tolerance:
            most = self._node.config.limits.max_load
            problem = (
                f"The arm carries about {abs(surplus):.1f} kg {'more' if surplus > 0 else 'less'} "
                f"than {known}, or somebody leans on it. Arming weighs and carries a payload of "
                f"up to limits.max_load, {most:g} kg."
            )
            too_heavy = mass - tolerance > max(most - declared, 0.0)
            return Finding(f.PAYLOAD, Level.ERROR if too_heavy else Level.WARN, problem)
        return Finding(f.PAYLOAD, Level.OK, f"It carries {known}.")

    def _estimate_weight(self, controller_is_active: bool) -> tuple[float, float] | None:
        """In N beyond the declared payload, and how far off that may be."""
        if (wrench := self._read(WrenchSample)) and wrench.force.any():
            return -wrench.force[2], FELT_WEIGHT
        if controller_is_active and (hold := self._read(Command)):
            sag = hold.position[2] - self._places[-1][1][2]
            return hold.stiffness[2] * sag + hold.support[2], HELD_WEIGHT
        return None

    def _read(self, kind: type) -> Any:
        with contextlib.suppress(InputError):
            return (ros := self._samplers[kind].read(SILENCE)) and TOPICS[kind].decode(ros)
        return None


def check_calibration(arm: Arm) -> Finding:
    if arm.calibrated:
        return Finding(f.CALIBRATION, Level.OK, "The arm is calibrated.")
    advice = "Not calibrated: the arm is safe, but helps less. Run `comanip calibrate`."
    return Finding(f.CALIBRATION, Level.WARN, advice)
