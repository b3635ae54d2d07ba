"""One continuous motion from a stream of plans."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.control.trial import sample_path
from comanip.messages import Path


class JoinedPlans:
    """Follows the latest plan. Its difference from the one before fades in `join_time` seconds."""

    def __init__(self, join_time: float) -> None:
        self._join_time = join_time
        self._path: Path | None = None

    def sample(self, path: Path, stamp: float) -> Array:
        """Position, velocity and acceleration, as rows. `path` is the latest plan."""
        if path is not self._path:
            before = None if self._path is None else self._sample(self._path, stamp)
            self._path, self._joined = path, stamp
            self._motion = np.stack((path.position, path.velocity, path.acceleration), axis=1)
            after = sample_path(path, self._motion, stamp)
            self._gap: Array = np.zeros((3, 3)) if before is None else before - after
            return after + self._gap
        return self._sample(path, stamp)

    def _sample(self, path: Path, stamp: float) -> Array:
        remaining = math.exp(min(self._joined - stamp, 0) / self._join_time)
        return sample_path(path, self._motion, stamp) + remaining * self._gap
