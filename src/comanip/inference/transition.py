"""Where people switch from transport to correction: a Gaussian process on distance and width.

scikit-learn fits it (fitting/transition.py). Predicting takes only NumPy, so a node starts quickly.
"""

import numpy as np
from pydantic import Field, PositiveFloat

from comanip.arrays import Array, check_number
from comanip.settings.declaration import Section

ARM_LENGTH = 0.584  # m: the mean of the recorded subjects
EARLIEST, LATEST = 0.3, 0.95  # the range of fractions in which a transition is looked for


class TransitionPoint(Section):
    """Where sideways spread peaked in one condition, as a fraction of the distance."""

    distance_over_arm: PositiveFloat
    width: PositiveFloat
    fraction: float = Field(ge=0, le=1)
    std: PositiveFloat


class TransitionModel(Section):
    """The observations and the fitted squared-exponential kernel."""

    arm_length: PositiveFloat
    mean: float = Field(ge=0, le=1)
    amplitude: PositiveFloat
    length_scales: tuple[PositiveFloat, PositiveFloat]
    points: tuple[TransitionPoint, ...] = Field(min_length=1, max_length=500)

    def predict(self, distance: float, width: float) -> tuple[float, float]:
        """The transition as a fraction of `distance` (m) for a full `width` (m), and its std.

        Outside the data the fraction stays at the nearest edge's value, while the std grows.
        """
        distance = check_number("distance", distance, at_least=0)
        width = check_number("width", width, at_least=0)
        known = to_inputs(self.points)
        asked = np.array([distance / self.arm_length, np.log2(max(width, 1e-6))])
        edge = np.clip(asked, known.min(axis=0), known.max(axis=0))
        covariance = self._kernel(known, known) + np.diag([point.std**2 for point in self.points])
        cross = self._kernel(known, np.array([edge, asked]))
        gains = np.linalg.solve(covariance, cross)
        residuals = np.array([point.fraction for point in self.points]) - self.mean
        fraction = np.clip(self.mean + gains[:, 0] @ residuals, EARLIEST, LATEST)
        variance = self.amplitude**2 - (gains * cross).sum(axis=0).min()
        return float(fraction), float(np.sqrt(max(variance, 0.0)))

    def _kernel(self, rows: Array, columns: Array) -> Array:
        scaled = (rows[:, None] - columns[None]) / self.length_scales
        return self.amplitude**2 * np.exp(-0.5 * (scaled**2).sum(axis=-1))


def to_inputs(points: tuple[TransitionPoint, ...]) -> Array:
    """The process's inputs: distance over arm length, and the width in octaves."""
    return np.array([(point.distance_over_arm, np.log2(point.width)) for point in points])
