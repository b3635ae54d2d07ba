"""What is known about the goal before the hand moves, or from elsewhere than its path."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array, check_array
from comanip.errors import InputError
from comanip.settings.inference import InferenceSettings
from comanip.tables.goal_files import read_goal_file

PLACEMENT_ERROR = 0.003  # m: how well a taught or measured goal is known
ANYWHERE = 2.0  # 1/m³: the density of a goal about which nothing is known
LEAST_LIKELIHOOD = 0.01  # of the greatest, so that the path can still overrule outside evidence


@dataclass(frozen=True, eq=False)
class Prior:
    """Gaussians around expected goals, and the chance `unlisted` of any other goal.

    `positions` is (n, 3), `covariances` (n, 3, 3), and `weights` (n,) sums to 1. The known goals
    come first. Only they have `widths`, and get a probability each in the estimate.
    """

    positions: Array = field(default_factory=lambda: np.empty((0, 3)))
    covariances: Array = field(default_factory=lambda: np.empty((0, 3, 3)))
    weights: Array = field(default_factory=lambda: np.empty(0))
    widths: Array | None = None
    unlisted: float = 1.0

    @cached_property
    def variances(self) -> Array:
        """Of each expected goal, along its average axis."""
        return self.covariances.trace(axis1=1, axis2=2) / 3 + 1e-6

    @cached_property
    def chances(self) -> Array:
        """Of each expected goal, and last of any other."""
        return np.concatenate([(1 - self.unlisted) * self.weights, [self.unlisted]])

    def with_likelihoods(self, likelihoods: ArrayLike) -> "Prior":
        """Weigh the known goals by outside evidence, such as gaze. Only ratios matter.

        There is one value for each, and optionally one for any other goal, by default their mean.
        """
        known = 0 if self.widths is None else len(self.widths)
        values = check_array("likelihoods", likelihoods, (None,))
        if not known or len(values) not in (known, known + 1):
            raise InputError(
                f"There are {len(values)} likelihoods for {known} known goals. Give one for each, "
                "and optionally one for any other goal."
            )
        if values.min() < 0 or values.max() == 0:
            raise InputError("Likelihoods are 0 or more, and not all 0. Do not give logarithms.")
        values = np.maximum(values / values.max(), LEAST_LIKELIHOOD)
        other = values[known] if len(values) > known else values.mean()
        others = np.full(len(self.weights) + 1 - known, other)
        return self._with_chances(self.chances * np.append(values[:known], others))

    def with_guess(self, guess: "Prior") -> "Prior":
        """Known goals near a guess get likelier, and so does a new goal there."""
        offsets, spreads = self.positions - guess.positions, self.covariances + guess.covariances
        squares = (offsets[:, None] @ np.linalg.solve(spreads, offsets[..., None])).ravel()
        nearness = np.exp(-squares / 2) / np.sqrt(np.linalg.det(2 * np.pi * spreads)) / ANYWHERE
        known = self.chances[:-1] * ((1 - guess.unlisted) * nearness + guess.unlisted + 1e-9)
        return replace(
            self,
            positions=np.vstack([self.positions, guess.positions]),
            covariances=np.vstack([self.covariances, guess.covariances]),
        )._with_chances(np.append(known, self.unlisted * guess.chances))

    def _with_chances(self, chances: Array) -> "Prior":
        weights, unlisted = chances[:-1] / chances[:-1].sum(), chances[-1] / chances.sum()
        return replace(self, weights=weights, unlisted=float(unlisted))


NO_PRIOR = Prior()


def guess_prior(position: ArrayLike, covariance: ArrayLike, settings: InferenceSettings) -> Prior:
    """One rough guess: a position (m) and its covariance (m²)."""
    place, spread = check_array("position", position, (3,)), check_covariance(covariance)
    return Prior(place[None], spread[None], np.ones(1), None, settings.unlisted_probability)


def known_goals_prior(
    positions: ArrayLike, widths: ArrayLike, settings: InferenceSettings
) -> Prior:
    """Equally likely goals (n, 3) with full widths (n,), in m. An empty list gives no prior."""
    places = check_array("positions", positions, (None, 3), (0,))
    sizes = check_array("widths", widths, (len(places),))
    if len(places) == 0:
        return NO_PRIOR
    if sizes.min() < 0:
        raise InputError(f"widths holds {sizes.min():g}. A width is not negative.")
    covariances = ((sizes / 4) ** 2 + PLACEMENT_ERROR**2)[:, None, None] * np.eye(3)
    weights = np.full(len(places), 1 / len(places))
    return Prior(places, covariances, weights, sizes, settings.unlisted_probability)


def check_covariance(values: ArrayLike) -> Array:
    """A caller's 3 × 3 covariance, in m²."""
    covariance = check_array("covariance", values, (3, 3))
    tolerance = 1e-8 + 1e-6 * np.abs(covariance).max()
    lowest = np.linalg.eigvalsh(covariance)[0]
    if np.abs(covariance - covariance.T).max() > tolerance or lowest < -tolerance:
        raise InputError("covariance must be symmetric, with no negative variance along any axis.")
    return covariance


class PriorSource:
    """Combines the known goals and a guess. `guess` takes the place of the settings' one."""

    def __init__(self, settings: InferenceSettings) -> None:
        self._settings = settings
        self.known = NO_PRIOR
        self.guess: Prior | None = None
        if settings.goals_file:
            goals = read_goal_file(settings.goals_file, settings.width)
            self.known = known_goals_prior(goals.positions, goals.widths, settings)

    def choose(self, start: Array) -> Prior:
        """The prior for a reach that begins at `start`."""
        settings, guess = self._settings, self.guess
        if guess is None and any(settings.guess):
            covariance = settings.guess_spread**2 * np.eye(3)
            guess = guess_prior(start + settings.guess, covariance, settings)
        if self.known.widths is None:
            return guess or self.known
        return self.known.with_guess(guess) if guess else self.known
