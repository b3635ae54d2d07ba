"""What a style of reaching predicts, if the onset and the present were at given phases.

The hand's speed is the style's curve, scaled in distance and time, times a smooth noise. In
logarithms that is linear. So under each hypothesis the path's features and the log of the remaining
distance share one Student's t distribution, whose parameters depend on neither path nor time.
"""

import math
from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.model import PHASES, USUAL_DISTANCE, ModelReach, Style
from comanip.inference.goal.path_summary import CUTS, SEGMENT_SHARES, SEGMENTS, SPEED_FLOOR

DISTANCE_SPREAD = 0.6  # of the log distance, before the profile's goal prior
LEFT_FLOOR = 0.005  # m, added to the remaining distance so that its logarithm is finite

_EDGES = np.append(0.0, np.geomspace(0.012, 7.0, 64))
GRID = (_EDGES[1:] + _EDGES[:-1]) / 2  # the phases at which a speed curve is given
_ONSET_PHASES = np.array([0.02, 0.05, 0.11, 0.23, 0.45])
_SPAN_CHOICES = np.geomspace(0.05, 6.0, 36)
_SPANS, _ONSETS = (axis.ravel() for axis in np.meshgrid(_SPAN_CHOICES, _ONSET_PHASES))
PER_STYLE = len(_SPANS)
# For each hypothesis: how much of each grid cell falls in each segment, and then in the future.
_BOUNDS = np.column_stack([_ONSETS[:, None] + _SPANS[:, None] * CUTS, np.full(len(_SPANS), np.inf)])
_OVERLAPS = np.maximum(
    np.minimum(_BOUNDS[:, 1:, None], _EDGES[1:]) - np.maximum(_BOUNDS[:, :-1, None], _EDGES[:-1]), 0
)


@dataclass(frozen=True)
class Hypotheses:
    """One row for each. `whitening` takes (features, log distance to go, 1) to white residuals.

    Its last row alone reads the distance to go. `durations`, to 90 % of the way, are in elapsed
    times.
    """

    whitening: Array
    log_weights: Array  # the joint density's peak, times the prior
    log_shares: Array  # the same for the features alone
    tails: Array
    durations: Array


def speed_curve(reach: ModelReach, style: Style) -> Array:
    """The motor model's speed with the style's correction, at each phase of `GRID`."""
    # A natural cubic spline in log phase, written out because SciPy is slow to import in a node.
    knots, grid = np.log(PHASES), np.log(GRID)

    def basis(x: Array) -> Array:
        return np.column_stack([np.abs(x[:, None] - knots) ** 3, np.ones(len(x)), x])

    ends = np.pad(basis(knots)[:, -2:].T, ((0, 0), (0, 2)))
    values = np.append(np.add(reach.log_speed, style.correction), [0, 0])
    log_speed = basis(grid) @ np.linalg.solve(np.vstack([basis(knots), ends]), values)
    return np.exp(np.maximum(log_speed - log_speed.max(), -25))


def tabulate(speed: Array, style: Style, model_duration: float, share: float) -> Hypotheses:
    """The hypotheses of a style with this speed curve, which together have the prior `share`."""
    cells = speed * np.diff(_EDGES)
    covered = _OVERLAPS * (speed / cells.sum())
    cells /= cells.sum()
    past, left = covered[:, :SEGMENTS].sum(axis=1, keepdims=True), covered[:, SEGMENTS:]
    parts = np.hstack(
        [
            covered[:, :SEGMENTS] / SEGMENT_SHARES[:, None] + SPEED_FLOOR * past,
            left + LEFT_FLOOR / USUAL_DISTANCE * cells,
        ]
    )
    sizes = parts.sum(axis=2)
    # Noise that lengthens the whole reach is part of its distance, so it is taken out.
    gains = parts / sizes[..., None] - cells

    noisy = np.r_[:SEGMENTS, SEGMENTS + 1]
    covariance = np.zeros((PER_STYLE, SEGMENTS + 2, SEGMENTS + 2))
    spread = (gains.reshape(-1, len(GRID)) @ _wander_kernel(style)).reshape(gains.shape)
    covariance[:, noisy[:, None], noisy] = spread @ gains.transpose(0, 2, 1)
    with_distance = np.r_[np.ones(SEGMENTS), style.slowing, 1.0]
    covariance += DISTANCE_SPREAD**2 * np.outer(with_distance, with_distance)
    diagonal = np.einsum("hii->hi", covariance)
    diagonal[:, :SEGMENTS] += (
        style.jitter**2 / SEGMENTS / SEGMENT_SHARES * past.sum(axis=2) / sizes[:, :SEGMENTS]
    )
    diagonal[:, SEGMENTS] += style.pace_spread**2
    diagonal[:, -1] += (style.late_spread * (1 - left.sum(axis=(1, 2)))) ** 2
    diagonal[:, -1] += style.end_spread**2 / (style.end_spread**2 + sizes[:, -1] ** 2)
    elapsed = _SPANS * model_duration / style.pace
    mean = np.log(np.insert(USUAL_DISTANCE * sizes, SEGMENTS, elapsed, axis=1))

    inverse = np.linalg.inv(np.linalg.cholesky(covariance))
    # The floor is for a reach that begins while the hand still moves.
    onsets = np.exp(-(np.log(_ONSETS / style.onset_phase) ** 2)) + 0.01
    log_priors = np.log(share * onsets / onsets.sum())
    log_scales = np.log(np.einsum("hii->hi", inverse))
    arrival = np.interp(0.9, np.cumsum(cells), _EDGES[1:])
    return Hypotheses(
        np.concatenate([inverse, -inverse @ mean[..., None]], axis=2),
        log_priors + _log_peak(style.tails, log_scales),
        log_priors + _log_peak(style.tails, log_scales[:, :-1]),
        np.full(PER_STYLE, style.tails),
        np.maximum(arrival - _ONSETS, 0.05) / _SPANS,
    )


def join(*parts: Hypotheses) -> Hypotheses:
    """All of these hypotheses, in this order."""
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Hypotheses(*map(np.concatenate, columns))


def log_density(log_weights: Array, tails: Array, squared_residuals: Array) -> Array:
    """Of the features and the log remaining distance together."""
    return log_weights - (tails + SEGMENTS + 2) / 2 * np.log1p(squared_residuals / tails)


def log_evidence(hypotheses: Hypotheses, squared_residuals: Array) -> Array:
    """The same with the distance to go integrated out. The residuals are those of the features."""
    tails = hypotheses.tails
    return hypotheses.log_shares - (tails + SEGMENTS + 1) / 2 * np.log1p(squared_residuals / tails)


def _log_peak(tails: float, log_scales: Array) -> Array:
    size = log_scales.shape[1]
    gammas = math.lgamma((tails + size) / 2) - math.lgamma(tails / 2)
    return log_scales.sum(axis=1) + gammas - size / 2 * math.log(math.pi * tails)


def _wander_kernel(style: Style) -> Array:
    """The covariance of the log speed's noise between the phases of `GRID`: a Matérn 3/2."""
    warped = np.log((GRID + 0.15) / 0.55)
    apart = np.abs(warped[:, None] - warped) / style.wander_memory
    size = np.minimum(style.wander * np.exp(style.wander_growth * warped), 3.0)
    return (1 + apart) * np.exp(-apart) * np.outer(size, size)
