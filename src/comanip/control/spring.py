"""What a strategy asks of the arm."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array


@dataclass(frozen=True, slots=True)
class Spring:
    """A rest position, in m, and a stiffness along x, y and z, in N/m."""

    rest: Array
    stiffness: Array


LIMP = Spring(np.zeros(3), np.zeros(3))
