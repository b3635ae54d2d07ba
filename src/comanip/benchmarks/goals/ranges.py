"""Whether the estimate stays honest on short, long, quick and slow reaches, and other sensors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.inference.fitting.profile import is_usable, sample_alike
from comanip.inference.goal.baselines import extrapolate_velocity
from comanip.inference.goal.methods import Answer
from comanip.inference.goal.path_summary import unit
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.scoring import score
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.tables.reach import Reach

LATE = 0.7  # of the way
# Distances (m), durations (s), and whether the speed wanders as in guiding an arm by the hand.
MADE_UP = {
    "5 cm to 1 m in 0.4 to 6 s": ((0.05, 1.0), (0.4, 6.0), False),
    "5 to 8 cm in 0.4 to 1 s": ((0.05, 0.08), (0.4, 1.0), False),
    "0.7 to 1 m in 1 to 2 s": ((0.7, 1.0), (1.0, 2.0), False),
    "Guiding for 2.5 to 6 s": ((0.2, 0.5), (2.5, 6.0), True),
}
# Factors on a recording's duration and size, and added noise (m).
CHANGES = {
    "As recorded": (1, 1, 0),
    "0.5 mm of noise": (1, 1, 5e-4),
    "Half as far": (1, 0.5, 0),
    "2.5 times as far": (1.3, 2.5, 0),
    "4 times as slow": (4, 1, 0),
}


def measure(run: Run) -> Iterator[Row]:
    """Each set is one operator's reaches, each turned another way. Extrapolation is the target.

    The sets are made up or, with --reaches, are those recordings changed.
    """
    random, count = np.random.default_rng(run.seed), run.count(120, 15)
    if run.reaches is None:
        sets = {
            name: [_make(*kind, random) for _ in range(count)] for name, kind in MADE_UP.items()
        }
    else:
        usable = list(filter(is_usable, run.config.read_reaches(run.reaches)))
        turned = [reach.turn(random.uniform(0, 7)) for reach in sample_alike(usable, count, random)]
        sets = {name: [_change(r, *how, random) for r in turned] for name, how in CHANGES.items()}
    for name, reaches in with_progress(sets.items(), "Sets"):
        yield from _judge(run, name, [reach for reach in reaches if reach.onset is not None])


def _judge(run: Run, name: str, reaches: Sequence[Reach]) -> Iterator[Row]:
    settings = run.config.inference
    learning, fresh = (GoalEstimator(run.config.load_profile(), settings) for _ in range(2))
    answers: list[list[Answer]] = []
    for reach in reaches:
        is_late = np.linalg.norm(reach.position - reach.start, axis=1) >= LATE * reach.distance
        late = max(reach.t[is_late.argmax()] - reach.onset_time, 0)
        for seen in (reach.observe(settings.observation_time), reach.observe(late)):
            found = [each.estimate(*seen, reach.onset_time) for each in (learning, fresh)]
            own = [Answer(each.position, each.covariance) for each in found]
            answers.append([*own, Answer(extrapolate_velocity(*seen))])
        learning.learn(reach.t, reach.position, reach.onset_time)
    for index, moment in enumerate(("t_o", f"{100 * LATE:.0f} %")):
        ours, first, simple = (
            score(reaches, each) for each in zip(*answers[index::2], strict=True)
        )
        most = round(100 * simple["median_error"], 1)
        for label, scores in ((f"{name}, {moment}", ours), ("… not learning", first)):
            error, inside = 100 * scores["median_error"], round(100 * scores["coverage"])
            yield Row(f"{label}: error", "cm", round(error, 1), count=len(reaches), at_most=most)
            yield Row(f"{label}: inside", "%", inside, count=len(reaches), at_least=80)


def _change(
    reach: Reach, slowness: float, size: float, noise: float, random: np.random.Generator
) -> Reach:
    reach = reach.stretch(slowness, size)
    return replace(reach, position=random.normal(reach.position, noise))


def _make(
    distances: tuple[float, float],
    durations: tuple[float, float],
    wanders: bool,
    random: np.random.Generator,
) -> Reach:
    """Not by the training's code. Half lie in a plane, and all bow and have 0.1 mm of noise."""
    distance, duration = (np.exp(random.uniform(*np.log(span))) for span in (distances, durations))
    axes = np.array([1.0, 1.0, random.integers(2)])
    goal, side = distance * unit(random.normal(size=3) * axes), random.normal(size=3) * axes
    t = np.arange(0, 1.1 * duration + 0.6, 0.01)
    s = np.clip((t - 0.5) / duration, 0, 1)
    if wanders:
        ripple = np.sin(2 * np.pi * (random.uniform(0.4, 1.2) * t + random.uniform()))
        progress = np.cumsum(np.clip(6 * np.minimum(s, 1 - s), 0, 1) * (1 + 0.35 * ripple))
        progress /= progress[-1]
    else:
        first, second = (minimum_jerk_progress(np.clip(x, 0, 1)) for x in (s / 0.75, 2 * s - 1))
        progress = 0.9 * first + 0.1 * second
    path = np.outer(progress, goal) + np.outer(np.sin(np.pi * progress), 0.06 * distance * side)
    return Reach("1", "1", t, path + random.normal(0, 1e-4, path.shape) * axes, goal)
