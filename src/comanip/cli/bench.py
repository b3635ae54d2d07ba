"""`comanip bench`."""

import dataclasses
import importlib
import os
import platform
from pathlib import Path

import click

from comanip.benchmarks.comparison import find_source, measure_other
from comanip.benchmarks.rows import Run
from comanip.benchmarks.tables import (
    find_table,
    format_cells,
    format_line,
    list_headings,
    replace_table,
)
from comanip.cli.options import EXISTING_FILE, config_options, json_option, print_json
from comanip.cli.reach_options import reach_options
from comanip.config import Config
from comanip.errors import InputError, SetupError

# Each module has `measure(run: Run) -> Iterable[Row]`, and raises SetupError if it cannot run here.
GROUPS = {
    "planner": "comanip.benchmarks.planner",
    "ipopt": "comanip.benchmarks.ipopt",
    "fatrop": "comanip.benchmarks.fatrop",
    "crocoddyl": "comanip.benchmarks.fddp",
    "inference": "comanip.benchmarks.goals.speed",
    "goals": "comanip.benchmarks.goals.new_people",
    "goal_ranges": "comanip.benchmarks.goals.ranges",
    "goal_loop": "comanip.benchmarks.goals.closed_loop",
    "replay": "comanip.benchmarks.replay",
    "study": "comanip.benchmarks.study",
    "people": "comanip.benchmarks.people",
    "help": "comanip.benchmarks.help",
    "restraint": "comanip.benchmarks.restraint",
    "user_study": "comanip.benchmarks.user_study",
    "leading": "comanip.benchmarks.leading",
    "forces": "comanip.benchmarks.forces",
    "carries": "comanip.benchmarks.carries",
    "commands": "comanip.benchmarks.commands",
    "nodes": "comanip.benchmarks.live.nodes",
    "plumbing": "comanip.benchmarks.live.plumbing",
    "long_run": "comanip.benchmarks.live.long_run",
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS), case_sensitive=False))
@click.option("--quick", is_flag=True, help="Take few samples.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For the random problems.")
@click.option("--reaches", type=EXISTING_FILE, help="Recorded reaches, in place of made-up ones.")
@click.option(
    "--update", "page", type=EXISTING_FILE, help="A Markdown page whose tables to rewrite."
)
@reach_options
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Another checkout of comanip, to measure side by side.",
)
@json_option
@config_options
def bench(
    groups: tuple[str, ...],
    quick: bool,
    seed: int,
    reaches: Path | None,
    page: Path | None,
    against: Path | None,
    as_json: bool,
    config: Config,
) -> None:
    """Measure speed against the reference and the peers, for the named groups.

    Without a name, all run but `long_run`. Solvers are timed side by side on the same seeded
    problems, in processor time. `commands` and `nodes` use the wall clock: keep the machine idle.
    """
    run, rows, skipped = Run(config, seed, quick, reaches), list[dict[str, object]](), {}
    chosen = list(dict.fromkeys(groups)) or [group for group in GROUPS if group != "long_run"]
    if page and not any(find_table(page, group) for group in chosen):
        raise InputError(
            f"{page} has no table for these groups. Mark one's place with the lines "
            f"`<!-- bench {chosen[0]} -->` and `<!-- end -->`."
        )
    show = (lambda line: None) if as_json else click.echo
    source, other = (find_source(against), against.resolve().name) if against else (None, "")
    show(format_line(list_headings(other)))
    for group in chosen:
        show(click.style(group, bold=True))
        found = []
        try:
            module = importlib.import_module(GROUPS[group])
            theirs = measure_other(group, module, run, source) if source else {}
            for ours in module.measure(run):
                row = dataclasses.replace(ours, other=theirs.get(ours.name))
                found.append(row)
                rows.append({"group": group, **dataclasses.asdict(row), "met": row.met})
                show(format_line(format_cells(row, bool(other))))
        except SetupError as error:
            if groups:
                raise
            skipped[group] = str(error)
            click.echo(f"  Skipped {group}: {error}", err=True)
            continue
        if page:
            command = f"comanip bench {group}" + " --quick" * quick + f" --seed {seed}" * bool(seed)
            command += f" --reaches {reaches.name}" if reaches else ""
            command += f" --against {other}" if other else ""
            replace_table(page, group, found, f"From `{command}`.", other)
    if as_json:
        machine = {"platform": platform.platform(), "cores": os.cpu_count()}
        print_json({"seed": seed, "quick": quick, **machine, "rows": rows, "skipped": skipped})
