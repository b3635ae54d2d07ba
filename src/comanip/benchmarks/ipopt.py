"""Against `--solver reference`."""

from collections.abc import Iterator

from comanip.benchmarks.cases import Case, Cases
from comanip.benchmarks.peers import compare
from comanip.benchmarks.rows import Row, Run, timed


def measure(run: Run) -> Iterator[Row]:
    """Building and compiling are left out of both times."""
    cases = Cases(run)
    reference = cases.make_planner("reference")

    def solve(case: Case) -> tuple[float, float]:
        milliseconds, plan = timed(reference.plan, *case)
        return milliseconds, plan.objective

    yield from compare("IPOPT", solve, cases.make_planner(), cases.draw(run.count(200, 20)), 100)
