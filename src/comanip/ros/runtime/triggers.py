"""A plain function as a `Trigger` service."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from comanip.errors import RefusedError


def serve_trigger(node: Node, name: str, action: Callable[[], str]) -> None:
    """Serve comanip/<name>. The action returns its answer, or raises RefusedError."""

    def answer(_: Any, reply: Any) -> Any:
        try:
            reply.success, reply.message = True, action()
        except RefusedError as error:
            reply.success, reply.message = False, str(error)
        return reply

    node.create_service(Trigger, f"comanip/{name}", answer)
