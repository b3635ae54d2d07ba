"""The `watchdog` node: releases the arm if `authority` cannot, and keeps checking the system."""

import math
import time

from rclpy.clock import Clock, ClockType

from comanip.control.safety.liveness import WATCHED_NODES
from comanip.control.safety.silence import SILENT, Silence
from comanip.messages import Fault, Heartbeat, State
from comanip.messages import findings as f
from comanip.messages.encoding import decode_command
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
LINK_SILENCE = 0.25  # s, after which the targets count as stopped
CHECK_PERIOD = 0.25  # s
DIAGNOSTICS_PERIOD = 1.0  # s
NODE_SILENCE = 1.0  # s, after which a node is reported
POSES_FIRST = 0.5  # s of fresh targets, before the stiffness comes back
FAREWELL = 0.25  # s to see whether `authority` ends with us
RELEASED = (
    "authority was dead or frozen, so the watchdog released the arm. See its log, restart, "
    "and arm again."
)


class WatchdogNode(ComanipNode):
    """It shares no process with anything that can be slow."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._robot, self._controller = RobotChecks(self), ControllerChecks(self)
        self._release = open_emergency_release(self, self._controller)
        self._states = Sampler(self, TOPICS[State].name, TOPICS[State].ros_type)
        self._silence = Silence(min(2 * WATCH_PERIOD, self.config.controller.watchdog_timeout))
        self._targets_since = math.inf
        self._findings: list[Finding] = []
        self._tripped = False
        self._checks = FindingsPublisher(self, CHECKS)
        self._diagnostics = FindingsPublisher(self, DIAGNOSTICS)
        self.offer(Fault, Heartbeat)
        self.listen(Heartbeat, self._note_heartbeat, lazy=True)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(WATCH_PERIOD, self._watch, clock=steady)
        self.create_timer(CHECK_PERIOD, self._check, clock=steady)
        self.create_timer(DIAGNOSTICS_PERIOD, self._diagnose, clock=steady)

    def close(self) -> None:
        """A launch that loses `authority` stops us at once, well before the time-out."""
        if self._silence.measure(LINK) == math.inf:
            return
        self._serve(FAREWELL / 2)
        self._silence = Silence(FAREWELL)  # Only what is heard from now on counts.
        self._serve(FAREWELL / 2)
        command = self._robot.commands.read()
        # Only CRISP has no stiffness when it is limp. For the others, once more does no harm.
        is_crisp = self.config.controller.description.fixed_damping
        has_let_go = is_crisp and command and not decode_command(command).stiffness[:3].any()
        if self._silence.measure("authority") == math.inf and not has_let_go:
            self._release.release()
            self._serve(FAREWELL)

    def _serve(self, duration: float) -> None:
        end = time.monotonic() + duration
        while (remaining := end - time.monotonic()) > 0:
            self.loop.turn(min(remaining, FAREWELL / 10))

    def _note_heartbeat(self, beat: Heartbeat) -> None:
        if beat.node in ("authority", LINK, *WATCHED_NODES):
            self._silence.advance(self.now())
            self._silence.hear(beat.node)

    def _watch(self) -> None:
        now = self.now()
        self._silence.advance(now)
        if self._silence.measure(LINK) == math.inf:
            return  # A controller that we never commanded is left as its owner set it.
        lost = self._silence.measure("authority") > self.config.controller.watchdog_timeout
        newly_lost, self._tripped = lost and not self._tripped, lost
        if lost or self._controller.blocked:
            self._release.release()
            self._targets_since = math.inf
            if lost:
                self.say(Fault(RELEASED))
            if newly_lost and self.running:  # On Ctrl-C, `authority` merely ends before us.
                self.get_logger().error(RELEASED)
                self._diagnose()
        elif self._silence.measure(LINK) > LINK_SILENCE:
            self._targets_since = math.inf
        elif self.running:
            self._targets_since = min(self._targets_since, now)
            if now - self._targets_since > POSES_FIRST:
                self._release.restore()

    def _check(self) -> None:
        self._findings = [*self._robot.run(), *self._controller.run()]
        self._checks.publish(self._findings)
        self.say(Heartbeat(self.role))  # A simulation waits for it.

    def _diagnose(self) -> None:
        silences = {"state_estimator": self._states.silence} | {
            node: self._silence.measure(node) for node in (*WATCHED_NODES, "authority")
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
