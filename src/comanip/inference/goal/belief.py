"""A distribution over the goal, seen from the hand: how far it is and, for each distance, where."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.network import (
    DURATION,
    DURATION_SPREAD,
    HEADS,
    KNOTS,
    LEAST_DURATION_SPREAD,
    LEAST_SCATTER,
    LOG_DISTANCES,
    LOG_RATIOS,
    RATIO_FLOOR,
    RATIO_STEP,
    RATIOS,
    SCATTER,
    STRAY,
    Network,
    compute_aim_density,
    weigh_knots,
)
from comanip.inference.goal.path_summary import DIRECTIONS, LEAD_IN, measure, summarise_path, unit

EXTENTS = RATIO_STEP * (RATIOS + RATIO_FLOOR) / (RATIOS + 1)  # of each row, in log distance

_KNOT_WEIGHTS = weigh_knots(LOG_RATIOS)
_DEPTHS = (0.6 * RATIO_STEP * (RATIOS + RATIO_FLOOR)) ** 2  # so that neighbours overlap
_EYE = np.eye(3)


@dataclass(frozen=True, slots=True)
class Belief:
    """One row for each of `lengths` (m), the distance from the `hand` to the goal.

    A row's likelihood is the path's evidence alone, with no prior on the distance.
    The goal lies around the row's direction, at a mean squared angle of `scatter`, or with the
    chance `stray` in any direction. `distances` (m) are from the `start`, and `durations` (s) from
    the onset to 90 % of the way, with `duration_spreads` in their logarithms.
    """

    start: Array
    hand: Array
    travelled: float
    elapsed: float
    log_likelihood: Array
    lengths: Array
    directions: Array
    scatter: Array
    stray: Array
    distances: Array
    durations: Array
    duration_spreads: Array

    def compute_density(self, weights: Array, places: Array, variances: Array) -> Array:
        """Per m³ at each of `places`, blurred by its variance, with these `weights` of the rows."""
        used = weights > 1e-6 * weights.max()
        lengths, stray = self.lengths[used, None], self.stray[used, None]
        ways = places - self.hand
        radii = measure(ways)
        depths = self.travelled**2 * _DEPTHS[used, None] + variances
        along = np.exp(-0.5 * (radii - lengths) ** 2 / depths) / np.sqrt(2 * np.pi * depths)
        squares = radii**2 + variances
        chords = np.maximum(2 - 2 * self.directions[used] @ (ways.T / (radii + 1e-12)), 0)
        aimed = compute_aim_density(chords, self.scatter[used, None] + 3 * variances / squares)
        return weights[used] @ (along * (aimed + stray * (0.25 / np.pi - aimed))) / squares

    def to_clouds(self, weights: Array) -> tuple[Array, Array, Array]:
        """Gaussians' weights, centres and covariances. Each row gives an aimed and a stray one."""
        used = weights > 1e-3 * weights.max()
        weights, lengths, ahead = weights[used], self.lengths[used], self.directions[used]
        scatter, stray = self.scatter[used], self.stray[used]
        cosine = 2 / (2 + scatter)  # its mean
        across = lengths**2 * np.minimum(scatter * cosine**2 / 2, 1 / 3)
        along = np.maximum(lengths**2 * (1 - cosine**2) - 2 * across, 0)
        along += self.travelled**2 * _DEPTHS[used] / 4
        aimed = across[:, None, None] * _EYE
        aimed += (along - across)[:, None, None] * ahead[:, None] * ahead[..., None]
        return (
            np.concatenate([weights * (1 - stray), weights * stray]) / weights.sum(),
            self.hand + np.concatenate([(lengths * cosine)[:, None] * ahead, 0 * ahead]),
            np.concatenate([aimed, (lengths**2 / 3)[:, None, None] * _EYE]),
        )


def read_path(
    network: Network, elapsed: float, points: Array, forces: Array, force_spread: float
) -> Belief:
    """What the network makes of a path that `cut_path` has cut."""
    path = summarise_path(elapsed, points, forces, force_spread)
    outputs = network.run(path.features)[-1].astype(float)
    heads = _KNOT_WEIGHTS @ outputs[len(RATIOS) :].reshape(len(KNOTS), HEADS)
    directions = unit(heads[:, :DIRECTIONS] @ path.directions)
    factors = np.exp(heads.clip(-20, 6))
    start, lengths = points[len(LEAD_IN)], path.travelled * RATIOS
    distances = measure(points[-1] - start + lengths[:, None] * directions) + 1e-4
    trained = np.interp(np.log(distances), LOG_DISTANCES, network.distance_density)
    logs = outputs[: len(RATIOS)] - np.log(trained * EXTENTS)
    return Belief(
        start,
        points[-1],
        float(path.travelled),
        elapsed,
        np.maximum(logs - logs.max(), -30),
        lengths,
        directions,
        factors[:, SCATTER] + LEAST_SCATTER,
        1 - 1 / (1 + factors[:, STRAY]),
        distances,
        elapsed * factors[:, DURATION],
        factors[:, DURATION_SPREAD] + LEAST_DURATION_SPREAD,
    )
