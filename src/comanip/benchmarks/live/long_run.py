"""Ten minutes of trials on a busy computer, with the default limits and no real-time priority."""

import sys
import time
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from comanip.benchmarks.live.runs import MAX_MEMORY, Usage, start_nodes, two_cores_and_one_busy
from comanip.benchmarks.live.timing import LiveTiming
from comanip.benchmarks.rows import Row, Run
from comanip.messages import Reason

RUNS_ANY_CHECKOUT = True
SHORTEST_TRIAL = 2  # s, with the way back


def measure(run: Run) -> Iterator[Row]:
    seconds = run.count(600, 30)
    trials = seconds // SHORTEST_TRIAL
    values = {"task.strategy": "adaptive", "task.priority": 0, "sim.trials": trials}
    with two_cores_and_one_busy(), start_nodes(run, values) as live:
        timing = LiveTiming(live)
        timing.follow_trial()
        first = Usage.of(live)
        with tqdm(total=seconds, unit="s", leave=False, disable=None) as progress:
            while (elapsed := time.monotonic() - first.time) < seconds:
                progress.update(round(elapsed) - progress.n)
                timing.follow_trial()
        last = Usage.of(live)
    faults = [release.cause for release in timing.releases if release.fault]
    for cause in sorted(set(faults)):
        tqdm.write(f"{faults.count(cause)} times: {cause}", file=sys.stderr)
    lapses = sum(release.reason is Reason.LAPSE for release in timing.releases)
    span = f"in {seconds / 60:g} min"
    yield Row(f"Faults {span}", "", len(faults), count=timing.played, at_most=0)
    yield Row(f"Pulls that a lapse ended {span}", "", lapses, count=timing.played)
    answers = 1e3 * np.concatenate(timing.answers)
    yield Row.of("Joint state to the command that answers it", "ms", answers)
    yield Row("The slowest answer", "ms", float(answers.max()))
    yield Row("Four nodes, processor time", "% core", last.load_since(first))
    yield Row("Their memory after the first trial", "MB", first.memory / 1e6, at_most=MAX_MEMORY)
    yield Row("Their memory after the last", "MB", last.memory / 1e6, at_most=MAX_MEMORY)
