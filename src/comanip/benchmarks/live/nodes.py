"""Start-up, latency, command stream and load of the live nodes, around the simulator."""

from collections.abc import Iterator

from tqdm import tqdm

from comanip.benchmarks.live.runs import MAX_LOAD, MAX_MEMORY, time_start, time_trials
from comanip.benchmarks.rows import Row, Run, with_progress


def measure(run: Run) -> Iterator[Row]:
    config = run.config.with_values({"sim.seed": run.seed, "sim.reaches": str(run.reaches or "")})
    # The first start fills the cache, if it is empty.
    starts = with_progress(range(1 + run.count(5, 1)), "Starting")
    at_work, armed = zip(*[time_start(config, cold=False) for _ in starts][1:], strict=True)
    yield Row.of("Launch until every node is at work, warm cache", "s", at_work, at_most=3)
    yield Row.of("Launch until armed, with the probe and the load test", "s", armed)
    if not run.quick:
        cold, _ = time_start(config, cold=True)
        yield Row("Launch until every node is at work, no cache", "s", cold, at_most=30)

    # Simulated time waits for nobody here, as a robot would not.
    config = config.with_values({"sim.patience": 0.0, "sim.speed": 1.0})
    two_periods = 2e3 / config.task.rate
    for strategy, trials in (("one_shot", run.count(30, 2)), ("adaptive", run.count(10, 2))):
        with tqdm(total=trials, desc=strategy, leave=False, disable=None) as progress:
            chosen = config.with_values({"task.strategy": strategy})
            timing, first, last = time_trials(chosen, trials, progress.update)
        if strategy == "one_shot":  # `adaptive` assists before t_o
            latencies = (1e3 * latency for latency in timing.latencies)
            name = "Sample at onset + t_o to the first assisting command"
            yield Row.of(name, "ms", latencies, at_most=15, p99_at_most=30)
        gaps = (1e3 * gap for gap in timing.gaps)
        yield Row.of(f"Command gap during solves, {strategy}", "ms", gaps, p99_at_most=two_periods)
        load = 100 * last.load_since(first)
        yield Row(f"Four nodes at 1 kHz, {strategy}", "% core", load, at_most=MAX_LOAD)
        yield Row(f"Their memory, {strategy}", "MB", last.memory / 1e6, at_most=MAX_MEMORY)
        yield Row(f"Trials ended by a fault, {strategy}", "", len(timing.faults), count=trials)
