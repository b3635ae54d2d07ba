"""Where a person can take the hand from its start, without meeting a wall or the arm's limits."""

import numpy as np

from comanip.arrays import Array
from comanip.control.safety.workspace import LOOK_AHEAD, Workspace
from comanip.model.arm import Arm
from comanip.settings.limits import LimitSettings
from comanip.sim.arms.hand import Hand
from comanip.sim.people.intent import Intent

STRIDE = 0.02  # m; the joints follow a straight line in steps of this length
TOLERANCE = 0.003  # m
THINNING = 10  # steps of an intent per point that is checked


class ReachableSpace:
    """Offsets are from the hand's place in the ready pose."""

    def __init__(self, arm: Arm, limits: LimitSettings) -> None:
        self._arm, self._limits = arm, limits
        self._workspace = Workspace(arm, limits)
        self._hand = Hand(arm)
        self.start = self._hand.position

    def is_inside_walls(self, offsets: Array, spare: float) -> bool:
        local, limits = self._workspace.in_base_frame(self.start + offsets), self._limits
        low, high = local - limits.workspace_min, limits.workspace_max - local
        return bool(min(low.min(), high.min()) >= limits.wall_depth + spare)

    def admits_path(self, intent: Intent, spare: float = 0.0) -> bool:
        path = intent.position[::THINNING]
        ahead = path + LOOK_AHEAD * intent.velocity[::THINNING]
        farthest = path[np.linalg.norm(path, axis=1).argmax()]
        inside = self.is_inside_walls(np.vstack([path, ahead]), spare)
        return inside and self._can_follow(farthest, path[-1])

    def admits_goal(self, offset: Array) -> bool:
        return self.is_inside_walls(offset, 0.0) and self._can_follow(offset)

    def _can_follow(self, *offsets: Array) -> bool:
        """Whether the hand gets to each in turn with its orientation held, clear of the margins."""
        arm, hand, limits = self._arm, self._hand, self._limits
        rest = np.zeros(len(arm.ready))
        hand.move(arm.ready, rest)
        rows = 6 if len(rest) >= 6 else 3
        for target in self.start + np.array(offsets):
            strides = int(np.linalg.norm(target - hand.position) / STRIDE) + 2
            for point in np.linspace(hand.position, target, strides)[1:]:
                twist = np.concatenate([point - hand.position, np.zeros(3)])
                turn, _, _, singular = np.linalg.lstsq(hand.jacobian[:rows], twist[:rows], None)
                if singular[-1] < limits.singularity_margin:
                    return False
                hand.move(hand.q + turn, rest)
            margin = min((hand.q - arm.lower).min(), (arm.upper - hand.q).min())
            if margin < limits.joint_margin or np.linalg.norm(target - hand.position) > TOLERANCE:
                return False
        return True
