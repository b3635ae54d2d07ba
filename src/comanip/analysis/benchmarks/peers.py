"""The fast solver beside a library's, on the very same problems and first guesses."""

from collections.abc import Callable, Iterator

import numpy as np

from comanip.analysis.benchmarks.cases import Case
from comanip.analysis.benchmarks.rows import Row, timed, with_progress
from comanip.errors import PlanningError
from comanip.planning.planner import Planner

Peer = Callable[[Case], tuple[float, float]]  # gives the time (ms) and the objective


def time_ours(solve: Callable[..., object], *arguments: object) -> float:
    """The median time (ms) of three calls, the first of which finds the caches full of the peer."""
    return float(np.median([timed(solve, *arguments)[0] for _ in range(3)]))


def compare(
    name: str, peer: Peer, planner: Planner, drawn: list[Case], times: float
) -> Iterator[Row]:
    """Rows for a peer that ours should beat so many times. Its failures count in no ratio."""
    results = []
    for case in with_progress(drawn, name):
        try:
            theirs, best = peer(case)
            objective = planner.plan(*case).objective
        except PlanningError:
            continue
        results.append(
            (theirs, time_ours(planner.plan, *case), 100 * (objective - best) / abs(best))
        )
    theirs, ours, excess = np.reshape(results, (-1, 3)).T
    yield Row.of(f"{name}, cold", "ms", theirs)
    yield Row(
        f"{name} converges and arrives", "%", 100 * len(results) / len(drawn), None, len(drawn)
    )
    yield Row.of("Ours on the same problems", "ms", ours)
    yield Row.of(f"Ours is faster than {name}", "times", theirs / ours, at_least=times)
    yield Row.of(f"Our objective above {name}'s", "%", excess, p99_at_most=1)
