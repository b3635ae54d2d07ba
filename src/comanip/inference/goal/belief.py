"""A distribution over the goal, seen from the hand: how far it is and, for each distance, where."""

from typing import NamedTuple

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.clouds import EYE, Clouds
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


class Belief(NamedTuple):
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
        used = _find_span(weights, 1e-6)
        lengths, stray = self.lengths[used, None], self.stray[used, None]
        ways = places - self.hand
        radii = measure(ways)
        depths = self.travelled**2 * _DEPTHS[used, None] + variances
        along = np.exp(-0.5 * (radii - lengths) ** 2 / depths) / np.sqrt(2 * np.pi * depths)
        squares = radii**2 + variances
        chords = np.maximum(2 - 2 * self.directions[used] @ (ways.T / (radii + 1e-12)), 0)
        aimed = compute_aim_density(chords, self.scatter[used, None] + 3 * variances / squares)
        return weights[used] @ (along * (aimed + stray * (0.25 / np.pi - aimed))) / squares

    def to_clouds(self, weights: Array) -> Clouds:
        """A Gaussian for each row, and one around the hand for all that strays."""
        used = _find_span(weights, 2e-3)
        weights, lengths, ahead = weights[used], self.lengths[used], self.directions[used]
        scatter, strays, squares = self.scatter[used], weights * self.stray[used], lengths * lengths
        cosine = 2 / (2 + scatter)  # its mean
        across = squares * cosine * (1 - cosine)
        longer = squares * (1 - cosine) * (1 - 2 * cosine) + self.travelled**2 / 4 * _DEPTHS[used]
        count, strayed = len(weights), strays.sum() + 1e-300
        shares, centres = np.empty(count + 1), np.zeros((count + 1, 3))
        shares[:-1], shares[-1] = weights - strays, strayed
        centres[:-1] = (lengths * cosine)[:, None] * ahead
        covariances = np.empty((count + 1, 3, 3))
        covariances[:-1] = (longer[:, None] * ahead)[:, None] * ahead[..., None]
        covariances[:-1] += across[:, None, None] * EYE
        covariances[-1] = strays.dot(squares) / (3 * strayed) * EYE
        return Clouds(shares / shares.sum(), self.hand + centres, covariances)


def _find_span(weights: Array, least: float) -> slice:
    """From the first to the last that weighs this share of the heaviest."""
    (heavy,) = (weights >= least * weights.max()).nonzero()
    return slice(heavy[0], heavy[-1] + 1)


def read_path(
    network: Network, elapsed: float, points: Array, forces: Array, force_spread: float
) -> Belief:
    """What the network makes of a path that `cut_path` has cut."""
    path = summarise_path(elapsed, points, forces, force_spread)
    outputs = network.run(path.features)[-1].astype(float)
    heads = _KNOT_WEIGHTS.dot(outputs[len(RATIOS) :].reshape(len(KNOTS), HEADS))
    directions = unit(heads[:, :DIRECTIONS].dot(path.directions))
    factors = np.exp(np.minimum(heads, 6))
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
