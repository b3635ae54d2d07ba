"""What a goal estimator is given, and what it gives back. A lab's own subclasses `Estimator`."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array, check_array, check_number
from comanip.errors import ConfigError, InputError
from comanip.inference.goal.priors import NO_PRIOR, Prior, check_covariance
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings


class MeasuredForce(NamedTuple):
    """The person's force (n, 3) at each sample of a path, and the σ of its error, in N."""

    values: ArrayLike
    spread: float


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
    probabilities: Array | None = None
    width: float | None = None
    remaining_time: float | None = None
    pace: float = 1.0
    mean: Array | None = None


class Estimator:
    """One is made for each operator, and sees that operator's reaches in order."""

    def __init__(self, profile: Profile, settings: InferenceSettings) -> None:
        self.profile, self.settings = profile, settings

    def estimate(
        self,
        t: ArrayLike,
        positions: ArrayLike,
        onset_stamp: float,
        prior: Prior | None = None,
        force: MeasuredForce | None = None,
    ) -> GoalEstimate:
        """`t` (n,) and `positions` (n, 3) run from the onset, or before it, up to now."""
        raise NotImplementedError

    def learn(
        self,
        t: ArrayLike,
        positions: ArrayLike,
        onset_stamp: float,
        force: MeasuredForce | None = None,
    ) -> None:
        """Take in a whole reach, which ends at its goal."""


class LabEstimator(Estimator):
    """The class that `module:Class` names. Its failures and senseless answers are `InputError`s."""

    def __init__(self, name: str, profile: Profile, settings: InferenceSettings) -> None:
        super().__init__(profile, settings)
        self._name = name
        try:
            found = pkgutil.resolve_name(name)
            if not (isinstance(found, type) and issubclass(found, Estimator)):
                raise TypeError("it is no subclass of comanip.Estimator")
            self._own = found(profile, settings)
        except Exception as error:  # a lab's code can raise anything
            hint = " Is its module on PYTHONPATH?" * isinstance(error, ImportError)
            raise ConfigError(f"Cannot load the goal estimator {name}: {error}.{hint}") from error

    def estimate(
        self,
        t: ArrayLike,
        positions: ArrayLike,
        onset_stamp: float,
        prior: Prior | None = None,
        force: MeasuredForce | None = None,
    ) -> GoalEstimate:
        prior = prior or NO_PRIOR
        with self._blame():
            found = self._own.estimate(np.array(t), np.array(positions), onset_stamp, prior, force)
            return _check_estimate(found, prior)

    def learn(
        self,
        t: ArrayLike,
        positions: ArrayLike,
        onset_stamp: float,
        force: MeasuredForce | None = None,
    ) -> None:
        with self._blame():
            self._own.learn(np.array(t), np.array(positions), onset_stamp, force)

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error if isinstance(error, InputError) else repr(error)
            raise InputError(f"The goal estimator {self._name} failed: {cause}") from error


def _check_estimate(found: GoalEstimate, prior: Prior) -> GoalEstimate:
    if not isinstance(found, GoalEstimate):
        raise InputError(f"it must return a GoalEstimate, not a {type(found).__name__}.")
    chances = None
    if found.probabilities is not None and prior.widths is not None:
        chances = check_array("probabilities", found.probabilities, (len(prior.widths) + 1,)).copy()
        if chances.min() < 0 or abs(chances.sum() - 1) > 1e-3:
            raise InputError("probabilities must sum to 1, with none below 0.")
    return replace(
        found,
        position=check_array("position", found.position, (3,)).copy(),
        covariance=check_covariance(found.covariance) + 1e-8 * np.eye(3),
        probabilities=chances,
        pace=check_number("pace", found.pace, above=0),
    )
