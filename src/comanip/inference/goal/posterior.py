"""The posterior over the goal, given the path so far.

The speed since the onset says how far the goal is, and the heading says where. Together they make
a row of small clouds ahead of the hand, one for each length, which a prior then weighs.
"""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.hypotheses import LEFT_FLOOR
from comanip.inference.goal.model import PROGRESS, USUAL_DISTANCE, Bearing
from comanip.inference.goal.path_summary import PathSummary, summarise_path, unit
from comanip.inference.goal.priors import Prior
from comanip.inference.goal.remaining_distance import (
    LENGTHS,
    RemainingDistance,
    RemainingDistanceEstimator,
)
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings

BEARING_TAILS = 4  # Student's degrees of freedom
WIDEST_BEARING = 0.4  # rad: the spread on a winding path, and for an unfamiliar kind of reach
DETOUR = 0.15  # rad between the way so far and the straight line to the goal
_CLOUD_PEAK = 0.0746  # that distribution's density at its centre, in three dimensions
_CLOUD_DEPTHS = (0.07 * (LENGTHS + LEFT_FLOOR)) ** 2  # m², so that neighbours overlap
_EYE = np.eye(3)


@dataclass(frozen=True, slots=True)
class GoalEstimate:
    """The goal (m), its covariance (m²), and the time (s) until 90 % of the way is done.

    Among known goals `position` is the likeliest, while `mean` weighs them all. `probabilities`
    has one entry per known goal, then one for a goal that is not on the list; it is None without
    known goals. `pace` is 1 for the motor model's speed, and 0.5 for half of it. `width` is that
    of the likeliest known goal, or else the settings' width.
    """

    position: Array
    covariance: Array
    probabilities: Array | None
    width: float
    remaining_time: float
    pace: float
    mean: Array


class GoalEstimator:
    """Estimates the goal from the path alone, with no state between calls."""

    def __init__(self, profile: Profile, settings: InferenceSettings) -> None:
        self._model = profile.goal
        self._width = settings.width
        self._floor = profile.goal.bearing.floor**2 * _EYE
        self._remaining_distance = RemainingDistanceEstimator(profile.goal)

    def estimate(
        self, t: Array, positions: Array, onset_stamp: float, prior: Prior | None = None
    ) -> GoalEstimate:
        """`t` (n,) and `positions` (n, 3) run from the onset, or before it, up to now."""
        path = summarise_path(t, positions, onset_stamp)
        way = self._remaining_distance.estimate(path)
        direction, sideways = find_bearing(
            self._model.bearing, path.heading, path.turn, LENGTHS, way.unfamiliarity
        )
        position, covariance = self._estimate_anywhere(path, way, direction, sideways)
        mean, probabilities, width = position, None, self._width
        if prior is not None and len(prior.weights):
            evidence, means, spreads = _weigh(prior, path, way, direction, sideways)
            evidence *= _judge_detours(prior, path, way)
            weights = np.append((1 - prior.unlisted) * prior.weights * evidence, prior.unlisted)
            weights = (weights + 1e-300) / (weights + 1e-300).sum()
            means = np.vstack([means, position])
            mean = weights @ means
            if prior.widths is None:
                position = _find_median(means, weights)
            else:
                best = weights.argmax()
                position, probabilities = means[best], weights
                width = float(np.append(prior.widths, width)[best])
            covariance = weights[-1] * covariance + np.einsum("n,nij->ij", weights[:-1], spreads)
            covariance += (weights * (means - position).T) @ (means - position)
        reach = self._model.model_reach
        distance = path.travelled + np.linalg.norm(position - path.position)
        pace = reach.duration * (distance / USUAL_DISTANCE) ** reach.slowing / way.duration
        remaining = max(way.duration - path.elapsed, 0.0)
        return GoalEstimate(
            position, covariance, probabilities, width, remaining, float(pace), mean
        )

    def _estimate_anywhere(
        self, path: PathSummary, way: RemainingDistance, direction: Array, sideways: Array
    ) -> tuple[Array, Array]:
        """The posterior's median, and the Gaussian around it that has the same 90 % region."""
        near, middle, far = way.quantiles((0.04, 0.5, 0.96))
        along = ((far - near) / 4) ** 2
        across = 1.5 * way.probability @ sideways
        covariance = across * _EYE + (along - across) * np.outer(direction, direction)
        progress = path.travelled / (path.travelled + middle)
        scale = np.interp(progress, PROGRESS, self._model.calibration)
        return path.position + middle * direction, scale**2 * covariance + self._floor


def find_bearing(
    bearing: Bearing, heading: Array, turn: Array, lengths: Array, unfamiliarity: float = 0.0
) -> tuple[Array, Array]:
    """The direction to the goal, and the squared sideways scale (m²) at each of `lengths`."""
    angle = bearing.spread**2 + bearing.turn_spread**2 * (turn**2).sum(axis=-1, keepdims=True)
    angle = np.minimum(angle + unfamiliarity * WIDEST_BEARING**2, WIDEST_BEARING**2)
    return unit(heading + bearing.bend * turn), angle * lengths**2 + bearing.floor**2


def _weigh(
    prior: Prior, path: PathSummary, way: RemainingDistance, direction: Array, sideways: Array
) -> tuple[Array, Array, Array]:
    """For each expected goal: its Bayes factor against any goal, its mean and its covariance."""
    used = way.likelihood > 1e-5 * way.likelihood.max()
    sideways, lengths = sideways[used, None], LENGTHS[used, None]
    extra = _CLOUD_DEPTHS[used, None] + sideways[0] - sideways
    # On a goal's own axes, its covariance plus a cloud's is a diagonal plus `extra` times ddᵀ.
    # The arrays are (axis, cloud, goal).
    variances, axes = prior.principal_axes
    d = (direction @ axes).T[:, None]
    start = np.einsum("ni,nij->jn", path.position - prior.positions, axes)[:, None]
    offsets = start + lengths * d
    precisions = 1 / (variances.T[:, None] + sideways)
    pulled = precisions * d
    stretch = 1 + extra * _dot(pulled, d)
    solved = precisions * offsets - pulled * (extra * _dot(pulled, offsets) / stretch)
    squares = _dot(solved, offsets)
    density = np.sqrt(precisions.prod(axis=0) / stretch)
    density *= (1 + squares / BEARING_TAILS) ** (-(BEARING_TAILS + 3) / 2)
    joint = _CLOUD_PEAK * way.likelihood[used, None] * density + 1e-200
    evidence = joint.sum(axis=0)

    shares = joint / evidence
    # A cloud that misses a goal widely was one of the wide ones, and pulls on it that much less.
    trust = np.minimum((BEARING_TAILS + 3) / (BEARING_TAILS + squares), 1)
    shares *= trust
    shift = variances.T * _sum_clouds(shares, solved)
    narrowing = _sum_clouds(shares, precisions) - _sum_clouds(shares * extra / stretch, pulled**2)
    scatter = _sum_clouds(shares * trust, solved**2)
    spread = variances.T + variances.T**2 * (scatter - narrowing) - shift**2
    means = prior.positions + np.einsum("nij,jn->ni", axes, shift)
    return evidence, means, (axes * spread.T[:, None]) @ axes.transpose(0, 2, 1)


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("acg,acg->cg", left, right)


def _sum_clouds(weights: Array, values: Array) -> Array:
    return np.einsum("cg,acg->ag", weights, values)


def _judge_detours(prior: Prior, path: PathSummary, way: RemainingDistance) -> Array:
    """A factor of at most 1 for each expected goal, for how straight the way to it has been.

    The clouds follow the last heading alone. By itself that would let a small late correction
    speak for a goal that the whole reach has ignored.
    """
    routes = prior.positions - path.position + path.chord
    distances = (routes**2).sum(axis=1) + 1e-9
    angles = ((unit(routes) - unit(path.chord)) ** 2).sum(axis=1)
    scale = (
        DETOUR**2
        + way.unfamiliarity * WIDEST_BEARING**2
        + prior.principal_axes[0][:, -1] / distances
    )
    done = np.minimum(np.sqrt(path.chord @ path.chord / distances), 1)
    return (1 + angles / scale / BEARING_TAILS) ** (-done * (BEARING_TAILS + 2) / 2)


def _find_median(points: Array, weights: Array) -> Array:
    """The point of least expected distance, by Weiszfeld's iteration."""
    centre = weights @ points
    for _ in range(6):
        pulls = weights / np.sqrt(((points - centre) ** 2).sum(axis=1) + 1e-5)
        centre = pulls @ points / pulls.sum()
    return centre
