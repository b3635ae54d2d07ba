"""Examining a live system once."""

import dataclasses
import math
import time
from typing import Any

from std_srvs.srv import Trigger

from comanip.messages import Phase
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.ros.bringup.system import STAGE_NODES
from comanip.ros.hardware.arming import LONGEST_PROBE, PROBE_SERVICE
from comanip.ros.hardware.controller_checks import ControllerChecks
from comanip.ros.hardware.robot_checks import RobotChecks, check_calibration
from comanip.ros.runtime.diagnostics import CHECKS, DIAGNOSTICS, listen_for_findings
from comanip.ros.runtime.node import ComanipNode

DISCOVERY_TIME = 2.0  # s for DDS to find what runs
REDISCOVERY_TIME = 2.0  # s more; DDS repeats a lost announcement after 3 s
SETTLING_TIME = 6.0  # s for an error to go away, such as that of a system that has just started
CHECK_PERIOD = 0.25  # s
OLD_CHECKS = 1.5  # s, after which the watchdog's checks are no evidence
DESCRIPTION = "robot_description"
NODES = (*STAGE_NODES, "watchdog")


class Reports:
    """What the running nodes say."""

    def __init__(self, node: ComanipNode) -> None:
        self.diagnostics: dict[str, Finding] = {}
        self.phase: Phase | None = None
        self._checks: list[Finding] = []
        self._heard = -math.inf
        listen_for_findings(node, CHECKS, self._note_checks)
        listen_for_findings(node, DIAGNOSTICS, self._note_diagnostics)
        node.listen(Phase, self._note_phase)

    @property
    def checks(self) -> list[Finding]:
        """The watchdog's, if they are fresh."""
        return self._checks if time.monotonic() - self._heard < OLD_CHECKS else []

    @property
    def health(self) -> list[Finding]:
        if not self.diagnostics:
            advice = "None of comanip's nodes runs in this namespace and ROS domain."
            return [Finding("nodes", Level.WARN, advice)]
        unknown = "Nothing reports on it, since watchdog or authority is silent."
        return [self.diagnostics.get(n, Finding(n, Level.UNJUDGED, unknown)) for n in NODES]

    @property
    def are_sound(self) -> bool:
        is_whole = self.phase and self.diagnostics.keys() >= {f.LAST_RELEASE, f.CALIBRATION}
        return bool(is_whole and self.checks) and f.are_passed([*self.checks, *self.health])

    def _note_checks(self, findings: list[Finding]) -> None:
        self._checks, self._heard = findings, time.monotonic()

    def _note_diagnostics(self, findings: list[Finding]) -> None:
        self.diagnostics |= {finding.check: finding for finding in findings}

    def _note_phase(self, phase: Phase) -> None:
        self.phase = phase


def examine(node: ComanipNode, probe: bool) -> list[Finding]:
    """The running watchdog's checks or, without one, the same checks on `node`'s configuration."""
    reports = Reports(node)
    prober = node.create_client(Trigger, PROBE_SERVICE)
    node.spin(lambda: reports.checks, DISCOVERY_TIME)
    node.spin(lambda: reports.checks or _is_published(node, DESCRIPTION), REDISCOVERY_TIME)
    alone = [] if _is_published(node, CHECKS) else _check_alone(node)
    if _is_published(node, CHECKS):  # It may have been found only meanwhile.
        node.spin(lambda: reports.are_sound, SETTLING_TIME)
    found = [*(reports.checks or alone or _check_alone(node)), *reports.health]
    if reports.checks and f.CALIBRATION in reports.diagnostics:
        found.append(reports.diagnostics[f.CALIBRATION])
    if last := reports.diagnostics.get(f.LAST_RELEASE):  # It is history, and no obstacle.
        found.append(dataclasses.replace(last, level=min(last.level, Level.WARN)))

    if reports.phase not in (None, Phase.DISARMED) and f.FOLLOWING in reports.diagnostics:
        return [*found, reports.diagnostics[f.FOLLOWING]]
    if not probe:
        skipped = "as you asked"
    elif not f.are_passed(found):
        skipped = "until the rest passes"
    elif any(one.check == f.ACTIVE and one.level is not Level.OK for one in found):
        skipped = "while the controller is stopped"
    elif not (reports.diagnostics and node.spin(prober.service_is_ready, SETTLING_TIME)):
        skipped = "since only authority may command the controller"
    else:
        return [*found, _probe(node, prober)]
    return [*found, Finding(f.FOLLOWING, Level.WARN, f"Not tried, {skipped}.")]


def _probe(node: ComanipNode, prober: Any) -> Finding:
    call = prober.call_async(Trigger.Request())
    if not node.spin(call.done, LONGEST_PROBE + DISCOVERY_TIME):
        return Finding(f.FOLLOWING, Level.ERROR, "authority does not answer.")
    if call.result().success:
        return Finding(f.FOLLOWING, Level.OK, "The wrist followed a small turn.")
    return Finding(f.FOLLOWING, Level.ERROR, call.result().message)


def _is_published(node: ComanipNode, topic: str) -> bool:
    return node.count_publishers(node.resolve_topic_name(topic)) > 0


def _check_alone(node: ComanipNode) -> list[Finding]:
    described = []
    if _is_published(node, DESCRIPTION):
        node.options = node.options.model_copy(update={"description_topic": DESCRIPTION})
    else:
        topic = node.resolve_topic_name(DESCRIPTION)
        problem = f"Nothing publishes {topic}, so our own model stands in. Start the bring-up."
        described.append(Finding("description", Level.WARN, problem))
    robot, controller = RobotChecks(node), ControllerChecks(node)
    began = time.monotonic()
    while True:
        node.spin(timeout=CHECK_PERIOD)
        found = [*robot.run(controller.is_active), *controller.run(robot.stays_still)]
        if f.are_passed(found) or time.monotonic() - began > SETTLING_TIME:
            return [*described, *found, check_calibration(node.arm)]
