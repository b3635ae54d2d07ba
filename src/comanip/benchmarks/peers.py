"""The fast solver beside a library's, on the very same problems and first guesses."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from comanip.benchmarks.cases import Case
from comanip.benchmarks.rows import Row, timed, with_progress
from comanip.errors import PlanningError
from comanip.planning.planner import Planner

Peer = Callable[[Case], tuple[float, float]]  # gives the time (ms) and the objective

# The solvers take turns at so many problems: both meet the same load, and seldom cold caches.
BATCH = 50


def compare(
    name: str, peer: Peer, planner: Planner, drawn: list[Case], times: float
) -> Iterator[Row]:
    """Rows for a peer that ours should beat so many times. Its failures count in no ratio."""
    results = []
    for first in with_progress(range(0, len(drawn), BATCH), name):
        solved = []
        for case in drawn[first : first + BATCH]:
            with contextlib.suppress(PlanningError):
                solved.append((case, *peer(case)))
        for case, milliseconds, best in solved:
            with contextlib.suppress(PlanningError):
                spent, plan = timed(planner.plan, *case)
                results.append((milliseconds, spent, 100 * (plan.objective - best) / abs(best)))
    theirs, ours, excess = np.reshape(results, (-1, 3)).T
    yield Row.of(f"{name}, cold", "ms", theirs)
    yield Row(
        f"{name} converges and arrives", "%", 100 * len(results) / len(drawn), None, len(drawn)
    )
    yield Row.of("Ours on the same problems", "ms", ours)
    yield Row.of(f"Ours is faster than {name}", "times", theirs / ours, at_least=times)
    yield Row.of(f"Our objective above {name}'s", "%", excess, p99_at_most=1)
