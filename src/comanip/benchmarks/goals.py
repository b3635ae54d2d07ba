"""How well goals are inferred on recorded people whom the profile has not seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from comanip.arrays import Array
from comanip.benchmarks import goal_changes, goal_peers
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.errors import SetupError
from comanip.inference.fitting.profile import fit_profile, is_usable
from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import known_goals_prior
from comanip.inference.goal.region import REGION_LIMIT
from comanip.inference.goal.scoring import SAME_GOAL, squared_distance
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach
from comanip.tables.reach_files import MAX_GOALS

TIMES = (0.2, 0.3, 0.4)  # s after onset
OPERATOR_REACHES = 20
SETTINGS = InferenceSettings()

Figures = Iterator[tuple[str, str, Array]]  # a name, cm or %, and one sample per reach


def measure(run: Run) -> Iterator[Row]:
    """Hold out each subject in turn, and fit a profile and the peers to the others.

    With one subject, or with --quick, the given profile is judged instead, with no learned peers.
    """
    if run.reaches is None:
        raise SetupError("It needs recorded people: give --reaches FILE.")
    random = np.random.default_rng(run.seed)
    reaches = [
        r.turn(0) for r in run.config.read_reaches(run.reaches) if r.onset and r.goal is not None
    ]
    reaches = [reaches[index] for index in random.permutation(len(reaches))]
    reaches = reaches[: run.count(len(reaches), 100)]
    if len(reaches) < 2:
        raise SetupError(f"{run.reaches} needs reaches with the columns goal_x and goal_y.")
    yield from goal_changes.measure_onsets(run, reaches)
    yield from goal_changes.measure_changes(run, reaches)
    goals = find_goals(reaches)
    samples: dict[tuple[str, str], list[Array]] = defaultdict(list)
    for subject in with_progress(sorted({reach.subject for reach in reaches}), "Subjects"):
        unseen = [reach for reach in reaches if reach.subject == subject]
        seen = [] if run.quick else [reach for reach in reaches if reach.subject != subject]
        profile = run.config.load_profile()
        if seen:
            profile = fit_profile(list(filter(is_usable, seen)), profile, SETTINGS.width, True)
        turned, others = ([r.turn(random.uniform(0, 2 * np.pi)) for r in s] for s in (unseen, seen))
        groups = [
            _without_goals(others, turned, profile),
            _with_goals(seen, unseen, profile, goals),
        ]
        if not run.quick and len(unseen) > 2 * OPERATOR_REACHES:
            groups.append(_adapted(turned, profile))
        for name, unit, values in (figure for group in groups for figure in group):
            samples[name, unit].append(values)
    for (name, unit), parts in sorted(samples.items(), key=lambda item: item[0][0][:5]):
        values = 100 * np.concatenate(parts)
        if unit == "cm":
            yield Row.of(name, unit, values)
        else:
            yield Row(name, unit, float(values.mean()), count=len(values))


def find_goals(reaches: Sequence[Reach]) -> Array:
    """The distinct offsets from start to goal."""
    offsets = np.array([reach.end for reach in reaches])
    clusters = AgglomerativeClustering(None, distance_threshold=SAME_GOAL, linkage="average")
    labels = clusters.fit_predict(offsets)
    return np.array([offsets[labels == label].mean(axis=0) for label in np.unique(labels)])


def _judge(
    reaches: Sequence[Reach], time: float, profile: Profile, method: str, name: str
) -> Figures:
    answers = list(infer_goals(reaches, time, profile, SETTINGS, method))
    misses = np.array([r.end for r in reaches]) - np.array([a.goal for a in answers])
    yield f"{time} s: error, {name}", "cm", np.linalg.norm(misses, axis=1)
    if method == "posterior":
        squares = list(map(squared_distance, misses, np.array([a.covariance for a in answers])))
        yield f"{time} s: inside the 90 % region, {name}", "%", np.less(squares, REGION_LIMIT)


def _without_goals(seen: Sequence[Reach], unseen: Sequence[Reach], profile: Profile) -> Figures:
    for time in TIMES:
        for method in ("posterior", "minimum_jerk", "constant_velocity"):
            yield from _judge(unseen, time, profile, method, method)
        if seen:
            facing = goal_peers.face_forward(seen, time), goal_peers.face_forward(unseen, time)
            for name, peer in (
                ("regression", goal_peers.regress),
                ("ProMP", goal_peers.condition_promp),
            ):
                yield f"{time} s: error, {name}", "cm", peer(seen, unseen, time)
                yield f"{time} s: error, {name} facing forward", "cm", peer(*facing, time)


def _adapted(reaches: Sequence[Reach], profile: Profile) -> Figures:
    taught = list(filter(is_usable, reaches[:OPERATOR_REACHES]))
    profile = fit_profile(taught, profile, SETTINGS.width)
    for time in TIMES:
        yield from _judge(reaches[OPERATOR_REACHES:], time, profile, "posterior", "adapted")


def _with_goals(
    seen: Sequence[Reach], unseen: Sequence[Reach], profile: Profile, goals: Array
) -> Figures:
    if len(goals) > MAX_GOALS:
        return
    estimator = GoalEstimator(profile, SETTINGS)
    prior = known_goals_prior(goals, np.full(len(goals), SETTINGS.width), SETTINGS)
    for time in TIMES:
        found = [estimator.estimate(*r.observe(time), r.onset_time, prior) for r in unseen]
        chosen = np.array([estimate.probabilities for estimate in found]).argmax(axis=1)
        true = [np.linalg.norm(goals - reach.end, axis=1).argmin() for reach in unseen]
        name = f"{time} s: right of {len(goals)} known goals"
        yield f"{name}, posterior", "%", chosen == true
        if seen:
            yield f"{name}, LDA", "%", goal_peers.discriminate(seen, unseen, time, goals)
