"""The array type that every layer passes around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
