"""A command-line program's own node, in the user's ROS domain."""

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from comanip.config import Config
from comanip.errors import InputError
from comanip.ros.clients.live_run import require_ros
from comanip.ros.runtime.transport import ask_for_udp

if TYPE_CHECKING:
    from comanip.ros.runtime.node import ComanipNode


@contextlib.contextmanager
def join_system(name: str, namespace: str, config: Config) -> Iterator["ComanipNode"]:
    """Ctrl-C stays Python's, so that the node can still speak after it."""
    require_ros()
    from rclpy.context import Context
    from rclpy.exceptions import InvalidNamespaceException

    from comanip.ros.runtime.node import ComanipNode

    os.environ.update(ask_for_udp(os.environ))
    context = Context()
    context.init(args=[])
    try:
        node = ComanipNode(
            f"{name}_{os.getpid()}",
            config,
            context=context,
            namespace=f"/{namespace.strip('/')}",
            start_parameter_services=False,
        )
    except InvalidNamespaceException as error:
        raise InputError(f"{namespace!r} is not a ROS namespace. {error}") from error
    try:
        yield node
    finally:
        node.destroy_node()
        context.shutdown()
