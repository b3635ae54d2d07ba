"""What `authority` knows of the trial under way."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.control.messages import Goal, Path, Transition


@dataclass(slots=True)
class Trial:
    """Its stamp and origin are the onset's; the rest is the latest to have arrived in time."""

    stamp: float
    origin: Array
    goal: Goal | None = None
    path: Path | None = None
    transition: Transition | None = None

    def is_past_transition(self, position: Array) -> bool:
        if self.path is None or self.transition is None:
            return False
        heading = self.path.position[-1] - self.origin
        return bool((position - self.transition.position) @ heading >= 0)


def sample_path(path: Path, values: Array, stamp: float) -> Array:
    """The path's position, velocity or acceleration `values` at a stamp, held beyond its ends."""
    return np.array([np.interp(stamp - path.stamp, path.t, axis) for axis in values.T])


def is_sound(path: Path) -> bool:
    """Whether a path can be followed at all. Anyone can publish on its topic."""
    series = (path.position, path.velocity, path.acceleration)
    return (
        len(path.t) >= 2
        and all(values.shape == (len(path.t), 3) for values in series)
        and all(np.isfinite(values).all() for values in (path.t, *series))
        and bool((np.diff(path.t) > 0).all())
    )
