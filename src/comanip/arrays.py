"""The array types that every layer passes around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


def freeze(values: Array) -> Array:
    """The same array, made read-only."""
    values.setflags(write=False)
    return values
