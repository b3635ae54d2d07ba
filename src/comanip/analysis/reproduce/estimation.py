"""The goal estimation study: simulated reaches on the planar arm, and a guess that is off."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from comanip.analysis.reproduce.planar import DISTANCES
from comanip.arrays import Array
from comanip.errors import PlanningError
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import guess_prior
from comanip.inference.motor.reacher import Reacher
from comanip.inference.profile import Profile
from comanip.planning.paper_estimator import PaperEstimator
from comanip.settings.inference import InferenceSettings

TIMES = (0.1, 0.2, 0.3, 0.4)  # s after the onset
HEADINGS = np.radians([-30, 0, 30])
GUESS_ERROR = 0.05  # m
GUESSES = 4  # for each goal, evenly around it
WIDTH = 0.02  # m


@dataclass(frozen=True)
class Estimation:
    """One row per trial, in m from the hand's start. NaN stands for a failed estimate.

    `estimates` maps each method to an array of shape (trials, len(TIMES), 3).
    """

    goals: Array
    guesses: Array
    estimates: dict[str, Array]

    def compute_errors(self, method: str) -> Array:
        """The median miss (m) at each of `TIMES`. A failure counts as an endless miss."""
        misses = np.linalg.norm(self.estimates[method] - self.goals[:, None], axis=2)
        return np.median(np.where(np.isnan(misses), np.inf, misses), axis=0)

    def count_failures(self, method: str) -> int:
        return int(np.isnan(self.estimates[method][..., 0]).sum())


def study_estimation(person: Reacher, profile: Profile) -> Estimation:
    """Both estimators watch `person`. The paper's knows that very model; ours has the profile."""
    settings = InferenceSettings()
    paper = PaperEstimator(person.arm, person.motor, person.settings)
    posterior = GoalEstimator(profile, settings)
    start = person.arm.hand_pose(person.arm.ready)[0]
    goals: list[Array] = []
    guesses = []
    found = np.full((2, len(DISTANCES) * len(HEADINGS) * GUESSES, len(TIMES), 3), np.nan)
    for distance, heading in itertools.product(DISTANCES, HEADINGS):
        offset = distance * _level(heading)
        plan, reach = person.reach(offset, WIDTH)
        joints = CubicHermiteSpline(plan.t, plan.q, plan.dq)
        for turn in range(GUESSES):
            guess = offset + GUESS_ERROR * _level(heading + 2 * np.pi * (turn + 0.5) / GUESSES)
            prior = guess_prior(start + guess, GUESS_ERROR**2 * np.eye(3), settings)
            by_paper, by_posterior = found[:, len(goals)]
            for index, elapsed in enumerate(TIMES):
                onset, now = reach.onset_time, min(reach.onset_time + elapsed, plan.t[-1])
                seen = reach.observe(elapsed)
                by_posterior[index] = posterior.estimate(*seen, onset, prior).position
                state = joints(onset), joints(now), joints(now, 1)
                try:
                    by_paper[index] = paper.estimate(*state, elapsed, start + guess, WIDTH)[0]
                except PlanningError:
                    continue
            goals.append(offset)
            guesses.append(guess)
    estimates = {"paper": found[0] - start, "posterior": found[1] - start}
    return Estimation(np.array(goals), np.array(guesses), estimates)


def _level(angle: float) -> Array:
    return np.array([np.cos(angle), np.sin(angle), 0.0])
