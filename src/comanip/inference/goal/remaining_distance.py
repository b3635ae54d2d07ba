"""How far the hand has still to go, from its speed since the onset."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.hypotheses import (
    DISTANCE_SPREAD,
    LEFT_FLOOR,
    PER_STYLE,
    log_density,
    log_evidence,
)
from comanip.inference.goal.model import USUAL_DISTANCE, GoalModel
from comanip.inference.goal.path_summary import PathSummary
from comanip.inference.goal.styles import FAMILIAR_STYLES, OWN_STYLES, tabulate_all

LOG_LENGTHS = np.linspace(np.log(LEFT_FLOOR), np.log(1.5), 56)
LENGTHS = np.exp(LOG_LENGTHS) - LEFT_FLOOR  # m
LIKELIEST = 32  # hypotheses; the rest weigh nothing
OTHER_DISTANCES = 0.15  # the chance that a reach ignores the profile's distances
# A robot's working space invites longer reaches than most recordings hold.
LONG_REACHES, LONG_DISTANCE, LONG_SPREAD = 0.2, 0.45, 0.4  # their chance, in m, and of the log

_LOG_DISTANCES = np.linspace(-7, 2, 200)


@dataclass(frozen=True, slots=True)
class RemainingDistance:
    """The probability of each of `LENGTHS`, and the time (s) from onset to 90 % of the way.

    `likelihood` is that probability with no prior on the distance, per unit of volume around the
    start, in m³: a goal's own prior density takes the place of the profile's.
    """

    probability: Array
    likelihood: Array
    duration: float
    unfamiliarity: float  # the chance that the reach is not in a fitted style, at its usual pace

    def quantiles(self, levels: tuple[float, ...]) -> Array:
        """In metres."""
        return np.interp(levels, np.cumsum(self.probability) - self.probability / 2, LENGTHS)


class RemainingDistanceEstimator:
    """Weighs every hypothesis of every style against a path."""

    def __init__(self, model: GoalModel) -> None:
        self._hypotheses = tabulate_all(model)
        # Laid out so that one quick product gives every residual.
        whitening = self._hypotheses.whitening
        self._columns = whitening.T.reshape(whitening.shape[2], -1).astype(np.float32, order="C")
        self._broad = _bell(_LOG_DISTANCES - np.log(USUAL_DISTANCE), DISTANCE_SPREAD)
        offsets = _LOG_DISTANCES[:, None] - np.log(model.distances)
        fitted = _bell(offsets, model.distance_spread).mean(axis=1)
        # The hypotheses have heavy tails, and so has the broad prior that they hold.
        self._broad += 0.02 * _bell(_LOG_DISTANCES - np.log(USUAL_DISTANCE), 3 * DISTANCE_SPREAD)
        long = _bell(_LOG_DISTANCES - np.log(LONG_DISTANCE), LONG_SPREAD)
        own = OTHER_DISTANCES + (1 - OTHER_DISTANCES) * fitted / self._broad
        # Factors on the broad prior. At another pace, long reaches are the general styles' job.
        self._preferences = own + LONG_REACHES * (long - fitted) / self._broad, own

    def estimate(self, path: PathSummary) -> RemainingDistance:
        hypotheses = self._hypotheses
        known = np.array([*path.features, 0, 1], np.float32)
        residuals = (known @ self._columns).reshape(-1, len(hypotheses.tails))
        squares = np.einsum("ih,ih->h", residuals[:-1], residuals[:-1])
        top = np.argpartition(log_evidence(hypotheses, squares), -LIKELIEST)[-LIKELIEST:]
        misses = residuals[-1, top, None] + hypotheses.whitening[top, -1, -2:-1] * LOG_LENGTHS
        logs = log_density(
            hypotheses.log_weights[top, None],
            hypotheses.tails[top, None],
            squares[top, None] + misses**2,
        )
        joint = np.exp(logs - logs.max())
        distances = path.travelled + LENGTHS
        log_distances = np.log(distances)
        broad = np.interp(log_distances, _LOG_DISTANCES, self._broad)
        likelihood = joint.sum(axis=0) * 4 * np.pi * distances**3 / broad
        familiar, own = (np.interp(log_distances, _LOG_DISTANCES, p) for p in self._preferences)
        is_familiar = top < FAMILIAR_STYLES * PER_STYLE
        joint[is_familiar] *= familiar
        joint[~is_familiar & (top < OWN_STYLES * PER_STYLE)] *= own
        total = joint.sum()
        stretch = np.exp(joint.sum(axis=1) @ np.log(hypotheses.durations[top]) / total)
        unfamiliarity = joint[~is_familiar].sum() / total
        return RemainingDistance(
            joint.sum(axis=0) / total, likelihood / total, stretch * path.elapsed, unfamiliarity
        )


def _bell(offset: Array, spread: float) -> Array:
    return np.exp(-0.5 * (offset / spread) ** 2) / (spread * np.sqrt(2 * np.pi))
