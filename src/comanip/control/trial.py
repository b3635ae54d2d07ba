"""What `authority` knows of the trial under way."""

import math
from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.control.safety.wrist import Pose
from comanip.messages import Goal, KnownGoals, Path, Transition

SET_OFF = 0.003  # m
POSE_MISS = 0.04  # m by which a plan may miss a known goal, and still turn the hand for it
PLAN_MISS = 0.005  # m by which an estimate and its plan may end beside a known goal


@dataclass(frozen=True, slots=True)
class TrialContext:
    """Its stamp and origin are the onset's; the rest is the latest to have arrived in time."""

    stamp: float
    origin: Array
    goal: Goal | None = None
    path: Path | None = None
    transition: Transition | None = None
    known_goals: KnownGoals | None = None
    orientation: Array | None = None  # the one that the controller holds

    def find_known_goal(self, place: Array) -> tuple[Array, float] | None:
        """The position and the width of the known goal whose target holds this place."""
        index, known = self._match_known_goal(place, PLAN_MISS), self.known_goals
        return None if index is None or not known else (known.positions[index], known.widths[index])

    def find_goal_pose(self) -> Pose | None:
        """The known goal that the plan heads for, if it has an orientation."""
        index = self._match_known_goal(self.path.position[-1], POSE_MISS) if self.path else None
        if index is None or not self.known_goals:
            return None
        pose = Pose(self.known_goals.positions[index], self.known_goals.orientations[index])
        return pose if np.isfinite(pose.orientation).all() else None

    def _match_known_goal(self, place: Array, slack: float) -> int | None:
        known = self.known_goals
        if known is None:
            return None
        misses = np.linalg.norm(known.positions - place, axis=1) - known.widths / 2
        return int(misses.argmin()) if misses.min() < slack else None

    def has_set_off(self, position: Array) -> bool:
        """Whether the hand has left the origin. It has not when a hand-over is requested."""
        return math.dist(position, self.origin) > SET_OFF

    def is_past_transition(self, position: Array) -> bool:
        if self.path is None or self.transition is None:
            return False
        heading = self.path.position[-1] - self.origin
        return bool((position - self.transition.position) @ heading >= 0)


def sample_path(path: Path, values: Array, stamp: float) -> Array:
    """The path's position, velocity or acceleration `values` at a stamp, held beyond its ends."""
    t = path.t
    elapsed = min(max(stamp - path.stamp, t[0]), t[-1])
    after = max(int(t.searchsorted(elapsed)), 1)
    share = (elapsed - t[after - 1]) / (t[after] - t[after - 1])
    return values[after - 1] + share * (values[after] - values[after - 1])
