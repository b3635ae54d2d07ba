"""The box for an engine that plays no contacts: a weight, and springs in the table's place."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model import GRAVITY
from comanip.sim.arms.hand import Hand
from comanip.sim.carry.layout import CORNERS, Contents

LEFT_OUT = "the fixture's walls, the table's friction, and the box's inertia and fall"
CORNER_STIFFNESS, CORNER_DAMPING = 20_000.0, 60.0  # N/m, N·s/m


class PlainBox:
    def __init__(self, hand: Hand) -> None:
        self.pose = pin.SE3.Identity()
        self._hand = hand
        self._contents = Contents(0.0, np.zeros(3))
        self._table = 0.0  # m, where its springs are slack
        self._in_hand: pin.SE3 | None = None

    def place(self, contents: Contents, pose: pin.SE3) -> None:
        self._contents, self.pose, self._in_hand = contents, pose, None
        self._table = pose.translation[2] + contents.mass * GRAVITY / (4 * CORNER_STIFFNESS)

    def attach(self, tip: pin.SE3) -> None:
        self._in_hand = tip.actInv(self.pose)

    def detach(self) -> None:
        self._in_hand = None

    def measure(self, wrench: Array) -> None:
        """Write its force on the hand, and its torque about the tip."""
        wrench[:] = 0.0
        if self._in_hand is None:
            return
        hand = self._hand
        self.pose = pose = hand.pose * self._in_hand
        points = np.vstack((CORNERS, self._contents.centre)) @ pose.rotation.T + pose.translation
        levers = points - hand.position
        rising = hand.velocity[2] + levers @ pin.skew(hand.twist[3:])[2]
        depths = self._table - points[:, 2]
        lifts = (depths > 0) * np.fmax(CORNER_STIFFNESS * depths - CORNER_DAMPING * rising, 0.0)
        lifts[-1] = -self._contents.mass * GRAVITY
        wrench[2:5] = lifts.sum(), lifts @ levers[:, 1], -lifts @ levers[:, 0]
