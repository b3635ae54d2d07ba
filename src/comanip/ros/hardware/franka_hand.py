"""What to ask of a Franka Hand, and what its answers and its fingers' width mean."""

import math
from typing import Any

from comanip.messages import Grip
from comanip.settings.gripper import GripperSettings

WIDEST = 0.08  # m
OPEN_WIDTH = 0.078  # m; a Hand's own stroke may be a little under the nominal one
THINNEST = 0.002  # m; fingers that are closer hold nothing
OPENING = 0.005  # m by which the fingers part before a load counts as gone
PATIENCE = 3.0  # s, beyond a full stroke


class FrankaHand:
    """One action at a time. `deadline` is when the one under way counts as failed."""

    def __init__(self, settings: GripperSettings) -> None:
        self.deadline = math.inf
        self._settings = settings
        self._holding = self._closing = False
        self._held_width = WIDEST

    def begin(self, close: bool, now: float) -> dict[str, Any]:
        """The goal's fields, for franka_gripper's `grasp` or else its `move`."""
        speed = self._settings.speed
        self._closing, self.deadline = close, now + WIDEST / speed + PATIENCE
        if not close:
            return {"width": OPEN_WIDTH, "speed": speed}
        # A grasp succeeds between width − inner and width + outer: here, on anything at all.
        epsilon = {"inner": THINNEST / 2, "outer": WIDEST}
        return {
            "width": 1.5 * THINNEST,
            "epsilon": epsilon,
            "speed": speed,
            "force": self._settings.force,
        }

    def finish(self, success: bool, error: str = "") -> Grip:
        self.deadline = math.inf
        if success:
            self._holding, self._held_width = self._closing, WIDEST
            return Grip(self._holding)
        if not self._closing:
            return Grip(self._holding, f"The gripper did not open. {error}".strip())
        if error:
            return Grip(self._holding, f"The grasp failed. {error}")
        self._holding = False
        return Grip(False, "The fingers closed on nothing.")

    def note_width(self, width: float) -> Grip | None:
        """Grasping fingers keep pressing, so they meet when the load has gone."""
        if not self._holding or self.deadline < math.inf:
            return None
        self._held_width = min(self._held_width, width)
        if width < THINNEST:
            problem = "The load has slipped from the fingers."
        elif width > self._held_width + OPENING:
            problem = "Something else has opened the fingers."
        else:
            return None
        self._holding = False
        return Grip(False, problem)
