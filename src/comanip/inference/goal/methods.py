"""Every method of goal inference, run on recorded reaches."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.errors import InputError, PlanningError
from comanip.inference.goal import baselines
from comanip.inference.goal.estimator import Estimator
from comanip.inference.goal.network import USUAL_DISTANCE
from comanip.inference.goal.path_summary import measure, resample, unit
from comanip.inference.goal.posterior import make_estimator
from comanip.inference.goal.priors import Prior, PriorSource
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

METHODS = ("posterior", "paper", "constant_velocity", "minimum_jerk")
ENDING_SPEED = 0.65  # of the top speed: a recording that ends faster was cut short
WHOLE = 0.75  # the share of a subject's recordings that must be whole for any to be learned from


@dataclass(frozen=True)
class Answer:
    """A goal (m), or else the `problem`. The baselines give no covariance (m²)."""

    goal: Array | None
    covariance: Array | None = None
    probabilities: Array | None = None
    problem: str = ""


Method = Callable[[Array, Array, float, Prior], Answer]


def infer_goals(
    reaches: Sequence[Reach],
    elapsed: float | None,
    profile: Profile,
    settings: InferenceSettings,
    method: str = "posterior",
) -> Iterator[Answer]:
    """Estimate each reach's goal `elapsed` seconds after its onset, or at its end for None.

    A method sees the path so far and the prior, never a goal or a width from the recording. An
    estimator also learns from the same subject's earlier paths.
    """
    if method == "posterior" or ":" in method:
        settings = settings.model_copy(update={"method": method})
        yield from estimate_goals(reaches, elapsed, lambda: make_estimator(profile, settings))
        return
    estimate, source = _make_method(method, profile, settings), PriorSource(settings)
    for reach in reaches:
        yield _answer(estimate, reach, elapsed, source)


def estimate_goals(
    reaches: Sequence[Reach], elapsed: float | None, make: Callable[[], Estimator]
) -> Iterator[Answer]:
    """The same for the estimators from `make`, one for each subject."""
    settings = make().settings
    source = PriorSource(settings)
    lessons = _choose_lessons(reaches) if settings.prior == "learned" else set()
    last_of = {reach.subject: reach for reach in reaches}
    estimators: dict[str, Estimator] = defaultdict(make)

    def estimate(t: Array, positions: Array, onset: float, prior: Prior) -> Answer:
        found = estimators[reach.subject].estimate(t, positions, onset, prior)
        return Answer(found.position, found.covariance, found.probabilities)

    for reach in reaches:
        yield _answer(estimate, reach, elapsed, source)
        if reach is last_of[reach.subject]:
            estimators.pop(reach.subject, None)
        elif reach in lessons:
            estimators[reach.subject].learn(reach.t, reach.position, reach.onset_time)


def _answer(method: Method, reach: Reach, elapsed: float | None, source: PriorSource) -> Answer:
    if reach.onset is None:
        return Answer(None, problem="The hand never sets off at 3 cm/s.")
    return method(*reach.observe(elapsed), reach.onset_time, source.choose(reach.start))


def _choose_lessons(reaches: Sequence[Reach]) -> set[Reach]:
    """Where a subject's recordings are cut short, the few whole ones are the short reaches."""
    whole: dict[str, dict[Reach, bool]] = defaultdict(dict)
    for reach in reaches:
        if reach.onset is not None:
            times = np.linspace(reach.onset_time, reach.t[-1], 16)
            steps = measure(np.diff(resample(times, reach.t, reach.position), axis=0))
            whole[reach.subject][reach] = steps[-1] < ENDING_SPEED * steps.max()
    chosen = (own for own in whole.values() if sum(own.values()) >= WHOLE * len(own))
    return {reach for own in chosen for reach, is_whole in own.items() if is_whole}


def _make_method(name: str, profile: Profile, settings: InferenceSettings) -> Method:
    if name == "paper":
        return _make_paper_method(profile, settings)
    if name == "constant_velocity":
        return lambda t, positions, *_: Answer(baselines.extrapolate_velocity(t, positions))
    if name == "minimum_jerk":
        return _minimum_jerk
    raise InputError(
        f"There is no method {name!r}. Choose from {', '.join(METHODS)}, or name your own "
        "estimator as module:Class."
    )


def _minimum_jerk(t: Array, positions: Array, onset: float, prior: Prior) -> Answer:
    began = onset - baselines.HEAD_START
    _, origin, travel = baselines.fit_minimum_jerk(t[t >= began], positions[t >= began], began)
    return Answer(origin + travel)


def _make_paper_method(profile: Profile, settings: InferenceSettings) -> Method:
    """A file holds no joints, so the hand is a point mass. The guess is the expected goal nearest
    to where the hand is heading or, with none, the profile's median distance in that direction."""
    from comanip.inference.motor.reacher import NO_SPEED_LIMIT, load_point_mass
    from comanip.planning.paper_estimator import PaperEstimator

    usual_distance = np.median([own for own, _ in profile.goal.reaches] or USUAL_DISTANCE)
    estimator = PaperEstimator(load_point_mass(), profile.motor, NO_SPEED_LIMIT)

    def paper(t: Array, positions: Array, onset: float, prior: Prior) -> Answer:
        ahead = baselines.extrapolate_velocity(t, positions)
        start, velocity = positions[0], (ahead - positions[-1]) / baselines.LEAD
        guess, width = usual_distance * unit(ahead - start), settings.width
        if len(prior.weights):
            nearest = np.linalg.norm(prior.positions - ahead, axis=1).argmin()
            guess = prior.positions[nearest] - start
            if prior.widths is not None and nearest < len(prior.widths):
                width = float(prior.widths[nearest])
        try:
            goal, covariance = estimator.estimate(
                np.zeros(3), positions[-1] - start, velocity, t[-1] - onset, guess, width
            )
        except (InputError, PlanningError) as error:
            return Answer(None, problem=str(error))
        return Answer(start + goal, covariance)

    return paper
