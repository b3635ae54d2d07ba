"""How long one update of the goal takes, with each prior and on short and long paths."""

from collections.abc import Iterator

import numpy as np

from comanip.benchmarks.rows import Row, Run, timed
from comanip.inference.goal.model import REMEMBERED
from comanip.inference.goal.posterior import GoalEstimator
from comanip.inference.goal.priors import Prior, known_goals_prior
from comanip.inference.onset import OnsetDetector
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.tables.goal_files import MAX_GOALS

RATE = 1000  # Hz


def measure(run: Run) -> Iterator[Row]:
    """Processor time per call, at random moments of a noisy minimum-jerk reach."""
    random, settings = np.random.default_rng(run.seed), run.config.inference
    fresh, taught = (GoalEstimator(run.config.load_profile(), settings) for _ in range(2))
    goals = random.uniform(-0.3, 0.3, (MAX_GOALS, 3))
    widths = np.full(MAX_GOALS, 0.02)
    t = np.arange(RATE) / RATE
    lessons = [np.outer(minimum_jerk_progress(t), goals[trial % 3]) for trial in range(REMEMBERED)]
    yield Row.of(
        "Learning a reach", "ms", [timed(taught.learn, t, path, 0.1)[0] for path in lessons]
    )
    cases = [
        (f"{REMEMBERED} past trials", taught, 1, Prior()),
        ("no prior", fresh, 1, Prior()),
        ("no prior, a 60 s path", fresh, 60, Prior()),
        ("15 known goals", fresh, 1, known_goals_prior(goals[:15], widths[:15], settings)),
        (f"{MAX_GOALS} known goals", fresh, 1, known_goals_prior(goals, widths, settings)),
    ]
    for name, estimator, duration, prior in cases:
        t = np.arange(duration * RATE) / RATE
        path = np.outer(minimum_jerk_progress(t / duration), goals[0])
        path += random.normal(0, 1e-5, path.shape)
        ends = random.integers(len(t) // 5, len(t), run.count(1000, 100))
        spent = [timed(estimator.estimate, t[:n], path[:n], 0.1 * duration, prior)[0] for n in ends]
        yield Row.of(f"Goal update, {name}", "ms", spent, p99_at_most=2)
    detector = OnsetDetector(run.config.onset)
    samples = zip(4 * t, path, strict=True)
    yield Row.of(
        "Onset detection, per sample", "ms", [timed(detector.update, *s)[0] for s in samples]
    )
