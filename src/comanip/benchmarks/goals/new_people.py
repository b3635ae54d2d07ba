"""Goals and timing of recorded people whom neither the network nor the motor model has seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from comanip.arrays import Array
from comanip.benchmarks.goals import peers
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.errors import SetupError
from comanip.inference.fitting.motor import fit_motor
from comanip.inference.fitting.profile import is_usable, sample_alike
from comanip.inference.goal.clouds import REGION_LIMIT
from comanip.inference.goal.methods import Answer, estimate_goals, infer_goals
from comanip.inference.goal.network import Network, load_network
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import known_goals_prior
from comanip.inference.goal.scoring import SAME_GOAL, squared_distance
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.inference.motor.timing import measure_timings, pool_conditions
from comanip.inference.onset import OnsetDetector
from comanip.inference.profile import Profile
from comanip.inference.training.descent import STEPS, train_network
from comanip.inference.training.examples import REACHES, Examples, make_up_examples, vary_recordings
from comanip.settings.inference import InferenceSettings
from comanip.settings.planner import MotorModel
from comanip.tables.goal_files import MAX_GOALS
from comanip.tables.reach import Reach

ERRORS = {0.2: 6.5, 0.3: 5.0, 0.4: 3.5}  # the target in cm, at each time in s after onset
FOLDS = 3
JUDGED = 144  # reaches of each person
TAUGHT, DRAWS = 10, 3  # reaches that a person's motor model is fitted to, and how often
MAX_DELAY = 0.5  # s, after which an onset counts as missed
LEARNING, FORGETTING = InferenceSettings(), InferenceSettings(prior="none")
PEERS = {"regression": peers.regress}
if find_spec("movement_primitives"):  # It is in the bench extra.
    PEERS["ProMP"] = peers.condition_promp

Figures = Iterator[tuple[str, str, Array]]  # a name, a unit, and samples


def measure(run: Run) -> Iterator[Row]:
    """Hold out a third of the people in turn, and fit everything to the others.

    Each network gets half the shipped one's training. With fewer than three people, or with
    --quick, the shipped network and the given profile are judged instead.
    """
    if run.reaches is None:
        raise SetupError("It needs recorded people: give --reaches FILE.")
    random, profile = np.random.default_rng(run.seed), run.config.load_profile()
    reaches = [r.turn(0) for r in run.config.read_reaches(run.reaches) if is_usable(r)]
    if len(reaches) < 2:
        raise SetupError(f"{run.reaches} needs reaches that end at their goals.")
    subjects, goals = sorted({reach.subject for reach in reaches}), find_goals(reaches)
    folds = 1 if run.quick or len(subjects) < FOLDS else FOLDS
    made_up = [make_up_examples(REACHES // 2, random)] if folds > 1 else []
    samples: dict[tuple[str, str], list[Array]] = defaultdict(list)
    for fold in with_progress(range(folds), "Folds"):
        seen = [reach for reach in reaches if reach.subject not in subjects[fold::folds]]
        network, motor = load_network(), profile.motor
        if seen:
            examples = Examples.join([*made_up, vary_recordings(seen, REACHES // 2, random)])
            network = train_network(examples, STEPS // 2, random)
            motor, seen = (
                fit_motor(seen, LEARNING.width),
                sample_alike(seen, len(seen) // 2, random),
            )
        for subject in subjects[fold::folds]:
            own = [reach for reach in reaches if reach.subject == subject]
            unseen = sample_alike(own, run.count(JUDGED, 12), random)
            turned, others = ([r.turn(random.uniform(0, 7)) for r in s] for s in (unseen, seen))
            for name, unit, values in (
                *_without_goals(others, turned, profile, network),
                *_with_goals(seen, unseen, GoalEstimator(profile, FORGETTING, network), goals),
                *_time_plans(own, motor, run.count(DRAWS, 1), random),
                *_detect_onsets(run, unseen),
            ):
                samples[name, unit].append(values)
    for (name, unit), parts in sorted(samples.items(), key=lambda item: item[0][0][:5]):
        yield _make_row(name, unit, np.concatenate(parts))


def find_goals(reaches: Sequence[Reach]) -> Array:
    """The distinct offsets from start to goal."""
    offsets = np.array([reach.end for reach in reaches])
    clusters = AgglomerativeClustering(None, distance_threshold=SAME_GOAL, linkage="average")
    labels = clusters.fit_predict(offsets)
    return np.array([offsets[labels == label].mean(axis=0) for label in np.unique(labels)])


def _make_row(name: str, unit: str, values: Array) -> Row:
    """Hits are a share, and anything else a median."""
    targets = {f"{time} s: error, posterior": error for time, error in ERRORS.items()}
    targets |= {"Plan after ten reaches: movement time": 7, "Plan after ten reaches: peak": 0.04}
    if values.dtype != bool:
        return Row(name, unit, float(np.median(values)), None, len(values), targets.get(name))
    bounds = (95, 85) if "90 % region" in name else (None, None)
    return Row(name, unit, round(100 * values.mean(), 1), None, len(values), *bounds)


def _judge(reaches: Sequence[Reach], answers: list[Answer], time: float, name: str) -> Figures:
    misses = np.array([r.end for r in reaches]) - np.array([a.goal for a in answers])
    yield f"{time} s: error, {name}", "cm", 100 * np.linalg.norm(misses, axis=1)
    if answers[0].covariance is not None:
        squares = list(map(squared_distance, misses, np.array([a.covariance for a in answers])))
        yield f"{time} s: inside the 90 % region, {name}", "%", np.less(squares, REGION_LIMIT)


def _without_goals(
    seen: Sequence[Reach], unseen: Sequence[Reach], profile: Profile, network: Network
) -> Figures:
    for time in ERRORS:
        for name, settings in (("posterior", LEARNING), ("not learning", FORGETTING)):
            make = partial(GoalEstimator, profile, settings, network)
            yield from _judge(unseen, list(estimate_goals(unseen, time, make)), time, name)
        for method in ("constant_velocity", "minimum_jerk"):
            answers = list(infer_goals(unseen, time, profile, FORGETTING, method))
            yield from _judge(unseen, answers, time, method)
        if seen:
            facing = peers.face_forward(seen, time), peers.face_forward(unseen, time)
            for name, peer in PEERS.items():
                yield f"{time} s: error, {name}", "cm", 100 * peer(seen, unseen, time)
                yield f"{time} s: error, {name} facing forward", "cm", 100 * peer(*facing, time)


def _with_goals(
    seen: Sequence[Reach], unseen: Sequence[Reach], estimator: GoalEstimator, goals: Array
) -> Figures:
    if len(goals) > MAX_GOALS:
        return
    prior = known_goals_prior(goals, np.full(len(goals), FORGETTING.width), FORGETTING)
    true = [np.linalg.norm(goals - reach.end, axis=1).argmin() for reach in unseen]
    for time in ERRORS:
        found = [estimator.estimate(*r.observe(time), r.onset_time, prior) for r in unseen]
        chosen = np.array([estimate.probabilities for estimate in found]).argmax(axis=1)
        name = f"{time} s: right of {len(goals)} known goals"
        yield f"{name}, not learning", "%", chosen == true
        if seen:
            yield f"{name}, LDA", "%", peers.discriminate(seen, unseen, time, goals)


def _time_plans(
    own: Sequence[Reach], motor: MotorModel, draws: int, random: np.random.Generator
) -> Figures:
    """Against one person's median in each condition."""
    conditions = pool_conditions(measure_timings(own, LEARNING.width))
    people = np.array([condition.landmarks for condition in conditions])
    taught = (sample_alike(own, TAUGHT, random) for _ in range(draws))
    adapted = [("after ten reaches", fit_motor(each, LEARNING.width, motor)) for each in taught]
    for name, model in [("by default", motor), *adapted]:
        reacher = Reacher(load_point_mass(), model)
        timings = [reacher.time(condition.distance, condition.width) for condition in conditions]
        plans = np.array([timing.landmarks if timing else (np.inf,) * 3 for timing in timings])
        late = 100 * (plans[:, 0] / people[:, 0] - 1)
        yield f"Plan {name}: movement time", "%", np.abs(late)
        yield f"Plan {name}: overall pace", "%", np.abs(np.median(late, keepdims=True))
        yield f"Plan {name}: peak", "s", np.abs(plans[:, 1] - people[:, 1])


def _detect_onsets(run: Run, reaches: Sequence[Reach]) -> Figures:
    """Stream each reach through the causal detector."""
    delays = np.empty(len(reaches))
    for index, reach in enumerate(reaches):
        detector = OnsetDetector(run.config.onset)
        samples = zip(*reach.observe(MAX_DELAY), strict=True)
        found = next((t for t, position in samples if detector.update(t, position)), np.inf)
        delays[index] = found - reach.onset_time
    yield "Onsets found", "%", np.isfinite(delays)
    yield "Onsets reported after", "s", delays
