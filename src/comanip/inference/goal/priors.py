"""What is known about the goal before the hand moves."""

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from comanip.arrays import Array
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.goal_files import read_goal_file

PLACEMENT_ERROR = 0.003  # m: how well a taught or measured goal is known
PAST_GOAL_SPREAD = 0.015  # m: how far apart two reaches for one goal end
PAST_GOALS = 60  # the trials that are remembered
RECENCY = 0.97  # the weight of a trial against the next


@dataclass(frozen=True, eq=False)
class Prior:
    """Gaussians around expected goals, and the chance `unlisted` of any other goal.

    `positions` is (n, 3), `covariances` (n, 3, 3), and `weights` (n,) sums to 1. `widths` (n,) is
    given for known goals only, and only they get a probability each in the estimate.
    """

    positions: Array = field(default_factory=lambda: np.empty((0, 3)))
    covariances: Array = field(default_factory=lambda: np.empty((0, 3, 3)))
    weights: Array = field(default_factory=lambda: np.empty(0))
    widths: Array | None = None
    unlisted: float = 1.0

    @cached_property
    def principal_axes(self) -> tuple[Array, Array]:
        """Each covariance's variances (n, 3), and its axes as columns (n, 3, 3)."""
        variances, axes = np.linalg.eigh(self.covariances)
        return np.maximum(variances, 1e-8), axes


def guess_prior(position: Array, covariance: Array, settings: InferenceSettings) -> Prior:
    """One rough guess: a position (m) and its covariance (m²)."""
    return Prior(position[None], covariance[None], np.ones(1), None, settings.unlisted_probability)


def known_goals_prior(positions: Array, widths: Array, settings: InferenceSettings) -> Prior:
    """Equally likely goals (n, 3) with full widths (n,), in m. An empty list gives no prior."""
    if len(positions) == 0:
        return Prior()
    covariances = ((widths / 4) ** 2 + PLACEMENT_ERROR**2)[:, None, None] * np.eye(3)
    weights = np.full(len(positions), 1 / len(positions))
    return Prior(positions, covariances, weights, widths, settings.unlisted_probability)


def learned_prior(past_goals: Array, settings: InferenceSettings) -> Prior:
    """Where earlier reaches ended (n, 3), oldest first. New goals stay as likely as they were."""
    count = len(past_goals)
    apart = np.linalg.norm(past_goals[:, None] - past_goals, axis=2)
    repeats = np.tril(apart < 3 * PAST_GOAL_SPREAD, -1).any(axis=1).sum()
    unlisted = max(1 - repeats / count, settings.unlisted_probability) if repeats else 0.7
    weights = RECENCY ** np.arange(count)[::-1]
    covariances = np.tile(PAST_GOAL_SPREAD**2 * np.eye(3), (count, 1, 1))
    return Prior(past_goals, covariances, weights / weights.sum(), None, min(unlisted, 0.9))


class PriorSource:
    """Holds all that is known about the goal, and gives the most specific prior for a reach.

    Known goals come first, then a guess from `set_guess`, then the settings' guess, then the goals
    of past trials if `settings.prior` is `learned`.
    """

    def __init__(self, profile: Profile, settings: InferenceSettings) -> None:
        self._settings = settings
        self._known = Prior()
        self._guess: Prior | None = None
        self._past_goals: deque[Array] = deque(maxlen=PAST_GOALS)
        self._learned = Prior()
        if settings.goals_file:
            self.set_known_goals(*read_goal_file(settings.goals_file, settings.width)[:2])

    def set_known_goals(self, positions: Array, widths: Array) -> None:
        self._known = known_goals_prior(positions, widths, self._settings)

    def set_guess(self, position: Array, covariance: Array) -> None:
        self._guess = guess_prior(position, covariance, self._settings)

    def add_past_goal(self, position: Array) -> None:
        """Note where a trial ended."""
        if self._settings.prior == "learned":
            self._past_goals.append(np.array(position, float))
            self._learned = learned_prior(np.array(self._past_goals), self._settings)

    def choose(self, start: Array) -> Prior:
        """The prior for a reach that begins at `start`."""
        settings = self._settings
        if self._known.widths is not None:
            return self._known
        if self._guess is not None:
            return self._guess
        if any(settings.guess):
            covariance = settings.guess_spread**2 * np.eye(3)
            return guess_prior(start + settings.guess, covariance, settings)
        return self._learned
