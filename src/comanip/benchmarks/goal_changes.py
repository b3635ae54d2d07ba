"""Onset detection on recorded reaches, and goal inference once those reaches are changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from comanip.benchmarks.rows import Row, Run
from comanip.inference.goal.methods import infer_goals
from comanip.inference.goal.scoring import score
from comanip.inference.onset import OnsetDetector
from comanip.settings.inference import InferenceSettings
from comanip.tables.reach import Reach

MAX_CHANGED = 600
ELAPSED = 0.3  # s after onset, at the recording's own pace
MAX_DELAY = 0.5  # s, after which an onset counts as missed


def measure_onsets(run: Run, reaches: Sequence[Reach]) -> Iterator[Row]:
    """Stream each reach through the causal detector."""
    delays = []
    for reach in reaches:
        detector = OnsetDetector(run.config.onset)
        samples = zip(*reach.observe(MAX_DELAY), strict=True)
        found = next((t for t, position in samples if detector.update(t, position)), None)
        if found is not None:
            delays.append(found - reach.onset_time)
    yield Row(
        "Onsets found", "%", 100 * len(delays) / len(reaches), None, len(reaches), at_least=99
    )
    yield Row.of("From the onset to its report", "s", delays)


def measure_changes(run: Run, reaches: Sequence[Reach]) -> Iterator[Row]:
    """Judge the given profile on other sensors, paces and distances."""
    random, profile = np.random.default_rng(run.seed), run.config.load_profile()

    def add_noise(reach: Reach) -> Reach:
        return replace(reach, position=random.normal(reach.position, 5e-4))

    def thin(reach: Reach) -> Reach:
        return replace(reach, t=reach.t[::3], position=reach.position[::3])

    changes: list[tuple[str, float, Callable[[Reach], Reach]]] = [
        ("As recorded", 1, lambda reach: reach),
        ("Every third sample", 1, thin),
        ("0.5 mm of noise", 1, add_noise),
        ("Twice as fast", 0.5, lambda reach: reach.stretch(0.5)),
        ("Four times as slow", 4, lambda reach: reach.stretch(4)),
        ("Half as far", 1, lambda reach: reach.stretch(size=0.5)),
        ("1.5 times as far", 1, lambda reach: reach.stretch(size=1.5)),
    ]
    for name, slowness, change in changes:
        changed = [change(reach) for reach in reaches[:MAX_CHANGED]]
        for method in ("posterior", "constant_velocity"):
            answers = infer_goals(changed, slowness * ELAPSED, profile, InferenceSettings(), method)
            if not (scores := score(changed, list(answers))):
                continue
            count = int(scores["scored"])
            yield Row(f"{name}: error, {method}", "cm", 100 * scores["median_error"], count=count)
            if "coverage" in scores:
                inside = 100 * scores["coverage"]
                yield Row(f"{name}: inside the 90 % region", "%", inside, count=count)
