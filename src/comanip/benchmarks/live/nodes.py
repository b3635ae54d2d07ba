"""Start-up, latency and cost of the live nodes, beside a simulated robot."""

import tempfile
import time
from collections.abc import Iterator

import numpy as np

from comanip import messages as m
from comanip.arrays import Array
from comanip.benchmarks.live.runs import (
    MAX_LOAD,
    MAX_MEMORY,
    STALL,
    Usage,
    require_progress,
    start_nodes,
)
from comanip.benchmarks.live.timing import LiveTiming
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.control.safety.liveness import WATCHED_NODES

RUNS_ANY_CHECKOUT = True


def measure(run: Run) -> Iterator[Row]:
    _time_start(run)  # fills the cache, if it is empty
    warm = [_time_start(run) for _ in with_progress(range(run.count(3, 1)), "Starting")]
    yield Row.of("Launch until every node is at work", "s", warm, at_most=3)
    if not run.quick:
        with tempfile.TemporaryDirectory() as cache:
            cold = _time_start(run, COMANIP_CACHE=cache)
        yield Row("The same, with nothing compiled yet", "s", cold, at_most=30)

    timing, first, last = _play(run, "adaptive", run.count(8, 2))
    name = "Joint state to the command that answers it"
    yield Row.of(name, "ms", _in_ms(timing.answers), at_most=2, p99_at_most=5)
    yield Row.of("Any joint state to a command that is as new", "ms", _in_ms(timing.ages))
    two_periods = 2e3 / run.config.task.rate
    yield Row.of("Time between commands", "ms", _in_ms(timing.gaps), p99_at_most=two_periods)
    yield Row("Four nodes, processor time", "% core", last.load_since(first), at_most=MAX_LOAD)
    yield Row("Four nodes, resident memory", "MB", last.memory / 1e6, at_most=MAX_MEMORY)
    yield Row("The same, with shared libraries divided", "MB", last.shared_memory / 1e6)
    if not run.quick:
        pulls = [1e3 * latency for latency in _play(run, "one_shot", 6)[0].first_pulls]
        name = "Sample at onset + t_o to one_shot's first pull"
        yield Row.of(name, "ms", pulls, at_most=15, p99_at_most=30)


def _time_start(run: Run, **environment: str) -> float:
    began, heard = time.monotonic(), set[object]()
    with start_nodes(run, {"sim.trials": 0}, environment) as live:
        live.observer.listen(m.Heartbeat, heard.add)
        live.observer.listen(m.Command, lambda _: heard.add(m.Command))
        at_work = {m.Command, *map(m.Heartbeat, WATCHED_NODES)}
        require_progress(live.wait(lambda: heard >= at_work, STALL))
        return time.monotonic() - began


def _play(run: Run, strategy: str, trials: int) -> tuple[LiveTiming, Usage, Usage]:
    """With the usage before and after the trials, which follow one that does not count."""
    with start_nodes(run, {"task.strategy": strategy, "sim.trials": 1 + trials}) as live:
        timing = LiveTiming(live)
        timing.follow_trial()
        first = Usage.of(live)
        for _ in with_progress(range(trials), strategy):
            timing.follow_trial()
        return timing, first, Usage.of(live)


def _in_ms(parts: list[Array]) -> Array:
    return 1e3 * np.concatenate(parts)
