"""Fitting a whole profile to reaches, and judging the fit on reaches that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from comanip.inference.fitting.motor import fit_motor, plan_model_reach, score_motor
from comanip.inference.fitting.transition import MAX_POINTS, fit_transition, measure_transitions
from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.model import GoalModel
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.motor.timing import weigh_alike
from comanip.inference.profile import Profile
from comanip.inference.transition import TransitionModel, TransitionPoint
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

MIN_REACHES = 6
MIN_DISTANCE = 0.02  # m
MIN_SAMPLES = 8  # after the onset
MIN_CONDITIONS = 6  # that make a transition model by themselves
FOLDS = 2
MAX_TAUGHT, MAX_JUDGED = 150, 200  # reaches
OBSERVATION_TIMES = (0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1.2, 1.6)  # s, that may be suggested
WORTH_CHANGING = 0.05  # of a reach's distance
AS_FITTED = InferenceSettings(prior="none")

Progress = Callable[[float], object]


@dataclass(frozen=True)
class Comparison:
    """A figure on held-out reaches, with the profile that was given and with the fitted one."""

    name: str
    before: float
    after: float


@dataclass(frozen=True)
class Check:
    """`better_time` (s) is an observation time that serves these people clearly better, if any."""

    comparisons: list[Comparison]
    better_time: float | None


def is_usable(reach: Reach) -> bool:
    """Whether the hand sets off, is seen on its way, and ends near a goal away from its start."""
    return (
        reach.onset is not None
        and len(reach.t) - reach.onset >= MIN_SAMPLES
        and reach.distance >= MIN_DISTANCE
        and bool(np.linalg.norm(reach.end - reach.position[-1]) < reach.distance / 2)
    )


def sample_alike(reaches: Sequence[Reach], most: int, random: np.random.Generator) -> list[Reach]:
    """In a random order, with every person, distance and width alike if some must go."""
    chosen = random.choice(len(reaches), min(len(reaches), most), False, weigh_alike(reaches))
    return [reaches[index] for index in random.permutation(chosen)]


def fit_profile(
    reaches: Sequence[Reach],
    base: Profile,
    width: float,
    from_scratch: bool = False,
    transitions: Sequence[TransitionPoint] = (),
    progress: Progress = lambda share: None,
) -> Profile:
    """Adapt `base` to usable reaches, or fit them afresh. `width` (m) is for those with none.

    The transition model is fitted to `transitions` if there are any, or else to the reaches.
    """
    profile = _fit_motion(reaches, base, width, from_scratch, progress)
    transition = (
        fit_transition(transitions) if transitions else _fit_spread(reaches, base.transition, width)
    )
    return profile.model_copy(update={"transition": transition})


def cross_validate(
    reaches: Sequence[Reach],
    base: Profile,
    settings: InferenceSettings,
    from_scratch: bool = False,
    progress: Progress = lambda share: None,
) -> Check:
    """Fit on one half and judge on the other, both ways round. People are kept in one half."""
    subjects = list(dict.fromkeys(reach.subject for reach in reaches))
    folds = np.array([subjects.index(reach.subject) for reach in reaches]) % FOLDS
    if np.bincount(folds, minlength=FOLDS).min() < len(reaches) / 4:
        # Not in turn, since people often reach to and fro.
        folds = np.random.default_rng(0).permutation(len(reaches)) % FOLDS
    observed, width = settings.observation_time, settings.width

    before: list[float] = []
    after: dict[float, list[float]] = {time: [] for time in (observed, *OBSERVATION_TIMES)}
    judged: list[Reach] = []
    motion = np.zeros(2)
    for fold in range(FOLDS):
        seen = [reach for reach, own in zip(reaches, folds, strict=True) if own != fold]
        unseen = [reach for reach, own in zip(reaches, folds, strict=True) if own == fold]
        fitted = _fit_motion(seen, base, width, from_scratch, _part(progress, fold, FOLDS))
        errors = [score_motor(p.motor, unseen, width)["path_error"] for p in (base, fitted)]
        motion += np.multiply(errors, len(unseen) / len(reaches))
        unseen = sample_alike(unseen, MAX_JUDGED, np.random.default_rng(0))
        judged += unseen
        before += _measure_errors(unseen, observed, base)
        for time, found in after.items():
            found += _measure_errors(unseen, time, fitted)
    goals = (float(np.median(errors)) for errors in (before, after[observed]))
    comparisons = [
        Comparison(f"goal error at {observed:g} s", *goals),
        Comparison("planned path's error", *motion.tolist()),
    ]
    gains = {time: _measure_gain(judged, time, errors) for time, errors in after.items()}
    best = max(gains, key=gains.__getitem__)
    return Check(comparisons, best if gains[best] > gains[observed] + WORTH_CHANGING else None)


def _measure_errors(reaches: Sequence[Reach], time: float, profile: Profile) -> list[float]:
    goals = np.array([answer.goal for answer in infer_goals(reaches, time, profile, AS_FITTED)])
    return np.linalg.norm(goals - [reach.end for reach in reaches], axis=1).tolist()


def _measure_gain(reaches: Sequence[Reach], time: float, errors: Sequence[float]) -> float:
    """The share of the way that the robot can still help with, less twice the estimate's error.

    A person must resist a pull to the wrong place, and then make up for it.
    """
    left = np.array([np.linalg.norm(reach.end - reach.observe(time)[1][-1]) for reach in reaches])
    return float(np.median((left - 2 * np.array(errors)) / [reach.distance for reach in reaches]))


def _part(progress: Progress, index: int, count: int) -> Progress:
    return lambda share: progress((index + share) / count)


def _fit_motion(
    reaches: Sequence[Reach], base: Profile, width: float, from_scratch: bool, progress: Progress
) -> Profile:
    start = None if from_scratch else base.motor
    motor = fit_motor(reaches, width, start, progress)
    timing = plan_model_reach(motor)
    goal = GoalModel(model_reach=timing)
    if not from_scratch:
        goal = base.goal.model_copy(update={"model_reach": timing})
    profile = base.model_copy(update={"motor": motor, "goal": goal})
    estimator = GoalEstimator(profile, AS_FITTED)
    for reach in sample_alike(reaches, MAX_TAUGHT, np.random.default_rng(0)):
        estimator.learn(reach.t, reach.position, reach.onset_time)
    goal = estimator.model
    if len({reach.subject for reach in reaches}) > 1:
        goal = goal.for_a_group()
    return profile.model_copy(update={"goal": goal})


def _fit_spread(reaches: Sequence[Reach], base: TransitionModel, width: float) -> TransitionModel:
    """A few conditions cannot span the surface, so they join the points of the given model."""
    points = measure_transitions(reaches, width, base.arm_length)
    if not points:
        return base
    if len(points) < MIN_CONDITIONS:
        points = [*base.points, *points][-MAX_POINTS:]
    return fit_transition(points, base.arm_length)
