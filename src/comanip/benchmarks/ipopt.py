"""Against `--solver reference`."""

from collections.abc import Iterator
from dataclasses import replace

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

    planner, count = cases.make_planner(), run.count(200, 20)
    for starts, from_rest in (("Half moving", False), ("From rest", True)):
        for row in compare("IPOPT", solve, planner, cases.draw(count, from_rest), 100):
            yield replace(row, name=f"{starts}: {row.name}")
