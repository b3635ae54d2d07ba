"""Following what a service answers, without ever waiting for it."""

import math
import time
from collections.abc import Callable
from typing import Any

ANSWER_TIMEOUT = 2.0  # s, after which a call is given up
OLD_ANSWER = 5.0  # s


class Poll:
    """One call at a time. `take` is given each request with its answer."""

    def __init__(self, take: Callable[[Any, Any], None]) -> None:
        self._answered = -math.inf
        self._take = take
        self._call: tuple[Any, Any, float] | None = None

    @property
    def is_old(self) -> bool:
        """Whether the last answer is no evidence any more."""
        return time.monotonic() - self._answered > OLD_ANSWER

    def ask(self, client: Any, request: Any) -> None:
        if self._call:
            last_client, call, asked = self._call
            if not call.done() and time.monotonic() - asked < ANSWER_TIMEOUT:
                return
            last_client.remove_pending_request(call)
        self._call = None
        if client.service_is_ready():
            call = client.call_async(request)
            call.add_done_callback(lambda done: self._note(request, done.result()))
            self._call = client, call, time.monotonic()

    def _note(self, request: Any, answer: Any) -> None:
        self._answered = time.monotonic()
        self._take(request, answer)
