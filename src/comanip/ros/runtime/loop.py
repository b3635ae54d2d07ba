"""The loop that runs a node's callbacks.

rclpy's executor rebuilds its wait set in Python for every message, which takes most of a core at
1 kHz, and serves topics in the order of their creation. This loop waits on the same rcl wait set
(Humble's and Jazzy's are alike), takes all that is waiting, and delivers it in the order in which
it was published. Services, clients and actions are rare, and stay with the executor.
"""

import math
import time
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

HOUSEKEEPING_PERIOD = 2.0  # s; a turn of the executor takes as long as five of ours
SERVICE_PERIOD = 0.02  # s; looking at a node's services takes longer than the rest of a turn
# A reply, the task that it finishes and that task's callback take one turn each.
EXECUTOR_TURNS = 3

# When it was published and when it arrived, in ns since 1970; its callback; the message.
Taken = tuple[int, int, Callable[[Any], object], Any]


class LoopGroup(CallbackGroup):
    """Keeps the executor away from the subscriptions and timers that the loop serves."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        """Nothing began."""


class NotingExecutor(SingleThreadedExecutor):
    """A node wakes its executor whenever it gains or loses a subscription, timer or service."""

    was_woken = True

    def wake(self) -> None:
        self.was_woken = True
        super().wake()


class Loop:
    """Serves one node, on the thread that calls `turn`. All timers go by the steady clock."""

    def __init__(self, node: Node) -> None:
        self.lazy: set[Any] = set()  # subscriptions that wait for something else to wake the loop
        self.on_demand: set[Any] = set()  # subscriptions that only `take` and `deliver` read
        self.newest_only: set[Any] = set()  # subscriptions that skip all but their last message
        self.last_turn = time.monotonic()
        self.published = self.arrival = 0  # ns since 1970, of the message being delivered
        self._node = node
        self._group = LoopGroup()
        self._executor = NotingExecutor(context=node.context)
        self._executor.add_node(node)
        self._never = node.create_guard_condition(lambda: None)  # rcl refuses an empty wait set
        self._wait_set: Any = None
        self._watched: list[tuple[Callable[[Any], object], Any]] = []
        self._services: list[Any] = []
        self._has_clients = False
        self._by_pointer: dict[int, Any] = {}
        self._timers: dict[Any, float] = {}  # when each is due
        self._next_timer = math.inf
        self._next_housekeeping = self._next_service_look = 0.0

    def turn(self, timeout: float, after_messages: Callable[[], object] | None = None) -> None:
        """Wait up to `timeout` seconds, then run the callbacks of messages, timers and services."""
        if self._executor.was_woken:
            self._adopt()
        waits, now = self._wait_set, time.monotonic()
        waits.clear_entities()
        for add, handle in self._watched:
            add(handle)
        if looks_at_services := now >= self._next_service_look:
            self._next_service_look = now + SERVICE_PERIOD
            for handle in self._services:
                waits.add_service(handle)
        else:
            timeout = min(timeout, SERVICE_PERIOD)
        waits.wait(int(max(min(timeout, self._next_timer - now), 0.0) * 1e9))

        self.last_turn = now = time.monotonic()
        ready = [self._by_pointer[pointer] for pointer in waits.get_ready_entities("subscription")]
        is_called = (looks_at_services and waits.get_ready_entities("service")) or (
            self._has_clients and waits.get_ready_entities("client")
        )
        self.deliver((*ready, *self.lazy))
        if after_messages:
            after_messages()
        if now >= self._next_timer:
            self._run_timers(now)
        if is_called or now > self._next_housekeeping:
            self._next_housekeeping = now + HOUSEKEEPING_PERIOD
            for _ in range(EXECUTOR_TURNS if is_called or self._has_clients else 1):
                self._executor.spin_once(timeout_sec=0)

    def resume_tasks(self) -> None:
        """Say that a future is done, which a service's coroutine awaits."""
        self._next_housekeeping = 0.0

    def set_lazy(self, subscription: Any, lazy: bool) -> None:
        """Change, while the loop runs, whether a subscription wakes it."""
        if lazy != (subscription in self.lazy):
            self.lazy ^= {subscription}
            self._executor.was_woken = True

    def deliver(self, subscriptions: Iterable[Any]) -> None:
        """Run the callbacks of what waits for these subscriptions."""
        batch: list[Taken] = []
        for subscription in subscriptions:
            if taken := self.take(subscription):
                batch += taken[-1:] if subscription in self.newest_only else taken
        batch.sort(key=itemgetter(0))
        for self.published, self.arrival, callback, message in batch:
            callback(message)

    def take(self, subscription: Any) -> list[Taken]:
        """What waits for a subscription, oldest first."""
        taken: list[Taken] = []
        take, ros_class, raw = (
            subscription.handle.take_message,
            subscription.msg_type,
            subscription.raw,
        )
        published = 0
        while result := take(ros_class, raw):
            message, info = result
            # A step of the publisher's clock must not reorder its own messages.
            published = max(published, info["source_timestamp"])
            # Humble's Cyclone gives no time of arrival, and Fast DDS none within a process.
            arrival = info["received_timestamp"] or published or time.time_ns()
            taken.append((published, arrival, subscription.callback, message))
            if len(taken) >= subscription.qos_profile.depth:
                break  # A publisher that outruns us must not keep the timers waiting.
        return taken

    def _adopt(self) -> None:
        node, self._executor.was_woken = self._node, False
        subscriptions, timers, clients = [*node.subscriptions], [*node.timers], [*node.clients]
        for entity in subscriptions + timers:
            entity.callback_group = self._group
        self.lazy.intersection_update(subscriptions)
        unwatched = self.lazy | self.on_demand
        watched = [s.handle for s in subscriptions if s not in unwatched]
        self._services = [service.handle for service in node.services]
        self._wait_set = waits = rclpy_implementation.WaitSet(
            len(watched), 1, 0, len(clients), len(self._services), 0, node.context.handle
        )
        self._watched = [
            (waits.add_guard_condition, self._never.handle),
            *((waits.add_subscription, handle) for handle in watched),
            *((waits.add_client, client.handle) for client in clients),
        ]
        self._has_clients = bool(clients)
        self._by_pointer = {s.handle.pointer: s for s in subscriptions}
        now = time.monotonic()
        self._timers = {t: self._timers.get(t, now + t.timer_period_ns / 1e9) for t in timers}
        self._next_timer = min(self._timers.values(), default=math.inf)

    def _run_timers(self, now: float) -> None:
        for timer, due in [*self._timers.items()]:
            if due <= now:
                period = timer.timer_period_ns / 1e9
                self._timers[timer] = due + period if due + period > now else now + period
                if timer in self._node.timers and not timer.is_canceled():
                    timer.callback()
        self._next_timer = min(self._timers.values(), default=math.inf)
