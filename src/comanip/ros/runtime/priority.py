"""Real-time priority, so that solves and recording cannot delay a stream."""

import contextlib
import os
from collections.abc import Iterator

import psutil

from comanip.ros.runtime.node import ComanipNode


@contextlib.contextmanager
def real_time(node: ComanipNode, priority: int) -> Iterator[None]:
    """For all of the process's threads, since DDS receives on its own. 0 changes nothing."""
    try:
        if priority:
            _schedule(os.SCHED_FIFO, priority)
    except PermissionError:
        node.get_logger().info(
            "No real-time priority, so a busy computer delays this node. See that `ulimit -r` "
            f"is {priority} or more."
        )
        priority = 0
    try:
        yield
    finally:
        if priority:
            _schedule(os.SCHED_OTHER, 0)


def _schedule(policy: int, priority: int) -> None:
    for thread in psutil.Process().threads():
        with contextlib.suppress(ProcessLookupError):  # It has just ended.
            os.sched_setscheduler(thread.id, policy, os.sched_param(priority))
