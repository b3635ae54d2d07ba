"""The loop that runs a node's callbacks.

rclpy's executor rebuilds its wait set in Python for every message, which takes most of a core at
1 kHz, and serves topics in the order of their creation. This loop waits on the same rcl wait set
(Humble's and Jazzy's are alike), takes all that is waiting, and delivers it in the order in which
it was published. Services, clients and actions are rare, and stay with the executor.
"""

import time
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

HOUSEKEEPING_PERIOD = 0.2  # s
SERVICE_PERIOD = 0.01  # s; looking at a node's services takes longer than the rest of a turn
# A reply, the task that it finishes and that task's callback take one turn each.
EXECUTOR_TURNS = 3


class LoopGroup(CallbackGroup):
    """Keeps the executor away from the subscriptions and timers that the loop serves."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        """Nothing began."""


class Loop:
    """Serves one node, on the thread that calls `turn`."""

    def __init__(self, node: Node) -> None:
        self.lazy: set[Any] = set()  # subscriptions that wait for something else to wake the loop
        self.newest_only: set[Any] = set()  # subscriptions that skip all but their last message
        self.on_demand: set[Any] = set()  # subscriptions that only `take_newest` reads
        self.last_turn = time.monotonic()
        self.arrival = 0  # ns since 1970, of the message that is being delivered
        self._node = node
        self._group = LoopGroup()
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._entities: list[list[Any]] = []
        self._next_housekeeping = self._next_service_look = 0.0

    def turn(self, timeout: float, after_messages: Callable[[], object] | None = None) -> None:
        """Wait up to `timeout` seconds, then run the callbacks of messages, timers and services."""
        node = self._node
        kinds = (node.subscriptions, node.timers, node.services, node.clients)
        entities: list[list[Any]] = [[*kind] for kind in kinds]
        if entities != self._entities:
            self._adopt(entities)
        waits = self._wait_set
        waits.clear_entities()
        for add, handle in self._handles:
            add(handle)
        if (now := time.monotonic()) >= self._next_service_look:
            self._next_service_look = now + SERVICE_PERIOD
            for service in entities[2]:
                waits.add_service(service.handle)
        else:
            timeout = min(timeout, SERVICE_PERIOD)
        waits.wait(int(timeout * 1e9))

        self.last_turn = time.monotonic()
        self._deliver(waits.get_ready_entities("subscription"))
        if after_messages:
            after_messages()
        for timer in entities[1]:
            if timer in node.timers and timer.handle.is_timer_ready():
                timer.handle.call_timer()
                timer.callback()
        if waits.get_ready_entities("service") or waits.get_ready_entities("client"):
            self._run_executor(EXECUTOR_TURNS)
        elif self.last_turn > self._next_housekeeping:
            self._run_executor(EXECUTOR_TURNS if entities[3] else 1)

    def take_newest(self, subscription: Any) -> Any:
        """The last message that waits, or None."""
        taken = self._take_all(subscription)
        return taken[-1][-1] if taken else None

    def set_lazy(self, subscription: Any, lazy: bool) -> None:
        """Change, while the loop runs, whether a subscription wakes it."""
        if lazy != (subscription in self.lazy):
            self.lazy ^= {subscription}
            self._entities = []

    def _adopt(self, entities: list[list[Any]]) -> None:
        self._entities = entities
        subscriptions, timers, services, clients = entities
        for entity in subscriptions + timers:
            entity.callback_group = self._group
        self._wait_set = waits = rclpy_implementation.WaitSet(
            len(subscriptions), 0, len(timers), len(clients), len(services), 0,
            self._node.context.handle,
        )  # fmt: skip
        unwatched = self.lazy | self.on_demand
        self._handles = [
            *((waits.add_subscription, s.handle) for s in subscriptions if s not in unwatched),
            *((waits.add_timer, timer.handle) for timer in timers),
            *((waits.add_client, client.handle) for client in clients),
        ]
        self._by_pointer = {s.handle.pointer: s for s in subscriptions}

    def _deliver(self, ready: list[int]) -> None:
        batch = []
        for subscription in [*(self._by_pointer[pointer] for pointer in ready), *self.lazy]:
            taken = self._take_all(subscription)
            batch += taken[-1:] if subscription in self.newest_only else taken
        batch.sort(key=itemgetter(0))
        for _, self.arrival, callback, message in batch:
            callback(message)

    def _take_all(self, subscription: Any) -> list[tuple[int, int, Any, Any]]:
        taken = []
        published = 0
        take, ros_class = subscription.handle.take_message, subscription.msg_type
        # Bounded, so that a publisher that outruns us cannot keep the timers waiting.
        for _ in range(max(1, subscription.qos_profile.depth)):
            result = take(ros_class, subscription.raw)
            if result is None:
                break
            message, info = result
            # A step of the publisher's clock must not reorder its own messages.
            published = max(published, info["source_timestamp"])
            # Humble's Cyclone gives no time of arrival, and Fast DDS none within a process.
            arrival = info["received_timestamp"] or published or time.time_ns()
            taken.append((published, arrival, subscription.callback, message))
        return taken

    def _run_executor(self, turns: int) -> None:
        self._next_housekeeping = time.monotonic() + HOUSEKEEPING_PERIOD
        for _ in range(turns):
            self._executor.spin_once(timeout_sec=0)
