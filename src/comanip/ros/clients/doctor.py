"""Examining a live system once."""

import dataclasses
import time

from std_srvs.srv import Trigger

from comanip.messages import Phase
from comanip.messages import findings as f
from comanip.messages.findings import Finding, Level
from comanip.ros.bringup.system import STAGE_NODES
from comanip.ros.hardware.arming import LONGEST_PROBE, PROBE_SERVICE
from comanip.ros.hardware.controller_checks import ControllerChecks
from comanip.ros.hardware.robot_checks import RobotChecks
from comanip.ros.runtime.diagnostics import CHECKS, DIAGNOSTICS, listen_for_findings
from comanip.ros.runtime.node import ComanipNode

DISCOVERY_TIME = 2.0  # s for DDS to find what runs
REDISCOVERY_TIME = 2.0  # s more; DDS repeats a lost announcement after 3 s
SETTLING_TIME = 4.0  # s for an error to go away, such as that of a system that has just started
CHECK_PERIOD = 0.25  # s
DESCRIPTION = "robot_description"
NODES = (*STAGE_NODES, "watchdog")


def examine(node: ComanipNode, probe: bool) -> list[Finding]:
    """The running watchdog's checks or, without one, the same checks on `node`'s configuration."""
    checks: list[Finding] = []
    reports: dict[str, Finding] = {}
    phases: list[Phase] = []

    def take_checks(findings: list[Finding]) -> None:
        checks[:] = findings

    listen_for_findings(node, CHECKS, take_checks)
    listen_for_findings(node, DIAGNOSTICS, lambda new: reports.update({n.check: n for n in new}))
    node.listen(Phase, phases.append)
    prober = node.create_client(Trigger, PROBE_SERVICE)

    node.spin(lambda: checks, DISCOVERY_TIME)
    node.spin(lambda: checks or _is_published(node, DESCRIPTION), REDISCOVERY_TIME)
    alone = [] if _is_published(node, CHECKS) else _check_alone(node)
    if _is_published(node, CHECKS):  # It may have been found only meanwhile.
        node.spin(
            lambda: (
                reports.keys() >= {*NODES, f.LAST_RELEASE} and _pass([*checks, *_health(reports)])
            ),
            SETTLING_TIME,
        )
    found = list(checks) or alone or _check_alone(node)
    found += _health(reports)
    if last := reports.get(f.LAST_RELEASE):  # It is history, and no obstacle to arming.
        found.append(dataclasses.replace(last, level=min(last.level, Level.WARN)))

    if reports:
        node.spin(lambda: phases, SETTLING_TIME)
    if phases and phases[-1] is not Phase.DISARMED and f.FOLLOWING in reports:
        return [*found, reports[f.FOLLOWING]]
    if not probe:
        skipped = "as you asked"
    elif not _pass(found):
        skipped = "until the errors are mended"
    elif not (reports and node.spin(prober.service_is_ready, SETTLING_TIME)):
        skipped = "since only authority may command the controller"
    else:
        call = prober.call_async(Trigger.Request())
        if not node.spin(call.done, LONGEST_PROBE + DISCOVERY_TIME):
            return [*found, Finding(f.FOLLOWING, Level.ERROR, "authority does not answer.")]
        if call.result().success:
            return [*found, Finding(f.FOLLOWING, Level.OK, "The wrist followed a small turn.")]
        return [*found, Finding(f.FOLLOWING, Level.ERROR, call.result().message)]
    return [*found, Finding(f.FOLLOWING, Level.WARN, f"Not tried, {skipped}.")]


def _is_published(node: ComanipNode, topic: str) -> bool:
    return node.count_publishers(node.resolve_topic_name(topic)) > 0


def _pass(findings: list[Finding]) -> bool:
    return bool(findings) and all(finding.level is not Level.ERROR for finding in findings)


def _health(reports: dict[str, Finding]) -> list[Finding]:
    if not reports:
        advice = "None of comanip's nodes runs in this namespace and ROS domain."
        return [Finding("nodes", Level.WARN, advice)]
    unknown = "Nothing reports on it, since watchdog or authority is silent."
    return [reports.get(name, Finding(name, Level.WARN, unknown)) for name in NODES]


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
        found = [*described, *robot.run(), *controller.run()]
        elapsed = time.monotonic() - began
        if elapsed > SETTLING_TIME or (elapsed > DISCOVERY_TIME / 2 and _pass(found)):
            return found
