"""Whether the four nodes' load and memory stay flat over 1,000 trials."""

from collections.abc import Iterator

from tqdm import tqdm

from comanip.benchmarks.live.runs import MAX_LOAD, MAX_MEMORY, run_long
from comanip.benchmarks.rows import Row, Run


def measure(run: Run) -> Iterator[Row]:
    trials = run.count(1000, 20)
    with tqdm(total=trials, desc="Trials", leave=False, disable=None) as progress:
        usage = run_long(run.config.with_values({"sim.seed": run.seed}), trials, progress.update)
    tenth = trials // 10
    for name, part in (("first", usage[: tenth + 1]), ("last", usage[-tenth - 1 :])):
        load, memory = 100 * part[-1].load_since(part[0]), part[-1].memory / 1e6
        when = f"{name} {tenth} of {trials:,} trials"
        yield Row(f"Four nodes at 1 kHz, {when}", "% core", load, at_most=MAX_LOAD)
        yield Row(f"Their memory after the {when}", "MB", memory, at_most=MAX_MEMORY)
