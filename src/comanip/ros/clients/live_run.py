"""A set of nodes in a private domain, with a node in this process to watch and drive them."""

import contextlib
import importlib.util
import math
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from comanip.config import Config
from comanip.errors import SetupError
from comanip.ros.bringup.isolation import private_domain
from comanip.ros.bringup.processes import NodeProcesses
from comanip.ros.bringup.system import NodeSpec
from comanip.ros.runtime.transport import ask_for_udp

if TYPE_CHECKING:
    from comanip.ros.runtime.node import ComanipNode

CHECK_PERIOD = 0.1  # s between looks at the processes


@dataclass(frozen=True)
class LiveRun:
    """`environment` lets a further process join the run."""

    nodes: NodeProcesses
    observer: "ComanipNode"
    environment: dict[str, str]

    def wait(self, until: Callable[[], object], timeout: float = math.inf) -> bool:
        """Serve the observer until `until()` holds. Raises if a node ends first."""
        deadline = time.monotonic() + timeout
        while not self.observer.spin(until, min(CHECK_PERIOD, deadline - time.monotonic())):
            self.nodes.check()
            if time.monotonic() >= deadline:
                return False
        return True


def require_ros() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise SetupError(
            "rclpy is not installed. Source your ROS 2 installation or, on a machine without "
            "one, install comanip with its `standalone` extra (Linux, Python 3.11 to 3.13)."
        )


@contextlib.contextmanager
def divert_stdout() -> Iterator[None]:
    """Send standard output to standard error. Fast DDS logs there, and would spoil our JSON."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextlib.contextmanager
def start_live_run(specs: Sequence[NodeSpec], config: Config, logs: Path) -> Iterator[LiveRun]:
    require_ros()
    with private_domain() as environment, NodeProcesses(environment, logs) as nodes:
        nodes.start(specs)
        with divert_stdout(), _observer(config, nodes.environment) as observer:
            yield LiveRun(nodes, observer, nodes.environment)


@contextlib.contextmanager
def _observer(config: Config, environment: Mapping[str, str]) -> Iterator["ComanipNode"]:
    from rclpy.context import Context

    from comanip.ros.runtime.node import ComanipNode

    context = Context()
    # The middleware takes its domain and its reach from the environment, as it starts.
    with _environment(environment):
        os.environ.update(ask_for_udp(environment))
        context.init(args=[])
        node = ComanipNode("observer", config, context=context)
    try:
        yield node
    finally:
        node.destroy_node()
        context.shutdown()


@contextlib.contextmanager
def _environment(environment: Mapping[str, str]) -> Iterator[None]:
    previous = dict(os.environ)
    os.environ.clear()
    os.environ.update(environment)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(previous)
