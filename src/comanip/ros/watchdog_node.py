"""The `watchdog` node: releases the arm when `authority` is dead or frozen."""

import math
import time

from comanip.control.messages import Fault, Heartbeat
from comanip.ros.emergency_release import open_emergency_release
from comanip.ros.node import ComanipNode

PERIOD = 0.05  # s


class WatchdogNode(ComanipNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._release = open_emergency_release(self)
        self._heard = math.inf
        self.offer(Fault)
        self.listen(Heartbeat, self._note, lazy=True)
        self.create_timer(PERIOD, self._watch)

    def _note(self, beat: Heartbeat) -> None:
        if beat.node == "authority":
            self._heard = time.monotonic()

    def _watch(self) -> None:
        if time.monotonic() - self._heard > 1.5:
            self._release.release()
            self.say(Fault("authority was silent, and the watchdog released the arm."))
        else:
            self._release.restore()
