"""The posterior over the goal, given the path so far."""

from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.inference.priors import Prior
from comanip.inference.profile import Profile
from comanip.inference.settings import InferenceSettings


@dataclass(frozen=True, slots=True)
class GoalEstimate:
    """The goal (m) and its covariance (m²), and the time (s) until the hand is expected there.

    `probabilities` has one entry per known goal, then one for a goal that is not on the list; it
    is None without known goals. `pace` is 1 for the motor model's speed, and 0.5 for half of it.
    `width` is that of the likeliest known goal, or else the settings' width.
    """

    position: Array
    covariance: Array
    probabilities: Array | None
    width: float
    remaining_time: float
    pace: float


class GoalEstimator:
    """Estimates the goal from the path alone, with no state between calls."""

    def __init__(self, profile: Profile, settings: InferenceSettings) -> None:
        self._settings = settings

    def estimate(
        self, t: Array, positions: Array, onset_stamp: float, prior: Prior | None = None
    ) -> GoalEstimate:
        """`t` (n,) and `positions` (n, 3) run from before the onset up to now."""
        prior = prior or Prior()
        earlier = min(np.searchsorted(t, t[-1] - 0.03), len(t) - 2)
        velocity = (positions[-1] - positions[earlier]) / (t[-1] - t[earlier])
        lead = max(0.3, 1.0 - 3 * (t[-1] - onset_stamp))
        goal = positions[-1] + lead * velocity
        covariance = (0.15 * lead * np.linalg.norm(velocity) + 0.005) ** 2 * np.eye(3)
        covariance += 0.2 * lead**2 * np.outer(velocity, velocity)
        if not len(prior.weights):
            return GoalEstimate(goal, covariance, None, self._settings.width, 2 * lead, 1.0)
        inverses = np.linalg.inv(prior.covariances + covariance)
        offsets = goal - prior.positions
        density = np.exp(-0.5 * np.einsum("ni,nij,nj->n", offsets, inverses, offsets))
        density *= np.sqrt(np.linalg.det(inverses / (2 * np.pi)))
        weights = np.append((1 - prior.unlisted) * prior.weights * density, prior.unlisted + 1e-99)
        weights /= weights.sum()
        gains = prior.covariances @ inverses
        means = np.vstack([prior.positions + np.einsum("nij,nj->ni", gains, offsets), goal])
        spreads = np.concatenate([prior.covariances - gains @ prior.covariances, [covariance]])
        goal = weights @ means
        covariance = np.einsum("n,nij->ij", weights, spreads)
        covariance += (weights * (means - goal).T) @ (means - goal)
        if prior.widths is None:
            return GoalEstimate(goal, covariance, None, self._settings.width, 2 * lead, 1.0)
        width = float(np.append(prior.widths, self._settings.width)[weights.argmax()])
        return GoalEstimate(goal, covariance, weights, width, 2 * lead, 1.0)
