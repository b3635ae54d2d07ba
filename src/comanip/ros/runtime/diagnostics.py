"""Findings as diagnostic_msgs."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from comanip.messages.findings import Finding, Level
from comanip.messages.topics import Delivery
from comanip.ros.runtime.interfaces import qos
from comanip.ros.runtime.node import ComanipNode

DIAGNOSTICS = "/diagnostics"
CHECKS = "comanip/checks"  # from the watchdog to `authority`, several times a second
DEPTH = 10


class FindingsPublisher:
    def __init__(self, node: ComanipNode, topic: str) -> None:
        self._node = node
        self._prefix = _name_prefix(node)
        self._publisher = node.create_publisher(DiagnosticArray, topic, qos(Delivery.EVENT, DEPTH))

    def publish(self, findings: Iterable[Finding]) -> None:
        statuses = [
            DiagnosticStatus(
                level=bytes([finding.level]),
                name=self._prefix + finding.check,
                message=finding.message,
                hardware_id=self._node.arm.name,
            )
            for finding in findings
        ]
        array = DiagnosticArray(status=statuses)
        node = self._node
        array.header.stamp = node.encoder.time(
            node.now() if node.uses_simulated_time else time.time()
        )
        self._publisher.publish(array)


def listen_for_findings(
    node: ComanipNode, topic: str, callback: Callable[[list[Finding]], object]
) -> None:
    """Hand over the findings about this node's robot. Others may share the topic."""
    prefix = _name_prefix(node)

    def receive(array: Any) -> None:
        callback(
            [
                Finding(s.name.removeprefix(prefix), Level(min(s.level[0], max(Level))), s.message)
                for s in array.status
                if s.name.startswith(prefix)
            ]
        )

    # A reliable reader that has lost one round hears none until it is resent, seconds later.
    delivery = Delivery.STREAM if topic == CHECKS else Delivery.EVENT
    node.create_subscription(DiagnosticArray, topic, receive, qos(delivery, DEPTH))


def _name_prefix(node: ComanipNode) -> str:
    return node.resolve_topic_name("comanip").lstrip("/") + ": "
