"""The `watchdog` node: releases the arm if `authority` cannot, and keeps checking the system."""

import math
import time

from rclpy.clock import Clock, ClockType

from comanip.control.safety.liveness import WATCHED_NODES
from comanip.messages import Fault, Heartbeat, State
from comanip.messages import findings as f
from comanip.messages.encoding import decode_command, read_stamp
from comanip.messages.findings import Finding, Level
from comanip.messages.topics import TOPICS
from comanip.ros.hardware.controller_checks import ControllerChecks
from comanip.ros.hardware.controller_link import LINK
from comanip.ros.hardware.fallback import open_emergency_release
from comanip.ros.hardware.robot_checks import RobotChecks
from comanip.ros.runtime.diagnostics import CHECKS, DIAGNOSTICS, FindingsPublisher
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.sampler import Sampler

WATCH_PERIOD = 0.1  # s
CHECK_PERIOD = 0.25  # s
DIAGNOSTICS_PERIOD = 1.0  # s
LONGEST_SILENCE = 1.5  # s, even if the robot's clock stands still, as a simulator's may
NODE_SILENCE = 1.0  # s, after which a node is reported
POSES_FIRST = 0.5  # s of fresh targets, before the stiffness comes back
FAREWELL = 0.25  # s to see whether `authority` ends with us
SILENT = "{} is silent: it is dead, frozen or still starting. See its log."
RELEASED = (
    "authority was dead or frozen, so the watchdog released the arm. See its log, restart, "
    "and arm again."
)


class WatchdogNode(ComanipNode):
    """It runs on the wall clock, and shares no process with anything that can be slow."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._robot, self._controller = RobotChecks(self), ControllerChecks(self)
        self._release = open_emergency_release(self, self._controller)
        self._states = Sampler(self, TOPICS[State].name, TOPICS[State].ros_type)
        self._heard: dict[str, float] = {}
        self._stamp_when_heard = math.inf
        self._targets_since = math.inf
        self._findings: list[Finding] = []
        self._tripped = False
        self._last_watch = time.monotonic()
        self._checks = FindingsPublisher(self, CHECKS)
        self._diagnostics = FindingsPublisher(self, DIAGNOSTICS)
        self.offer(Fault)
        self.listen(Heartbeat, self._note_heartbeat, lazy=True)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(WATCH_PERIOD, self._watch, clock=steady)
        self.create_timer(CHECK_PERIOD, self._check, clock=steady)
        self.create_timer(DIAGNOSTICS_PERIOD, self._diagnose, clock=steady)

    def close(self) -> None:
        """A launch that loses `authority` stops us at once, well before the time-out."""
        if LINK not in self._heard:
            return
        self._serve(FAREWELL)
        command = self._robot.commands.read()
        # Only CRISP has no stiffness when it is limp. For the others, once more does no harm.
        is_crisp = self.config.controller.description.fixed_damping
        has_let_go = is_crisp and command and not decode_command(command).stiffness[:3].any()
        if self._measure_silence("authority") > FAREWELL / 2 and not has_let_go:
            self._release.release()
            self._serve(FAREWELL)

    def _serve(self, duration: float) -> None:
        end = time.monotonic() + duration
        while (remaining := end - time.monotonic()) > 0:
            self.loop.turn(min(remaining, FAREWELL / 10))

    def _note_heartbeat(self, beat: Heartbeat) -> None:
        if beat.node in ("authority", LINK, *WATCHED_NODES):
            self._heard[beat.node] = time.monotonic()

    def _measure_silence(self, node: str) -> float:
        return time.monotonic() - self._heard.get(node, -math.inf)

    def _watch(self) -> None:
        now = time.monotonic()
        gap, self._last_watch = now - self._last_watch, now
        if gap > 4 * WATCH_PERIOD and not self._tripped:  # We stood still ourselves, and were deaf.
            self._heard = {node: min(heard + gap, now) for node, heard in self._heard.items()}
        if LINK not in self._heard:
            return  # A controller that we never commanded is left as its owner set it.
        lost = self._has_lost_authority()
        newly_lost, self._tripped = lost and not self._tripped, lost
        if lost or self._controller.blocked:
            self._release.release()
            self._targets_since = math.inf
            if lost:
                self.say(Fault(RELEASED))
            if newly_lost and self.running:  # On Ctrl-C, `authority` merely ends before us.
                self.get_logger().error(RELEASED)
                self._diagnose()
        elif self._measure_silence(LINK) > 2 * WATCH_PERIOD:
            self._targets_since = math.inf
        elif self.running:
            self._targets_since = min(self._targets_since, now)
            if now - self._targets_since > POSES_FIRST:
                self._release.restore()

    def _has_lost_authority(self) -> bool:
        silence = self._measure_silence("authority")
        sample = self._robot.joints.read()
        stamp = read_stamp(sample.header.stamp) if sample else math.inf
        if silence < WATCH_PERIOD / 2:
            self._stamp_when_heard = stamp
        timeout = self.config.controller.watchdog_timeout
        robot_went_on = abs(stamp - self._stamp_when_heard) > timeout
        return silence > LONGEST_SILENCE or (silence > timeout and robot_went_on)

    def _check(self) -> None:
        self._findings = [*self._robot.run(), *self._controller.run()]
        self._checks.publish(self._findings)

    def _diagnose(self) -> None:
        silences = {"state_estimator": self._states.silence} | {
            node: self._measure_silence(node) for node in (*WATCHED_NODES, "authority")
        }
        health = [self._judge(node, silence) for node, silence in silences.items()]
        if self._tripped:
            health.append(Finding(f.LAST_RELEASE, Level.ERROR, RELEASED))
        self._diagnostics.publish([*health, *self._findings])

    def _judge(self, node: str, silence: float) -> Finding:
        if silence <= NODE_SILENCE and not (node == "authority" and self._tripped):
            phase = f" The arm is {self._robot.phase.value}." if node == "authority" else ""
            return Finding(node, Level.OK, f"Alive.{phase}")
        if node == "state_estimator" and self._robot.joints.silence > NODE_SILENCE:
            return Finding(node, Level.WARN, "It has no joint states to work on.")
        return Finding(node, Level.ERROR, SILENT.format(node))
