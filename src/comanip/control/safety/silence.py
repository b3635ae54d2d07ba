"""For how long another node has not been heard."""

import math

SILENT = "{} is silent: it is dead, frozen or still starting. See its log."


class Silence:
    """Counts only the time in which the listener ran: one that stands still hears nobody.

    The listener calls `advance` regularly. Of a longer wait than `longest_step`, only that counts.
    """

    def __init__(self, longest_step: float) -> None:
        self._longest_step = longest_step
        self._now = math.inf
        self._listened = 0.0
        self._heard: dict[str, float] = {}

    def advance(self, now: float) -> None:
        self._listened += min(max(now - self._now, 0.0), self._longest_step)
        self._now = now

    def hear(self, sender: str) -> None:
        self._heard[sender] = self._listened

    def measure(self, sender: str) -> float:
        """In seconds. Infinite for one that was never heard."""
        return self._listened - self._heard.get(sender, -math.inf)
