"""Heartbeats of the nodes that may be busy for long, and are missed only when they are gone."""

import contextlib
import threading
from collections.abc import Iterator

from comanip.messages import Heartbeat
from comanip.ros.runtime.node import ComanipNode

ATTENDANTS = ("recorder", "experiment", "markers")
PERIOD = 0.2  # s


@contextlib.contextmanager
def pulse(node: ComanipNode) -> Iterator[None]:
    """While the block runs, a thread of its own beats for a node among the `ATTENDANTS`."""
    if node.role not in ATTENDANTS:
        yield
        return
    node.offer(Heartbeat)
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(PERIOD):
            node.say(Heartbeat(node.role))

    thread = threading.Thread(target=beat)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
