"""The `watchdog` node: stops the controller if `authority` cannot, and checks the system."""

import math

from comanip.arrays import Array
from comanip.control.safety.liveness import ATTENDANTS, LOST_ATTENDANT, WATCHED_NODES
from comanip.control.safety.silence import SILENT, Silence
from comanip.messages import Command, Fault, Heartbeat, State
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.messages.topics import TOPICS
from comanip.ros.hardware.controller_checks import ControllerChecks
from comanip.ros.hardware.controller_link import LINK, PARTED
from comanip.ros.hardware.robot_checks import RobotChecks, check_calibration
from comanip.ros.runtime.diagnostics import CHECKS, DIAGNOSTICS, FindingsPublisher
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode
from comanip.ros.runtime.sampler import Sampler

WATCH_PERIOD = 0.02  # s
LONGEST_STEP = 0.05  # s between watches; the rest is our own stall
# An arm that stays put can wait for `controller.watchdog_timeout`. One that moves cannot.
SHORT_SILENCE, DRIFT = 0.1, 0.01  # s, m
CHECK_PERIOD = 0.25  # s
DIAGNOSTICS_PERIOD = 1.0  # s
NODE_SILENCE = 1.0  # s, after which a node is reported
FAREWELL = 1.0  # s for `authority` to part, when it ends with us. The watch goes on meanwhile.
STOPPED = (
    "authority was dead or frozen, so the watchdog stopped the controller. See its log, restart, "
    "and arm again."
)
GONE = "{} has ended or is frozen: see its log, and launch again."


class WatchdogNode(ComanipNode):
    """It shares no process with anything that can be slow."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._robot, self._controller = RobotChecks(self), ControllerChecks(self)
        self._switch = self._controller.switch
        self._states = Sampler(self, TOPICS[State].name, TOPICS[State].ros_type)
        self._silence, self._attendants = Silence(LONGEST_STEP), Silence(2 * CHECK_PERIOD)
        self._guarding = False  # A controller that we never commanded is left as its owner set it.
        self._last_place: Array | None = None  # of the hand, when the commands paused
        self._tripped = False
        self._gone: set[str] = set()
        self._findings: list[Finding] = []
        self._checks = FindingsPublisher(self, CHECKS)
        self._diagnostics = FindingsPublisher(self, DIAGNOSTICS)
        self.offer(Fault, Heartbeat)
        self.listen(Heartbeat, self._note_heartbeat, lazy=True)
        topic = TOPICS[Command]
        self.loop.lazy.add(
            self.create_subscription(
                ros_class(topic.ros_type), topic.name, self._note_command,
                qos(topic.delivery, 1), raw=True,
            )
        )  # fmt: skip
        self.create_timer(WATCH_PERIOD, self._watch)
        self.create_timer(CHECK_PERIOD, self._check)
        self.create_timer(DIAGNOSTICS_PERIOD, self._diagnose)

    def close(self) -> None:
        """Unless `authority` leaves the arm safe in time, nobody after us would."""
        self.linger(lambda: not self._guarding, FAREWELL)
        if self._guarding:
            self._switch.stop()
        self._switch.finish()

    def _note_heartbeat(self, beat: Heartbeat) -> None:
        if beat.node in ATTENDANTS:
            self._attendants.hear(beat.node)
        elif beat.node in ("authority", *WATCHED_NODES):
            self._silence.hear(beat.node)
        elif beat.node in (LINK, PARTED):
            self._guarding = beat.node == LINK
            self._note_command()

    def _note_command(self, _: object = None) -> None:
        self._silence.hear(LINK)
        self._last_place, self._tripped = None, False

    def _watch(self) -> None:
        self._silence.advance(self.now())
        self._switch.advance()
        if self._guarding and self._has_lost_authority():
            self._switch.stop()
            self._guarding, self._tripped = False, True
            self.say(Fault(STOPPED))
            self.get_logger().error(STOPPED)
            self._diagnose()

    def _has_lost_authority(self) -> bool:
        silence = self._silence.measure(LINK)
        if silence > self.config.controller.watchdog_timeout:
            return True
        hand = self._robot.joints.find_hand() if silence > 1.5 * WATCH_PERIOD else None
        if hand is None:
            return False
        if self._last_place is None:
            self._last_place = hand[1]
        return silence > SHORT_SILENCE and math.dist(hand[1], self._last_place) > DRIFT

    def _check(self) -> None:
        self._findings = [
            *self._robot.run(self._controller.is_active),
            *self._controller.run(self._robot.stays_still),
            *self._check_attendants(),
        ]
        self._checks.publish(self._findings)
        self.say(Heartbeat(self.role))  # A simulation waits for it.

    def _check_attendants(self) -> list[Finding]:
        """The loss of one ends the trial. Without the recorder, no other begins."""
        self._attendants.advance(self.now())
        silences = {name: self._attendants.measure(name) for name in ATTENDANTS}
        gone = {name for name, t in silences.items() if LOST_ATTENDANT < t < math.inf}
        for name in gone - self._gone:
            self.say(Fault(GONE.format(name)))
        self._gone = gone
        found = [Finding(name, Level.WARN, GONE.format(name)) for name in gone - {f.RECORDER}]
        if self.options.record and silences[f.RECORDER] > LOST_ATTENDANT:
            found.append(Finding(f.RECORDER, Level.ERROR, SILENT.format(f.RECORDER)))
        elif self.options.record:
            found.append(Finding(f.RECORDER, Level.OK, f"It records into {self.options.record}."))
        return found

    def _diagnose(self) -> None:
        silences = {"state_estimator": self._states.silence} | {
            node: self._silence.measure(node) for node in (*WATCHED_NODES, "authority")
        }
        health = [self._judge(node, silence) for node, silence in silences.items()]
        if self._tripped:
            health.append(Finding(f.LAST_RELEASE, Level.ERROR, STOPPED))
        self._diagnostics.publish([*health, *self._findings, check_calibration(self.arm)])

    def _judge(self, node: str, silence: float) -> Finding:
        if silence <= NODE_SILENCE and not (node == "authority" and self._tripped):
            phase = f" The arm is {self._robot.phase.value}." if node == "authority" else ""
            return Finding(node, Level.OK, f"Alive.{phase}")
        if node == "state_estimator" and self._robot.joints.is_silent:
            return Finding(node, Level.WARN, "It has no joint states to work on.")
        return Finding(node, Level.ERROR, SILENT.format(node))
