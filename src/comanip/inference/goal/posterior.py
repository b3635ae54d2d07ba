"""The posterior over the goal: what the path says, times the operator's habits and the prior."""

import math

import numpy as np
from numpy.typing import ArrayLike

from comanip.arrays import Array, check_array, check_number
from comanip.errors import InputError
from comanip.inference.goal.belief import EXTENTS, Belief, read_path
from comanip.inference.goal.clouds import EYE
from comanip.inference.goal.estimator import Estimator, GoalEstimate, LabEstimator, MeasuredForce
from comanip.inference.goal.habits import Habits
from comanip.inference.goal.model import MOMENTS, GoalModel
from comanip.inference.goal.network import Network, load_network
from comanip.inference.goal.path_summary import cut_path, measure
from comanip.inference.goal.priors import Prior
from comanip.inference.goal.recalibration import Recalibration
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import STAMP_TOLERANCE

SHORTEST_REACH = 0.02  # m, and
QUICKEST_REACH = 0.05  # s: less is a knock, and teaches nothing
# A stranger's steady guiding says little of its end, and a pull past that is worse than one short
# of it. So from `QUICK` seconds on, the estimate leans near by this power of the distance.
QUICK, CAUTION = 0.7, 4.0
FARTHEST = 1e6  # m, past which squares lose all precision


class GoalEstimator(Estimator):
    """`estimate` changes nothing. Only `learn` does, by narrowing it to one operator's habits."""

    def __init__(
        self, profile: Profile, settings: InferenceSettings, network: Network | None = None
    ) -> None:
        super().__init__(profile, settings)
        self._network = network or load_network()
        self._habits = Habits(self._network, profile.goal.reaches)
        self._recalibration = Recalibration(profile.goal.corrections)

    @property
    def model(self) -> GoalModel:
        """The profile's, with all that has been learned since but the places."""
        reaches, corrections = tuple(self._habits.reaches), self._recalibration.corrections
        return self.profile.goal.model_copy(update={"reaches": reaches, "corrections": corrections})

    def estimate(
        self,
        t: ArrayLike,
        positions: ArrayLike,
        onset_stamp: float,
        prior: Prior | None = None,
        force: MeasuredForce | None = None,
    ) -> GoalEstimate:
        belief = self._recalibration.correct(self._read(*_check(t, positions, onset_stamp, force)))
        if prior is not None and not isinstance(prior, Prior):
            raise InputError("prior must come from known_goals_prior or guess_prior, or be None.")
        if prior is None or not len(prior.weights):
            prior = self._habits.expect_places(belief.start)
        evidence = np.exp(belief.log_likelihood) * self._weigh_rows(belief)
        weights = evidence * self._habits.weigh_distances(np.log(belief.distances))
        clouds, probabilities, width = belief.to_clouds(weights), None, self.settings.width
        if len(prior.weights):
            chances = _weigh_goals(belief, evidence / weights.sum(), prior)
            clouds = clouds.join_goals(chances, prior.positions, prior.covariances)
        if prior.widths is None:
            caution = CAUTION * min(belief.elapsed - QUICK, 1) / (1 + len(self._habits.reaches))
            is_cautious = caution > 0.2 and not len(prior.weights)
            nearer = (
                belief.to_clouds(weights / belief.distances**caution) if is_cautious else clouds
            )
            position = nearer.find_median()
            # A hand stops anywhere in its target.
            covariance = clouds.fit_region(position) + (width / 5) ** 2 * EYE
        else:
            known = len(prior.widths)
            probabilities = chances[: known + 1].copy()
            probabilities[known] = chances[known:].sum()
            if (best := probabilities.argmax()) < known:
                position, width = clouds.centres[best], float(prior.widths[best])
            else:
                position = clouds.leave_out(known).find_median()
            # A region would leap as a goal passes 90 %, and the robot's force with it.
            covariance = clouds.compute_moment(position)

        row = np.abs(belief.lengths - math.dist(position, belief.hand)).argmin()
        distance = float(belief.distances[row])
        duration = self._habits.refine_duration(
            distance, belief.durations[row], belief.duration_spreads[row]
        )
        pace = self.profile.goal.model_reach.compute_duration(distance) / duration
        remaining, mean = max(duration - belief.elapsed, 0.0), clouds.weights.dot(clouds.centres)
        return GoalEstimate(position, covariance, probabilities, width, remaining, pace, mean)

    def learn(
        self,
        t: ArrayLike,
        positions: ArrayLike,
        onset_stamp: float,
        force: MeasuredForce | None = None,
    ) -> None:
        times, path, onset, forces, spread = _check(t, positions, onset_stamp, force)
        first = min(int(times.searchsorted(onset)), len(times) - 1)
        left = measure(path[first:] - path[-1])
        duration = float(times[first + np.argmax(left <= 0.1 * left[0])] - onset)
        is_whole = times[0] < onset + QUICKEST_REACH
        if not is_whole or left[0] < SHORTEST_REACH or duration < QUICKEST_REACH:
            return
        for moment, elapsed in enumerate(MOMENTS):
            if elapsed < duration:
                seen = slice(times.searchsorted(onset + elapsed + STAMP_TOLERANCE))
                pushes = None if forces is None else forces[seen]
                belief = self._read(times[seen], path[seen], onset, pushes, spread)
                usual = self._habits.weigh_distances(np.log(belief.distances))
                self._recalibration.learn(
                    moment, belief, self._weigh_rows(belief) * usual, path[-1]
                )
        self._habits.add(path[first], path[-1], duration)

    def _read(
        self, t: Array, positions: Array, onset: float, forces: Array | None, spread: float
    ) -> Belief:
        return read_path(self._network, *cut_path(t, positions, onset, forces), spread)

    def _weigh_rows(self, belief: Belief) -> Array:
        paces = belief.distances, belief.durations, belief.duration_spreads
        return EXTENTS * self._habits.weigh_paces(*paces)


def make_estimator(profile: Profile, settings: InferenceSettings) -> Estimator:
    """A lab's own if `settings.method` names one, or else the posterior."""
    if ":" in settings.method:
        return LabEstimator(settings.method, profile, settings)
    return GoalEstimator(profile, settings)


def _weigh_goals(belief: Belief, evidence: Array, prior: Prior) -> Array:
    """The probability of each expected goal, and last of any other.

    `evidence` is each row's probability, over the prior density of its log distance.
    """
    volumes = 4 * np.pi * (measure(prior.positions - belief.start) ** 2 + prior.variances) ** 1.5
    factors = belief.compute_density(evidence, prior.positions, prior.variances) * volumes
    chances = prior.chances.copy()
    chances[:-1] *= factors + 1e-200
    return chances / chances.sum()


def _check(
    t: ArrayLike, positions: ArrayLike, onset_stamp: float, force: MeasuredForce | None
) -> tuple[Array, Array, float, Array | None, float]:
    times = check_array("t", t, (None,))
    path = check_array("positions", positions, (len(times), 3))
    onset = check_number("onset_stamp", onset_stamp)
    if not len(times) or (times[1:] < times[:-1]).any():
        raise InputError("t must hold one time or more, in rising order.")
    if not times[0] - FARTHEST < onset <= times[-1]:
        raise InputError(
            f"onset_stamp is {onset:g}, but t runs from {times[0]:g} to {times[-1]:g}. Give both "
            "on one clock, in seconds."
        )
    if abs(path).max() > FARTHEST:
        raise InputError(f"positions holds {np.abs(path).max():g}. Give metres.")
    if force is not None and not isinstance(force, MeasuredForce):
        raise InputError("force must be a MeasuredForce(values, spread), or None.")
    if force is None or force.spread == math.inf:
        return times, path, onset, None, math.inf
    forces = check_array("force.values", force.values, path.shape)
    return times, path, onset, forces, check_number("force.spread", force.spread, at_least=0)
