"""Correcting the network for one operator, by what would have read their past reaches best."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.belief import Belief
from comanip.inference.goal.model import MOMENTS, Corrections
from comanip.inference.goal.network import LOG_RATIOS, RATIO_FLOOR, compute_aim_density
from comanip.inference.goal.path_summary import measure, unit

RECENCY = 0.98
# The values that each correction may take, and how far one operator's usually lies from zero.
FARTHER, FARTHER_SPREAD = np.linspace(-1.5, 1.5, 21), 0.3
VAGUER, VAGUER_SPREAD = np.linspace(-1.6, 1.2, 8), 0.6
WIDER, WIDER_SPREAD = np.linspace(-2.0, 4.0, 16), 0.9
SURPRISE = 0.003  # the chance of a reach that says nothing about the corrections


class Recalibration:
    """A posterior over `Corrections`, on a grid at each of `MOMENTS`, around a profile's."""

    def __init__(self, start: Corrections) -> None:
        self._values = np.array([start.farther, start.vaguer, start.wider])
        farther, vaguer, wider = self._values[..., None]
        self._distance_prior = _log_bell(FARTHER - farther, FARTHER_SPREAD)[:, None]
        self._distance_prior = (
            self._distance_prior + _log_bell(VAGUER - vaguer, VAGUER_SPREAD)[..., None]
        )
        self._aim_prior = _log_bell(WIDER - wider, WIDER_SPREAD)
        self._distance_evidence = np.zeros_like(self._distance_prior)
        self._aim_evidence = np.zeros_like(self._aim_prior)

    @property
    def corrections(self) -> Corrections:
        farther, vaguer, wider = self._values.tolist()
        return Corrections(farther=farther, vaguer=vaguer, wider=wider)

    def correct(self, belief: Belief) -> Belief:
        at = min(max(math.log2(belief.elapsed / MOMENTS[0]), 0), len(MOMENTS) - 1.001)
        farther, vaguer, wider = self._values[:, int(at) : int(at) + 2].dot([1 - at % 1, at % 1])
        logs = np.interp(LOG_RATIOS - farther, LOG_RATIOS, belief.log_likelihood)
        scatter = belief.scatter * math.exp(wider)
        return belief._replace(log_likelihood=logs * math.exp(-vaguer), scatter=scatter)

    def learn(self, moment: int, belief: Belief, prior: Array, end: Array) -> None:
        """From the uncorrected belief at a moment, each row's `prior` then, and the reach's end."""
        way = end - belief.hand
        apart = np.abs(LOG_RATIOS - np.log(measure(way) / belief.travelled + RATIO_FLOOR))
        row = apart.argmin()
        shifted = np.interp(LOG_RATIOS - FARTHER[:, None], LOG_RATIOS, belief.log_likelihood)
        joint = np.exp(shifted * np.exp(-VAGUER)[:, None, None]) * prior
        self._distance_evidence[moment] *= RECENCY
        self._distance_evidence[moment] += np.log(
            joint[..., row] / joint.sum(axis=2) + SURPRISE / 3
        )
        chord, stray = measure(unit(way) - belief.directions[row]) ** 2, belief.stray[row]
        aimed = compute_aim_density(chord, belief.scatter[row] * np.exp(WIDER))
        self._aim_evidence[moment] *= RECENCY
        self._aim_evidence[moment] += np.log((1 - stray) * aimed + (stray + SURPRISE) / (4 * np.pi))

        by_distance = _normalise(self._distance_prior[moment] + self._distance_evidence[moment])
        by_aim = _normalise(self._aim_prior[moment] + self._aim_evidence[moment])
        farther, vaguer = by_distance.sum(axis=0) @ FARTHER, by_distance.sum(axis=1) @ VAGUER
        self._values[:, moment] = farther, vaguer, by_aim @ WIDER


def _log_bell(offset: Array, spread: float) -> Array:
    return -0.5 * (offset / spread) ** 2


def _normalise(logs: Array) -> Array:
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()
