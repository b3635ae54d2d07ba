"""`comanip replay`."""

import dataclasses
import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from comanip.cli.options import (
    EXISTING_FILE,
    json_option,
    out_option,
    print_json,
    raw_config_options,
)
from comanip.cli.plot_options import plot_options
from comanip.cli.text_tables import make_printable, print_files, print_statistics, print_table
from comanip.config import read_parameter_file
from comanip.folders import result_folder

if TYPE_CHECKING:
    from comanip.analysis.bag_setup import ReplayOptions
    from comanip.analysis.replay import Replay
    from comanip.analysis.reports.plots import PlotFiles

GARBAGE_THRESHOLD = 100_000  # objects; at Python's 700, looking for cycles takes an eighth of a run
LARGE_BAGS = 100_000_000  # bytes in all
MAX_LISTED = 20  # dropped trials whose reasons are printed


@click.command()
@click.argument("bags", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--robot", help="fr3, panda or a URDF file. Default: found from the bag.")
@click.option("--topic", help="The joint states. Default: the arm's fastest topic.")
@click.option("--wrench", "wrench_topic", help="The wrench's topic. Default: Franka's estimate.")
@click.option("--at", type=float, metavar="SECONDS", help="Estimate this long after onset, t_o.")
@click.option("--method", metavar="NAME", help="Estimate with posterior, paper or module:Class.")
@click.option("--goals", type=EXISTING_FILE, help="Estimate with these known goals.")
@click.option("--no-goals", is_flag=True, help="Estimate without known goals or a guess.")
@click.option("--from-joints", is_flag=True, help="Ignore the stored settings and the live trials.")
@click.option("--participant", default="", help="For trials that the bag does not label.")
@click.option("--condition", default="", help="For trials that the bag does not label.")
@click.option(
    "--trial",
    "pictured",
    type=click.IntRange(1),
    multiple=True,
    metavar="N",
    help="Draw this trial. May be repeated. Default: the first few of each condition.",
)
@click.option("--series", "with_series", is_flag=True, help="Also write every trial's time series.")
@click.option("--jobs", type=click.IntRange(1), help="Processes. Default: 2, for large bags.")
@plot_options
@out_option
@json_option
@raw_config_options
def replay(
    bags: tuple[Path, ...],
    config_files: tuple[Path, ...],
    overrides: dict[str, Any],
    pictured: tuple[int, ...],
    with_series: bool,
    jobs: int | None,
    plot_files: "PlotFiles | None",
    out: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Cut bags into trials, estimate and plan for each, and write a report and tables.

    Each of BAGS is a rosbag2 folder, an .mcap, .db3 or .bag file, or a folder of bags. A bag that
    comanip recorded is replayed with its own settings, and yours are shown beside them.
    """
    from comanip.analysis.bags.files import check_outside, find_bags
    from comanip.analysis.reports.replay_files import write_results

    options = _gather_options(config_files, overrides, choices)
    paths = find_bags(bags)
    gc.set_threshold(GARBAGE_THRESHOLD)
    check_outside(out or Path("runs"), paths)
    with result_folder(out, "replay") as folder:
        result = _replay_asking(paths, options, jobs or _choose_jobs(paths))
        files = write_results(folder, result, pictured, plot_files, with_series)
    if absent := [number for number in pictured if number > len(result.trials)]:
        click.echo(f"Note: there is no trial {absent[0]}, of {len(result.trials)}.", err=True)
    _print_warnings(result)
    if as_json:
        print_json(_as_json(result) | {name: str(path) for name, path in files.items()})
    else:
        _print_summary(result)
        print_files(files)
    if result.unread:
        raise click.exceptions.Exit(1)


def _gather_options(
    files: Sequence[Path], overrides: dict[str, Any], choices: dict[str, Any]
) -> "ReplayOptions":
    from comanip.analysis.bag_setup import ReplayOptions

    goals = choices.pop("goals")
    if goals and choices["no_goals"]:
        raise click.UsageError("Give --goals or --no-goals, not both.")
    chosen = {
        "robot.name": choices.pop("robot"),
        "inference.observation_time": choices.pop("at"),
        "inference.method": choices.pop("method"),
        "inference.goals_file": goals and str(goals),
    }
    changes = {name: value for file in files for name, value in read_parameter_file(file).items()}
    changes |= overrides | {name: value for name, value in chosen.items() if value is not None}
    return ReplayOptions(changes, **choices)


def _choose_jobs(bags: Sequence[Path]) -> int:
    """Each process takes a second to start and 250 MB, so more than two must be asked for."""
    files = (file for bag in bags for file in (bag, *bag.glob("*")) if file.is_file())
    return 2 if sum(file.stat().st_size for file in files) > LARGE_BAGS else 1


def _replay_asking(paths: Sequence[Path], options: "ReplayOptions", jobs: int) -> "Replay":
    from comanip.analysis.bags.topics import AmbiguousTopicError
    from comanip.analysis.replay import replay_bags

    try:
        return replay_bags(paths, options, jobs=jobs)
    except AmbiguousTopicError as error:
        if not sys.stdin.isatty():
            raise
        topic = click.prompt("Which joint states", type=click.Choice(error.choices), err=True)
        return replay_bags(paths, dataclasses.replace(options, topic=topic), jobs=jobs)


def _as_json(result: "Replay") -> dict[str, Any]:
    from comanip.analysis.reports.groups import summarise_groups

    return {
        "samples": sum(bag.samples for bag in result.bags),
        "complete": not (result.unread or any(bag.losses for bag in result.bags)),
        "unread": result.unread,
        "trials": result.select("ok", "unfinished"),
        "dropped": result.select("dropped"),
        "discarded": result.select("discarded"),
        "groups": summarise_groups(result.select("ok")),
        "bags": [dataclasses.asdict(bag) for bag in result.bags],
    } | (result.statistics.to_plain() if result.statistics else {})


def _print_warnings(result: "Replay") -> None:
    from comanip.analysis.reports.replay import list_warnings

    lines = [f"Note: {bag.path}: {note}" for bag in result.bags for note in bag.notes]
    for trial in result.select("dropped")[:MAX_LISTED]:
        lines.append(f"Note: trial {trial['trial']} is dropped. {trial['reason']}")
    for line in (*lines, *(f"Warning: {warning}" for warning in list_warnings(result))):
        click.echo(make_printable(line), err=True)


def _print_summary(result: "Replay") -> None:
    from comanip.analysis.reports import replay as report
    from comanip.analysis.reports.trials import AFTERWARDS, tabulate_groups

    sources = dict.fromkeys((bag.robot, bag.joint_topic, bag.wrench_topic) for bag in result.bags)
    for robot, joints, wrench in sources:
        click.echo(make_printable(f"Robot: {robot}. Joints: {joints}. Wrench: {wrench or 'none'}."))
    click.echo(report.describe_extent(result))
    if not result.trials:
        click.echo(report.NO_TRIALS)
    if finished := [trial for trial in result.select("ok") if not trial["practice"]]:
        click.echo("\nMedians:")
        print_table(tabulate_groups(finished))
        if any(trial["estimate_source"] == "afterwards" for trial in finished):
            click.echo(AFTERWARDS)
    if result.statistics:
        print_statistics(result.statistics)
    if reproduction := report.describe_reproduction(result):
        click.echo(f"\n{reproduction}")
