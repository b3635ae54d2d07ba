"""What one operator's past reaches say about the next: its distance, its pace and its place."""

from collections import deque

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.model import REMEMBERED
from comanip.inference.goal.network import (
    LOG_DISTANCES,
    SLOWNESSES,
    USUAL_DISTANCE,
    Network,
    compute_slowness,
)
from comanip.inference.goal.path_summary import measure
from comanip.inference.goal.priors import NO_PRIOR, Prior

RECENCY = 0.97  # the weight of a reach against the next
NOVELTY = 0.04  # the least chance that a reach breaks with the habits
STRANGER = 1.0  # reaches: the weight of people and tasks in general
BANDWIDTHS = np.array([0.06, 0.12, 0.25, 0.5])  # of the log distance; the reaches choose
# One person's log duration varies by this, and its power of the distance is this near `SLOWING`.
PACE_SPREAD, SLOWING_SPREAD = 0.25, 0.25
PLACE_SPREAD = 0.012  # m: how far apart two reaches for one goal end
LEVEL_SPREAD = 0.015  # m: the same for the heights of goals on one table
LEAST_TRUST = 0.1  # in earlier places, below which they are not worth weighing

_PLACE_COVARIANCES = np.tile(PLACE_SPREAD**2 * np.eye(3), (REMEMBERED, 1, 1))
_AGEING: Array = RECENCY ** np.arange(float(REMEMBERED))[::-1]
_TRUSTS = np.linspace(0.0, 0.9, 10)  # chances that a reach ends where an earlier one did


class Habits:
    """Priors that begin as those of people and tasks in general, and narrow with each reach."""

    def __init__(self, network: Network, reaches: tuple[tuple[float, float], ...]) -> None:
        self._network = network
        self.reaches = deque(reaches, maxlen=REMEMBERED)
        self._ends, self._trust = np.empty((0, 3)), 0.0
        self._trust_evidence = np.zeros(len(_TRUSTS))
        self._share, self._density, self._pace = self._summarise()

    def add(self, start: Array, end: Array, duration: float) -> None:
        if len(self._ends):
            self._judge_places(start, end)
        self._ends = np.vstack([self._ends, end])[-REMEMBERED:]
        chances = np.exp(self._trust_evidence - self._trust_evidence.max()) / (_TRUSTS + 0.02)
        self._trust = float(chances @ _TRUSTS / chances.sum())
        self.reaches.append((float(measure(end - start)), duration))
        self._share, self._density, self._pace = self._summarise()

    def weigh_distances(self, log_distances: Array) -> Array:
        """The prior density of the log distance."""
        return np.interp(log_distances, LOG_DISTANCES, self._density)

    def weigh_paces(self, distances: Array, durations: Array, spreads: Array) -> Array:
        """How much likelier these durations, of these spreads, are than for people in general."""
        if not self._share:
            return np.ones(len(distances))
        slowness = compute_slowness(distances, durations)
        usual, variance = self._expect_slowness(distances)
        general = np.interp(slowness, SLOWNESSES, self._network.slowness_density) + 0.02
        own = _bell(slowness - usual, variance + spreads**2)
        return 1 - self._share + self._share * own / general

    def refine_duration(self, distance: float, duration: float, spread: float) -> float:
        """Draw the duration that a path suggests towards this operator's usual one."""
        usual, variance = self._expect_slowness(distance)
        pull = self._share * spread**2 / (spread**2 + variance)
        return float(duration * np.exp(pull * (usual - compute_slowness(distance, duration))))

    def expect_places(self, start: Array) -> Prior:
        """Where earlier reaches ended, trusted as far as ends have repeated."""
        if self._trust < LEAST_TRUST:
            return NO_PRIOR
        places, weights = self._find_other_places(start)
        return Prior(places, _PLACE_COVARIANCES[: len(places)], weights, None, 1 - self._trust)

    def _find_other_places(self, start: Array) -> tuple[Array, Array]:
        places = self._ends
        is_elsewhere = measure(places - start) > 2 * PLACE_SPREAD
        weights = _weigh_by_age(len(places))[is_elsewhere]
        return places[is_elsewhere], weights / weights.sum()

    def _judge_places(self, start: Array, end: Array) -> None:
        places, weights = self._find_other_places(start)
        repeated = weights @ _bell(places - end, 2 * PLACE_SPREAD**2).prod(axis=1)
        # New goals on one table fall near old ones by chance, so that is the rival explanation.
        distance = measure(end - start)
        level = weights @ _bell(places[:, 2] - end[2], LEVEL_SPREAD**2) + 0.5 / distance
        new = self.weigh_distances(np.log(distance)) * level / (2 * np.pi * distance**2)
        self._trust_evidence *= RECENCY
        self._trust_evidence += np.log(_TRUSTS * repeated + (1 - _TRUSTS) * new)

    def _expect_slowness(self, distances: Array | float) -> tuple[Array, float]:
        usual, slope, variance = self._pace
        return usual + slope * np.log(distances / USUAL_DISTANCE), variance

    def _summarise(self) -> tuple[float, Array, tuple[float, float, float]]:
        general = self._network.distance_density
        if not self.reaches:
            return 0.0, general, (0.0, 0.0, 1.0)
        distances, durations = np.array(self.reaches).T
        logs, weights = np.log(distances), _weigh_by_age(len(distances))
        count = weights.sum()
        share = (1 - NOVELTY) * count / (count + STRANGER)

        # Each bandwidth counts as far as it predicts each distance from the others.
        variances = BANDWIDTHS[:, None, None] ** 2
        others = weights * (1 - np.eye(len(logs)))
        predicted = (_bell(logs[:, None] - logs, variances) * others).sum(axis=2) / count
        fits = np.log(share * predicted + (1 - share) * np.interp(logs, LOG_DISTANCES, general))
        chances = np.exp(fits @ weights - (fits @ weights).max())
        own = chances @ (_bell(LOG_DISTANCES[:, None] - logs, variances) @ weights)
        density = share * own / (chances.sum() * count) + (1 - share) * general

        sizes, slowness = logs - np.log(USUAL_DISTANCE), compute_slowness(distances, durations)
        size, usual = weights @ sizes / count, weights @ slowness / count
        stiffness = weights @ (sizes - size) ** 2 + (PACE_SPREAD / SLOWING_SPREAD) ** 2
        slope = weights @ ((sizes - size) * (slowness - usual)) / stiffness
        misses = slowness - usual - slope * (sizes - size)
        variance = (weights @ misses**2 + 3 * PACE_SPREAD**2) / (count + 2) * (1 + 1 / count)
        return share, density, (usual - slope * size, slope, variance)


def _weigh_by_age(count: int) -> Array:
    return _AGEING[REMEMBERED - count :]


def _bell(offset: Array, variance: Array | float) -> Array:
    return np.exp(-0.5 * offset**2 / variance) / np.sqrt(2 * np.pi * variance)
