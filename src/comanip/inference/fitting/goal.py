"""Fitting goal inference to reaches: styles, bearing, distances and the region's size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from comanip.arrays import Array
from comanip.inference.fitting.arm_drag import add_arm_drag
from comanip.inference.fitting.style import ITERATIONS, fit_style
from comanip.inference.goal.hypotheses import LEFT_FLOOR, Hypotheses, join, log_evidence
from comanip.inference.goal.model import PROGRESS, Bearing, GoalModel
from comanip.inference.goal.path_summary import SEGMENTS, PathSummary, summarise_path
from comanip.inference.goal.posterior import BEARING_TAILS, GoalEstimator, find_bearing
from comanip.inference.goal.scoring import REGION_LIMIT, squared_distance
from comanip.inference.goal.styles import tabulate_fitted, tabulate_general
from comanip.inference.profile import Profile
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

STEPS = 2 * ITERATIONS + 2
MAX_EXAMPLES = 2700
EXAMPLES_PER_REACH = 12
INDEPENDENT_PER_REACH = 3  # moments of one reach say much the same
FROM_SCRATCH = 4.0  # how much further the uncorrected model is from people than they are apart
DISTANCE_QUANTILES = 16
# A profile of several people is meant for others too, so its logs are blurred by these spreads.
OTHERS_PACE, OTHERS_DISTANCE = 0.12, 0.15
OWN_DISTANCE = 0.1
# The squared Mahalanobis distance that holds 90 % is 6.25 in space and 4.61 in a plane. A planar
# recording may be judged by either, so its calibration lies between them.
PLANAR_LIMIT = 5.4
PRIOR_REACHES = 10  # the weight of the profile that is adapted
# A few reaches flatter the styles that are fitted to them, so the region is widened by this times
# the adapted profile's share: by a quarter for twenty reaches.
FLATTERY = 0.75


@dataclass(frozen=True)
class _Example:
    """One moment of a reach."""

    reach: Reach
    elapsed: float
    path: PathSummary

    @property
    def left(self) -> Array:
        return self.reach.end - self.path.position

    @property
    def row(self) -> Array:
        """The features and the log remaining distance. A hand that has overshot has none left."""
        ahead = max(float(self.left @ self.path.heading), 0.0)
        return np.append(self.path.features, np.log(ahead + LEFT_FLOOR))


def fit_goal_model(
    profile: Profile,
    reaches: Sequence[Reach],
    from_scratch: bool = False,
    on_step: Callable[[], object] = lambda: None,
) -> GoalModel:
    """Adapt the profile's goal model, or, `from_scratch`, let it go wherever the reaches lead.

    Every reach needs an onset. `on_step` is called up to `STEPS` times.
    """
    model = profile.goal
    kept = 0.0 if from_scratch else PRIOR_REACHES / (PRIOR_REACHES + len(reaches))
    random = np.random.default_rng(0)
    reaches = [reaches[index] for index in random.permutation(len(reaches))[:MAX_EXAMPLES]]
    examples = _draw_examples(reaches, random)
    several = len({reach.subject for reach in reaches}) > 1

    general = tabulate_general(model)
    if not from_scratch and _are_carried(model, examples):
        sets = {"carrying": examples}
    else:
        carried = [add_arm_drag(reach, random) for reach in reaches]
        moving = [reach for reach in carried if reach.onset is not None] or reaches
        sets = {"free": examples, "carrying": _draw_examples(moving, random)}
    for name, chosen in sets.items():
        rows = np.array([example.row for example in chosen])
        rows[:, SEGMENTS] += random.normal(0.0, OTHERS_PACE * several, len(rows))
        weight = min(INDEPENDENT_PER_REACH * len(reaches) / len(rows), 1)
        freedom = FROM_SCRATCH if from_scratch else 1.0
        start = model.free if from_scratch else getattr(model, name)
        style = fit_style(model, start, general, rows, weight, freedom, on_step)
        model = model.model_copy(update={name: style})

    model = model.model_copy(
        update={
            "bearing": _fit_bearing(model.bearing, examples, kept),
            "distances": _sample_distances(reaches),
            "distance_spread": OTHERS_DISTANCE if several else OWN_DISTANCE,
        }
    )
    on_step()
    # Other moments than those that the styles were fitted to.
    checks = _draw_examples(reaches, random)
    calibration = _calibrate(profile.model_copy(update={"goal": model}), checks, kept)
    on_step()
    return GoalModel.model_validate(model.model_dump() | {"calibration": calibration})


def _draw_examples(reaches: Sequence[Reach], random: np.random.Generator) -> list[_Example]:
    """Moments from a tenth of each reach to its end, more of them early, where help matters."""
    examples = []
    for reach in list(reaches) * min(MAX_EXAMPLES // len(reaches), EXAMPLES_PER_REACH):
        elapsed = (reach.t[-1] - reach.onset_time) * 0.1 ** random.uniform()
        path = summarise_path(*reach.observe(elapsed), reach.onset_time)
        examples.append(_Example(reach, elapsed, path))
    return examples


def _are_carried(model: GoalModel, examples: list[_Example]) -> bool:
    """Whether most paths look like a robot's, as those from bags do."""
    rows = np.array([[*example.path.features, 0, 1] for example in examples])

    def evidence(hypotheses: Hypotheses) -> Array:
        squares = (np.einsum("hij,nj->nhi", hypotheses.whitening[:, :-1], rows) ** 2).sum(axis=2)
        return np.exp(log_evidence(hypotheses, squares)).sum(axis=1)

    bare = join(tabulate_fitted(model, model.free), tabulate_general(model))
    return bool((evidence(tabulate_fitted(model, model.carrying)) > evidence(bare)).mean() > 0.5)


def _fit_bearing(start: Bearing, examples: list[_Example], kept: float) -> Bearing:
    lefts = np.array([example.left for example in examples])
    headings = np.array([example.path.heading for example in examples])
    lengths = np.maximum((lefts * headings).sum(axis=1, keepdims=True), 0)
    turns = np.array([example.path.turn for example in examples])
    axes = 1 if _are_planar(examples) else 2

    def to_bearing(values: Array) -> Bearing:
        spread, turn_spread, floor = np.exp(values[1:]).tolist()
        return Bearing(bend=values[0], spread=spread, turn_spread=turn_spread, floor=floor)

    def loss(values: Array) -> float:
        directions, scales = find_bearing(to_bearing(values), headings, turns, lengths)
        squares = ((lefts - lengths * directions) ** 2).sum(axis=1, keepdims=True) / scales
        tail = (BEARING_TAILS + axes) * np.log1p(squares / BEARING_TAILS)
        return float((axes * np.log(scales) + tail).mean())

    first = np.append(start.bend, np.log([start.spread, start.turn_spread, start.floor]))
    bounds = [(-1.0, 2.0), *np.log([(0.04, 0.4), (0.2, 1.2), (0.002, 0.02)])]
    return to_bearing(kept * first + (1 - kept) * minimize(loss, first, bounds=bounds).x)


def _sample_distances(reaches: Sequence[Reach]) -> tuple[float, ...]:
    distances = np.sort([reach.distance for reach in reaches])
    count = min(len(distances), DISTANCE_QUANTILES)
    chosen = distances[((np.arange(count) + 0.5) / count * len(distances)).astype(int)]
    return tuple(chosen.tolist())


def _calibrate(profile: Profile, examples: list[_Example], kept: float) -> tuple[float, ...]:
    """At each stage of a reach, scale the region so that it holds the goal 90 % of the time."""
    estimator = GoalEstimator(profile, InferenceSettings())
    progress, squares = np.empty((2, len(examples)))
    for index, example in enumerate(examples):
        reach, path = example.reach, example.path
        estimate = estimator.estimate(*reach.observe(example.elapsed), reach.onset_time)
        squares[index] = squared_distance(reach.end - estimate.position, estimate.covariance)
        left = np.linalg.norm(estimate.position - path.position)
        progress[index] = path.travelled / (path.travelled + left)
    limit = PLANAR_LIMIT if _are_planar(examples) else REGION_LIMIT
    scales = []
    for stage, scale in zip(PROGRESS, profile.goal.calibration, strict=True):
        nearest = np.argsort(np.abs(progress - stage))[: max(len(examples) // 6, 50)]
        change = np.quantile(squares[nearest], 0.9) / limit
        factor = change ** ((1 - kept) / 2) * (1 + FLATTERY * kept)
        scales.append(float(np.clip(scale * factor, 0.3, 5)))
    return tuple(scales)


def _are_planar(examples: list[_Example]) -> bool:
    sizes = np.linalg.svd([example.left for example in examples], compute_uv=False)
    return bool(sizes[-1] < 1e-3 * sizes[0])
