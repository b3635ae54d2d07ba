"""Every method of goal inference, run on recorded reaches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.errors import InputError, PlanningError
from comanip.inference.goal import baselines
from comanip.inference.goal.path_summary import unit
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import Prior, PriorSource
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

METHODS = ("posterior", "paper", "constant_velocity", "minimum_jerk")


@dataclass(frozen=True)
class Answer:
    """A goal (m), or else the `problem`. The baselines give no covariance (m²)."""

    goal: Array | None
    covariance: Array | None = None
    probabilities: Array | None = None
    problem: str = ""


Method = Callable[[Array, Array, float, Prior], Answer]


def infer_goals(
    reaches: Iterable[Reach],
    elapsed: float | None,
    profile: Profile,
    settings: InferenceSettings,
    method: str = "posterior",
) -> Iterator[Answer]:
    """Estimate each reach's goal `elapsed` seconds after its onset, or at its end for None.

    A method sees the path so far and the prior, never a goal or a width from the recording. A
    learned prior sees where the same subject's earlier paths ended.
    """
    estimate = _make_method(method, profile, settings)
    sources: dict[str, PriorSource] = defaultdict(lambda: PriorSource(profile, settings))
    for reach in reaches:
        if reach.onset is None:
            yield Answer(None, problem="The hand never sets off at 3 cm/s.")
            continue
        source = sources[reach.subject if settings.prior == "learned" else ""]
        yield estimate(*reach.observe(elapsed), reach.onset_time, source.choose(reach.start))
        source.add_past_goal(reach.position[-1])


def _make_method(name: str, profile: Profile, settings: InferenceSettings) -> Method:
    if name == "paper":
        return _make_paper_method(profile, settings)
    if name == "constant_velocity":
        return lambda t, positions, *_: Answer(baselines.extrapolate_velocity(t, positions))
    if name == "minimum_jerk":
        return _minimum_jerk
    if name != "posterior":
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    estimator = GoalEstimator(profile, settings)

    def posterior(t: Array, positions: Array, onset: float, prior: Prior) -> Answer:
        found = estimator.estimate(t, positions, onset, prior)
        return Answer(found.position, found.covariance, found.probabilities)

    return posterior


def _minimum_jerk(t: Array, positions: Array, onset: float, prior: Prior) -> Answer:
    began = onset - baselines.HEAD_START
    _, origin, travel = baselines.fit_minimum_jerk(t[t >= began], positions[t >= began], began)
    return Answer(origin + travel)


def _make_paper_method(profile: Profile, settings: InferenceSettings) -> Method:
    """A file holds no joints, so the hand is a point mass. The guess is the expected goal nearest
    to where the hand is heading or, with none, the profile's median distance in that direction."""
    from comanip.inference.motor.reacher import NO_SPEED_LIMIT, load_point_mass
    from comanip.planning.paper_estimator import PaperEstimator

    usual_distance = np.median(profile.goal.distances)
    estimator = PaperEstimator(load_point_mass(), profile.motor, NO_SPEED_LIMIT)

    def paper(t: Array, positions: Array, onset: float, prior: Prior) -> Answer:
        ahead = baselines.extrapolate_velocity(t, positions)
        start, velocity = positions[0], (ahead - positions[-1]) / baselines.LEAD
        guess, width = usual_distance * unit(ahead - start), settings.width
        if len(prior.weights):
            nearest = np.linalg.norm(prior.positions - ahead, axis=1).argmin()
            guess = prior.positions[nearest] - start
            width = width if prior.widths is None else float(prior.widths[nearest])
        try:
            goal, covariance = estimator.estimate(
                np.zeros(3), positions[-1] - start, velocity, t[-1] - onset, guess, width
            )
        except (InputError, PlanningError) as error:
            return Answer(None, problem=str(error))
        return Answer(start + goal, covariance)

    return paper
