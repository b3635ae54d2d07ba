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
from comanip.control.strategies.registry import find_strategy
from comanip.default_file import find_default_file
from comanip.errors import ComanipError
from comanip.folders import result_folder
from comanip.ros.bringup.preflight import check_simulation
from comanip.ros.clients.demo import play_demo
from comanip.ros.clients.live_run import require_ros
from comanip.settings.sim import PhysicsName
from comanip.settings.task import TaskName

INTERRUPTED = 130  # the shell's status for Ctrl-C
# What the demo shows, unless the user sets otherwise.
SHOWN = {
    "robot.payload_mass": 1.5,
    "sim.person": "goal",
    "sim.known_goals": 3,
    "sim.handover_start": "choice",
}
CARRY = {"sim.scene": "fixture", "task.strategy": "adaptive"}
# The demo ends with a carry, unless anything else than these is set.
WITH_CARRY = {"config_version", "sim.physics", "sim.view", "sim.speed", "sim.seed", "sim.arm"}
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
@click.option("--operated", is_flag=True, help="The person waits for `comanip operate`.")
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

    The person makes the same reaches on the limp arm, and then with the robot's help in each task.
    Last they pick a box up, turn it, and seat it in a fixture.
    The demo keeps to this machine and to a ROS domain of its own.
    """
    configs = _configure(config_files, overrides, options)
    require_ros()
    check_simulation(configs[0])
    from comanip.sim.calibration import calibrate

    configs = list(map(calibrate, configs))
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

    from comanip.analysis.reports import run

    settings = configs[0].sim
    paired = settings.trials * len(settings.conditions)
    trials = run.report_run(bag, report, paired=paired)
    savings = run.compare_with_limp(trials[:paired])
    if as_json:
        is_helped = configs[0].task.strategy != run.LIMP
        limp = [row for row in trials[:paired] if row["strategy"] == run.LIMP and is_helped]
        played = {"trials": trials[len(limp) :], "limp_trials": limp, "savings": savings}
        print_json(played | {"bag": str(bag), "report": str(report)})
        return
    _print_trials(trials)
    if carries := [trial for trial in trials if "seated" in trial]:
        from comanip.analysis.reports.carries import tabulate_carries

        click.echo()
        print_table(tabulate_carries(carries))
    if savings:
        table = run.tabulate_savings(savings)
        click.echo(f"\n{table.caption}")
        print_table(table)
        click.echo("\n".join(["", *run.describe_savings(savings)]))
    elif len(settings.conditions) > 1:
        click.echo("\nThe rounds did not come out as the same reaches, so they are not compared.")
    click.echo(f"\nReport: {report}\nBag:    {bag}")


def _configure(
    files: tuple[Path, ...], overrides: dict[str, Any], options: dict[str, Any]
) -> list[Config]:
    """One configuration for each start of the nodes."""
    chosen = {
        "task.name": options["task"],
        "task.strategy": options["strategy"],
        "sim.physics": options["sim"],
        "sim.reaches": options["reaches"] and str(options["reaches"].resolve()),
        "sim.trials": options["trials"],
        "sim.view": options["view"] or None,
        "sim.experimenter": False if options["operated"] else None,
    }
    given = {name: value for file in files for name, value in read_parameter_file(file).items()}
    given |= overrides | {name: value for name, value in chosen.items() if value is not None}
    if given.get("sim.scene") == "fixture":
        return [load_config(find_default_file(), overrides=CARRY | given)]
    shown = SHOWN | ({"sim.person": "path"} if given.get("sim.reaches") else {})
    if given.get("inference.goals_file") or given.get("inference.guess"):
        shown |= {"sim.known_goals": 0, "sim.handover_start": "service"}
    config = load_config(find_default_file(), overrides=shown | given)
    if config.sim.conditions or not config.sim.experimenter:
        return [config]
    strategy = config.task.strategy
    tasks = [config.task.name] if "task.name" in given else list(get_args(TaskName))
    if not find_strategy(strategy).plans:  # It has nowhere to lead.
        tasks = ["sync"]
    helped = [f"{task} {strategy}" for task in tasks]
    limp = [] if strategy == "transparent" else ["sync transparent"]
    configs = [config.with_values({"sim.conditions": limp + helped})]
    if given.keys() <= WITH_CARRY:
        configs.append(load_config(find_default_file(), overrides=CARRY | given))
    return configs


def _print_trials(trials: list[dict[str, Any]]) -> None:
    from comanip.analysis.reports.page import Table, format_number

    rows = [
        [
            *(str(number), trial["task"], trial["strategy"], trial["status"]),
            *(format_number(trial[key], 1, factor) for _, key, factor in COLUMNS),
        ]
        for number, trial in enumerate(trials, start=1)
    ]
    headings = ["Trial", "Task", "Strategy", "Status", *(heading for heading, _, _ in COLUMNS)]
    print_table(Table(headings, rows, labels=4))
