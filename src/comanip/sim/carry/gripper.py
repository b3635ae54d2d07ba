"""The simulated gripper. It answers as the `gripper` node does for a Franka Hand."""

import math

from comanip.messages import Grip
from comanip.sim.arms.hand import Hand
from comanip.sim.carry.layout import HANDLE, Box

CLOSING_TIME = 0.4  # s until the fingers meet the handle
OPENING_TIME = 0.05  # s until they leave it
REPORTING_TIME = 0.15  # s from then until the gripper says so
SPAN = 0.025  # m from the handle within which the fingers find it


class Gripper:
    def __init__(self, hand: Hand, box: Box) -> None:
        self.holding = False
        self._hand, self._box = hand, box
        self._closing, self._acts_at = False, math.inf
        self._reports: list[tuple[float, Grip]] = []

    def ask(self, close: bool, now: float) -> None:
        self._closing, self._acts_at = close, now + (CLOSING_TIME if close else OPENING_TIME)

    def lose_load(self, now: float) -> None:
        if self.holding:
            self._let_go(now, "The load has slipped from the fingers.")

    def advance(self, now: float, fails: bool) -> list[Grip]:
        """Move the fingers, and return what the gripper has to say by now."""
        if now >= self._acts_at:
            self._acts_at = math.inf
            if fails:
                self._report(now, "The gripper's fingers did not move.")
            elif self._closing:
                self._close(now)
            else:
                self._let_go(now)
        due = [grip for time, grip in self._reports if time <= now]
        del self._reports[: len(due)]
        return due

    def _close(self, now: float) -> None:
        if not self.holding and math.dist(self._box.pose.act(HANDLE), self._hand.position) < SPAN:
            self.holding = True
            self._box.attach(self._hand.pose)
        self._report(now, "" if self.holding else "The fingers closed on nothing.")

    def _let_go(self, now: float, problem: str = "") -> None:
        self.holding = False
        self._box.detach()
        self._report(now, problem)

    def _report(self, now: float, problem: str) -> None:
        self._reports.append((now + REPORTING_TIME, Grip(self.holding, problem)))
