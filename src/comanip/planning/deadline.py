"""The time that a solve may take."""

import math
import time

from comanip.errors import PlanningError


class Deadline:
    """Counts the thread's processor time from its creation, so that a busy computer fails no solve.

    None allows any time, so that results do not depend on the clock.
    """

    def __init__(self, seconds: float | None) -> None:
        self._began = time.thread_time()
        self._seconds = math.inf if seconds is None else seconds

    def check(self) -> float:
        """Raise PlanningError once it has passed. Returns the seconds used so far."""
        used = time.thread_time() - self._began
        if used > self._seconds:
            raise PlanningError(
                f"The solve passed its deadline of {1e3 * self._seconds:g} ms. Allow more "
                "time, or plan with fewer steps."
            )
        return used
