"""Heartbeats of the nodes that may be busy for long, and are missed only when they are gone."""

import contextlib
import threading
from collections.abc import Iterator

from comanip.control.safety.liveness import ATTENDANTS
from comanip.messages import Heartbeat
from comanip.messages.topics import STRING
from comanip.ros.runtime.interfaces import make_ros
from comanip.ros.runtime.node import ComanipNode

PERIOD = 0.2  # s


@contextlib.contextmanager
def pulse(node: ComanipNode) -> Iterator[None]:
    """While the block runs, a thread of its own beats for a node among the `ATTENDANTS`."""
    if node.role not in ATTENDANTS:
        yield
        return
    publisher = node.create_topic_publisher(node.topic(Heartbeat))
    message = make_ros(STRING, data=node.role)
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(PERIOD):
            publisher.publish(message)

    thread = threading.Thread(target=beat)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
