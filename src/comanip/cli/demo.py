"""`comanip demo`."""

import signal
from pathlib import Path
from typing import Any, get_args

import click

from comanip.cli.options import (
    EXISTING_FILE,
    json_option,
    out_option,
    print_json,
    raw_config_options,
)
from comanip.cli.reach_options import reach_options
from comanip.cli.text_tables import print_table
from comanip.config import Config, load_config, read_parameter_file
from comanip.default_file import find_default_file
from comanip.errors import ComanipError
from comanip.folders import result_folder
from comanip.ros.bringup.preflight import check_simulation
from comanip.ros.clients.demo import play_demo
from comanip.ros.clients.live_run import require_ros
from comanip.settings.sim import PhysicsName
from comanip.settings.task import TaskName

INTERRUPTED = 130  # the shell's status for Ctrl-C
# Each column's heading, key, and factor from the key's unit.
COLUMNS = (
    ("Final error (mm)", "final_error", 1e3),
    ("Peak force (N)", "peak_force", 1),
    ("Solve (ms)", "solve_ms", 1),
    ("Latency (ms)", "latency_ms", 1),
)


@click.command()
@click.option("--task", type=click.Choice(get_args(TaskName)), help="Default: both in turn.")
@click.option("--strategy", help="How the robot assists: a name, or your own as module:Class.")
@click.option("--sim", type=click.Choice(get_args(PhysicsName)), help="The physics engine.")
@click.option("--reaches", type=EXISTING_FILE, help="Recorded reaches for the person to follow.")
@click.option("--trials", type=click.IntRange(min=1), help="Trials per task.")
@click.option("--view", is_flag=True, help="Open the simulator's window.")
@reach_options
@out_option
@json_option
@raw_config_options
def demo(
    config_files: tuple[Path, ...],
    overrides: dict[str, Any],
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the nodes with a simulated arm and person, and leave a bag and a report.

    The demo keeps to this machine and to a ROS domain of its own.
    """
    configs = _configure((find_default_file(), *config_files), overrides, options)
    require_ros()
    check_simulation(configs[0])
    with result_folder(out, "demo", keep_data=True) as folder:
        bag, report = folder / "bag", folder / "report.html"
        # A shell's background job is born deaf to SIGINT, and a script may stop us with SIGTERM.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        try:
            play_demo(configs, bag.resolve(), folder.resolve() / "logs")
        except (KeyboardInterrupt, ComanipError) as ending:
            if (bag / "metadata.yaml").exists():
                click.echo(f"The run so far is in {bag}, for `comanip replay`.", err=True)
            if isinstance(ending, KeyboardInterrupt):
                raise click.exceptions.Exit(INTERRUPTED) from None
            raise

    from comanip.analysis.reports.run import report_run

    trials = report_run(bag, report)
    if as_json:
        print_json({"trials": trials, "bag": str(bag), "report": str(report)})
    else:
        _print_trials(trials)
        click.echo(f"\nReport: {report}\nBag:    {bag}")


def _configure(
    files: tuple[Path, ...], overrides: dict[str, Any], options: dict[str, Any]
) -> list[Config]:
    """One configuration per task."""
    chosen = {
        "task.name": options["task"],
        "task.strategy": options["strategy"],
        "sim.physics": options["sim"],
        "sim.reaches": options["reaches"] and str(options["reaches"].resolve()),
        "sim.trials": options["trials"],
        "sim.view": options["view"] or None,
    }
    overrides = overrides | {name: value for name, value in chosen.items() if value is not None}
    config = load_config(*files, overrides=overrides)
    if any("task.name" in values for values in (overrides, *map(read_parameter_file, files))):
        return [config]
    return [config.with_values({"task.name": name}) for name in get_args(TaskName)]


def _print_trials(trials: list[dict[str, Any]]) -> None:
    from comanip.analysis.reports.page import Table, format_number

    rows = [
        [
            *(str(number), trial["task"], trial["status"]),
            *(format_number(trial[key], 1, factor) for _, key, factor in COLUMNS),
        ]
        for number, trial in enumerate(trials, start=1)
    ]
    headings = ["Trial", "Task", "Status", *(heading for heading, _, _ in COLUMNS)]
    print_table(Table(headings, rows, labels=3))
