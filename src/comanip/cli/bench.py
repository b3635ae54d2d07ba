"""`comanip bench`."""

import dataclasses
import importlib
import os
import platform
from pathlib import Path

import click

from comanip.analysis.benchmarks.rows import Row, Run
from comanip.cli.options import EXISTING_FILE, config_options, json_option, print_json
from comanip.config import Config
from comanip.errors import SetupError

# Each module has `measure(run: Run) -> Iterable[Row]`, and raises SetupError if it cannot run here.
GROUPS = {
    "planner": "comanip.analysis.benchmarks.planner",
    "ipopt": "comanip.analysis.benchmarks.ipopt",
    "fatrop": "comanip.analysis.benchmarks.fatrop",
    "crocoddyl": "comanip.analysis.benchmarks.fddp",
    "inference": "comanip.analysis.benchmarks.inference",
    "goals": "comanip.analysis.benchmarks.goals",
    "replay": "comanip.analysis.benchmarks.replay",
    "study": "comanip.analysis.benchmarks.study",
    "commands": "comanip.analysis.benchmarks.commands",
    "nodes": "comanip.ros.benchmarks.nodes",
    "long_run": "comanip.ros.benchmarks.long_run",
}
_LINE = "{:<58}{:>10}{:>10} {:<6}{:>6}  {}"


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS), case_sensitive=False))
@click.option("--quick", is_flag=True, help="Take few samples.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the random problems.")
@click.option("--reaches", type=EXISTING_FILE, help="Recorded reaches, in place of made-up ones.")
@json_option
@config_options
def bench(
    groups: tuple[str, ...],
    quick: bool,
    seed: int,
    reaches: Path | None,
    as_json: bool,
    config: Config,
) -> None:
    """Measure speed against the reference and the peers, for all groups or the named ones.

    Solvers are timed side by side on the same seeded problems, in processor time. The other groups
    use the wall clock, and need an idle machine.
    """
    run, rows, skipped = Run(config, seed, quick, reaches), [], {}
    if not as_json:
        click.echo(_LINE.format("", "median", "p99", "", "n", "target"))
    for group in dict.fromkeys(groups or GROUPS):
        if not as_json:
            click.secho(group, bold=True)
        try:
            for row in importlib.import_module(GROUPS[group]).measure(run):
                rows.append({"group": group, **dataclasses.asdict(row), "met": row.met})
                if not as_json:
                    click.echo(_describe(row))
        except SetupError as error:
            if groups:
                raise
            skipped[group] = str(error)
            click.echo(f"  Skipped {group}: {error}", err=True)
    if as_json:
        machine = {"platform": platform.platform(), "cores": os.cpu_count()}
        print_json({"seed": seed, "quick": quick, **machine, "rows": rows, "skipped": skipped})


def _describe(row: Row) -> str:
    bounds = {"≥": row.at_least, "≤": row.at_most, "p99 ≤": row.p99_at_most}
    target = ", ".join(f"{sign} {value:g}" for sign, value in bounds.items() if value is not None)
    verdict = {None: "", True: ": met", False: ": MISSED"}[row.met]
    median, p99 = ("" if value is None else f"{value:.4g}" for value in (row.median, row.p99))
    return _LINE.format(
        f"  {row.name}", median, p99, row.unit, row.count, target + verdict
    ).rstrip()
