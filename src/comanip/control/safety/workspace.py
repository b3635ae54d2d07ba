"""The box that the hand works in, and its soft walls."""

import numpy as np

from comanip.arrays import Array
from comanip.messages import ZERO, State
from comanip.model.arm import Arm
from comanip.settings.limits import LimitSettings

# The walls act on where the hand is about to be. That damps them, and stops a rising arm in time.
LOOK_AHEAD = 0.2  # s


class Workspace:
    """The box is fixed to the arm's base; arguments and results are in the controller's frame."""

    def __init__(self, arm: Arm, limits: LimitSettings) -> None:
        self._rotation = arm.base_placement[:3, :3]
        self._origin = arm.base_placement[:3, 3]
        self._low, self._high = np.array(limits.workspace_min), np.array(limits.workspace_max)
        self._wall_low = self._low + limits.wall_depth
        self._wall_high = self._high - limits.wall_depth
        # Each of the base's axes, and how far along it the box reaches on either side.
        shifts = self._origin @ self._rotation
        self._spans = np.c_[self._rotation.T, self._low + shifts, self._high + shifts].tolist()
        self._wall_depth = limits.wall_depth

    def in_base_frame(self, position: Array) -> Array:
        return (position - self._origin) @ self._rotation

    def contains(self, position: Array) -> bool:
        return self._is_within(position, 0.0)

    def _is_within(self, position: Array, margin: float) -> bool:
        """In plain floats, since it is asked several times for each command."""
        x, y, z = position.tolist()
        for a, b, c, low, high in self._spans:
            if not low + margin <= a * x + b * y + c * z <= high - margin:
                return False
        return True

    def compute_wall_offset(self, state: State) -> Array:
        """The way back to the free side of the walls, in m. It is zero away from them."""
        return self._find_way_back(state.position + LOOK_AHEAD * state.velocity)

    def pull_inside(self, position: Array) -> Array:
        """The nearest place on the free side of the walls."""
        return position + self._find_way_back(position)

    def _find_way_back(self, position: Array) -> Array:
        if self._is_within(position, self._wall_depth):
            return ZERO
        local = self.in_base_frame(position)
        return self._rotation @ (
            np.minimum(np.maximum(local, self._wall_low), self._wall_high) - local
        )

    def clip_offset(self, hand: Array, offset: Array) -> Array:
        """Shorten an offset so that it ends in the box, or no farther outside than the hand."""
        return self._clip(hand, offset, self._low, self._high)

    def clip_pull(self, state: State, offset: Array) -> Array:
        """The same for the walls and where the hand is about to be: a pull fades as one nears."""
        ahead = state.position + LOOK_AHEAD * state.velocity
        if self._is_within(ahead + offset, self._wall_depth):
            return offset
        return self._clip(ahead, offset, self._wall_low, self._wall_high)

    def _clip(self, hand: Array, offset: Array, low: Array, high: Array) -> Array:
        local = self.in_base_frame(hand)
        offset = np.maximum(offset.dot(self._rotation), np.minimum(low - local, 0.0))
        return self._rotation.dot(np.minimum(offset, np.maximum(high - local, 0.0)))
