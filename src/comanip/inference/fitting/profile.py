"""Fitting a whole profile to reaches, and judging the fit on reaches that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from comanip.inference.fitting.goal import STEPS, fit_goal_model
from comanip.inference.fitting.motor import fit_motor, score_motor
from comanip.inference.fitting.transition import MAX_POINTS, fit_transition, measure_transitions
from comanip.inference.goal.methods import Answer, infer_goals
from comanip.inference.goal.model import GoalModel
from comanip.inference.goal.scoring import score
from comanip.inference.motor.model_reach import plan_model_reach, rebase
from comanip.inference.profile import Profile
from comanip.inference.transition import TransitionModel, TransitionPoint
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

MIN_REACHES = 6
MIN_DISTANCE = 0.02  # m
MIN_SAMPLES = 8  # after the onset
MIN_CONDITIONS = 6  # that make a transition model by themselves
FOLDS = 2
MOMENTS = (0.25, 0.35, 0.5)  # shares of the usual reach's duration at which estimates are judged
MOTOR_SHARE = 0.4  # of a fit's time

Progress = Callable[[float], object]


@dataclass(frozen=True)
class Comparison:
    """A figure on held-out reaches, with the profile that was given and with the fitted one."""

    name: str
    before: float
    after: float


def is_usable(reach: Reach) -> bool:
    """Whether the hand sets off, is seen on its way, and ends near a goal away from its start."""
    return (
        reach.onset is not None
        and len(reach.t) - reach.onset >= MIN_SAMPLES
        and reach.distance >= MIN_DISTANCE
        and bool(np.linalg.norm(reach.end - reach.position[-1]) < reach.distance / 2)
    )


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
    width: float,
    from_scratch: bool = False,
    progress: Progress = lambda share: None,
) -> list[Comparison]:
    """Fit on one half and judge on the other, both ways round. People are kept in one half."""
    subjects = list(dict.fromkeys(reach.subject for reach in reaches))
    folds = np.array([subjects.index(reach.subject) for reach in reaches]) % FOLDS
    if np.bincount(folds, minlength=FOLDS).min() < len(reaches) / 4:
        # Not in turn, since people often reach to and fro.
        folds = np.random.default_rng(0).permutation(len(reaches)) % FOLDS
    duration = np.median([reach.t[-1] - reach.onset_time for reach in reaches])
    times = [round(share * duration, 2) for share in MOMENTS]

    judged: list[Reach] = []
    answers: dict[tuple[float, int], list[Answer]] = {(t, s): [] for t in times for s in (0, 1)}
    motion = np.zeros(2)
    for fold in range(FOLDS):
        seen = [reach for reach, own in zip(reaches, folds, strict=True) if own != fold]
        unseen = [
            replace(r, goal=r.end) for r, own in zip(reaches, folds, strict=True) if own == fold
        ]
        fitted = _fit_motion(seen, base, width, from_scratch, _part(progress, fold, FOLDS))
        judged += unseen
        for (time, side), found in answers.items():
            found += infer_goals(unseen, time, (base, fitted)[side], InferenceSettings())
        errors = [score_motor(p.motor, unseen, width)["path_error"] for p in (base, fitted)]
        motion += np.multiply(errors, len(unseen) / len(reaches))
    goals = [
        Comparison(
            f"goal error at {time:g} s",
            *(score(judged, answers[time, side])["median_error"] for side in (0, 1)),
        )
        for time in times
    ]
    return [*goals, Comparison("planned path's error", *motion.tolist())]


def _part(progress: Progress, index: int, count: int) -> Progress:
    return lambda share: progress((index + share) / count)


def _fit_motion(
    reaches: Sequence[Reach], base: Profile, width: float, from_scratch: bool, progress: Progress
) -> Profile:
    start = None if from_scratch else base.motor
    motor = fit_motor(reaches, width, start, lambda share: progress(MOTOR_SHARE * share))
    reach = plan_model_reach(motor)
    goal = GoalModel(model_reach=reach) if from_scratch else rebase(base.goal, reach)
    profile = base.model_copy(update={"motor": motor, "goal": goal})
    shares = iter(np.linspace(MOTOR_SHARE, 1, STEPS))
    goal = fit_goal_model(profile, reaches, from_scratch, lambda: progress(next(shares)))
    return profile.model_copy(update={"goal": goal})


def _fit_spread(reaches: Sequence[Reach], base: TransitionModel, width: float) -> TransitionModel:
    """A few conditions cannot span the surface, so they join the points of the given model."""
    points = measure_transitions(reaches, width, base.arm_length)
    if not points:
        return base
    if len(points) < MIN_CONDITIONS:
        points = [*base.points, *points][-MAX_POINTS:]
    return fit_transition(points, base.arm_length)
