"""`comanip study`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from comanip.cli.options import (
    EXISTING_FILE,
    json_option,
    out_option,
    print_json,
    raw_config_options,
)
from comanip.cli.plot_options import plot_options
from comanip.cli.reach_options import reach_options
from comanip.cli.text_tables import make_printable, print_table
from comanip.config import flatten, load_config
from comanip.default_file import find_default_file
from comanip.errors import InputError
from comanip.folders import make_result_folder
from comanip.settings.sim import Behaviour
from comanip.settings.task import TaskName

if TYPE_CHECKING:
    from comanip.analysis.figures import Figures
    from comanip.analysis.reports.plots import PlotFiles
    from comanip.analysis.study_results import Results
    from comanip.tables.reach import Reach

MAX_REACHES = 20_000  # per study; their scripts take 50 kB each
HOPELESS_AFTER = 10  # reaches
# The study reads these from its options, or has no use for them.
NOT_DEPARTURES = (
    *("profile", "task.strategy", "sim.known_goals", "sim.behaviour", "sim.seed"),
    *("sim.trials", "sim.reaches", "sim.speed", "sim.person", "task.name"),
)


@click.command()
@click.argument("file", required=False, type=EXISTING_FILE)
@click.argument("more_strategies", nargs=-1, metavar="")
@click.option("--protocol", type=EXISTING_FILE, help="Rehearse this protocol, in place of FILE.")
@click.option(
    "--participants",
    type=click.IntRange(1),
    metavar="N",
    help="Of the rehearsal. Default: the fewest from 6 on who balance the design.",
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="S [S …]",
    help="Names, or your own as module:Class. Default: all that are built in.",
)
@click.option(
    "--against",
    metavar="S",
    help="The strategy that the others are compared with. Default: transparent, or the first.",
)
@click.option(
    "--task",
    type=click.Choice(get_args(TaskName)),
    help="Default: sync. In a hand-over, transparent is the limp arm that the person moves alone.",
)
@click.option(
    "--person",
    metavar="P",
    help="path retraces each reach (the default), goal aims at its goal. Or module:Class.",
)
@click.option(
    "--practice",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Play each subject's first N reaches without scoring them.",
)
@click.option(
    "--calibrate/--no-calibrate",
    default=True,
    help="Whether the robot first calibrates itself on the simulated arm. Default: it does.",
)
@click.option(
    "--known-goals",
    type=click.IntRange(0, 8),
    metavar="N",
    help="Tell the robot the true goal among N, 45° apart. Default: 0, none.",
)
@click.option(
    "--behaviour",
    type=click.Choice(get_args(Behaviour)),
    help="What the person does. Default: reach, as recorded.",
)
@click.option("--subject", "subjects", multiple=True, help="Only this subject. May be repeated.")
@click.option(
    "--trials",
    type=click.IntRange(1),
    metavar="N",
    help="Draw this many reaches at random. Default: all.",
)
@click.option("--seed", type=click.IntRange(0), help="Of the draw, headings, decoys and noise.")
@click.option("--jobs", type=click.IntRange(1), help="Processes. Default: one per core.")
@reach_options
@plot_options
@out_option
@json_option
@raw_config_options
def study(
    file: Path | None,
    more_strategies: tuple[str, ...],
    protocol: Path | None,
    participants: int | None,
    strategies: tuple[str, ...],
    against: str | None,
    task: str | None,
    person: str | None,
    practice: int,
    calibrate: bool,
    known_goals: int | None,
    behaviour: str | None,
    subjects: tuple[str, ...],
    trials: int | None,
    seed: int | None,
    jobs: int | None,
    plot_files: "PlotFiles | None",
    out: Path | None,
    as_json: bool,
    config_files: tuple[Path, ...],
    overrides: dict[str, Any],
) -> None:
    """Compare strategies on the simulated FR3, with a person simulated from the reaches in FILE.

    Writes trials.csv and report.html. The person, the controller and the stiffness are fixed,
    whatever a parameter file says. To test robustness, depart from them with --set, as in
    sim.person_stiffness=2000, sim.delay=0.03 or sim.load_error=0.5.

    With --protocol, simulated participants go through a user study, under your own settings.
    """
    if protocol:
        from comanip.cli import rehearsal

        if any(
            (file, strategies, against, task, practice, known_goals, behaviour, subjects, trials)
        ):
            raise click.UsageError(
                "A protocol sets the reaches, the tasks and the strategies: give no FILE, and no "
                "option that chooses them."
            )
        drawn = {"sim.person": person, "sim.seed": seed}
        settings = overrides | {name: value for name, value in drawn.items() if value is not None}
        config = load_config(
            find_default_file(), *config_files, overrides=rehearsal.SETTINGS | settings
        )
        rehearsal.rehearse_protocol(
            protocol,
            participants,
            config,
            jobs or _count_cores(),
            calibrate,
            out,
            plot_files,
            as_json,
        )
        return
    if file is None or participants:
        raise click.UsageError("Give a reach FILE, or --protocol FILE with --participants N.")

    from comanip.analysis.study import CONDITIONS, plan_sittings, run_study
    from comanip.analysis.study_results import Results
    from comanip.sim import calibration
    from comanip.sim.people.subjects import Subjects
    from comanip.sim.scripts import write_scripts

    names = _choose_strategies(strategies, more_strategies, against)
    chosen = {"sim.known_goals": known_goals, "sim.behaviour": behaviour, "sim.seed": seed}
    chosen |= {"task.name": task, "sim.person": person}
    given = {name: value for name, value in chosen.items() if value is not None}
    config = load_config(*config_files, overrides=CONDITIONS | overrides | given)
    if not config.sim.experimenter:
        raise InputError("A study runs by itself: leave sim.experimenter at true.")
    Subjects(config.sim)  # refuses a person who cannot be loaded
    profile = config.load_profile()
    reaches = _choose_reaches(config.read_reaches(file), subjects, trials, config.sim.seed)
    scripts = write_scripts(config, reaches)
    total = sum(len(sitting) - practice for sitting in plan_sittings(config, scripts, practice))
    helped = calibration.calibrate(config) if calibrate else config
    folder = make_result_folder(out, "study")
    played = run_study(helped, profile, scripts, names, jobs or _count_cores(), practice)
    results = Results(_collect(played, total, folder / "trials.csv"), against)

    from comanip.analysis.reports.study import describe_changes, write_study_report

    standard = flatten(load_config(overrides=CONDITIONS))
    changes = {
        name: value
        for name, value in flatten(config).items()
        if value != standard[name] and name not in NOT_DEPARTURES and "reach_file." not in name
    }
    write_study_report(folder / "report.html", results, config, file.name, changes, plot_files)
    for warning in filter(None, (results.describe_faults(), changes and describe_changes(changes))):
        click.echo(make_printable(str(warning)), err=True)
    if as_json:
        played_as = {"task": config.task.name, "person": config.sim.person, "practice": practice}
        played_as |= {"known_goals": config.sim.known_goals, "calibrated": calibrate}
        print_json(results.to_plain() | played_as | {"changes": changes})
    else:
        _print_results(results)
    click.echo(f"Report: {folder / 'report.html'}\nTrials: {folder / 'trials.csv'}", err=as_json)


def _choose_strategies(
    strategies: Sequence[str], more: Sequence[str], against: str | None
) -> list[str]:
    from comanip.control.strategies.registry import BUILT_IN, find_strategy

    if more and not strategies:
        raise click.UsageError(f"Give one FILE. For a strategy, write --strategy {more[0]}.")
    names = ",".join((*strategies, *more)).replace(",", " ").split() or list(BUILT_IN)
    names += [against] if against else []
    for name in names:
        find_strategy(name)
    return list(dict.fromkeys(names))


def _choose_reaches(
    reaches: list["Reach"], subjects: Sequence[str], count: int | None, seed: int
) -> list["Reach"]:
    import numpy as np

    present = list(dict.fromkeys(reach.subject for reach in reaches))
    if missing := [subject for subject in subjects if subject not in present]:
        raise InputError(f"There is no subject {missing[0]!r}. The file has {present[:20]}.")
    reaches = [reach for reach in reaches if reach.subject in (subjects or present)]
    if min(count or len(reaches), len(reaches)) > MAX_REACHES:
        raise InputError(f"A study takes up to {MAX_REACHES} reaches: draw fewer with --trials.")
    drawn = np.random.default_rng(seed).permutation(len(reaches))[:count]
    return [reaches[index] for index in sorted(drawn)]


def _count_cores() -> int:
    import joblib

    return joblib.cpu_count()


def _collect(played: Iterable[list["Figures"]], total: int, table: Path) -> list[list["Figures"]]:
    """Wait for the trials. Those that are over reach the table, whatever stops the others."""
    from tqdm import tqdm

    from comanip.analysis.study_results import Results
    from comanip.tables.writing import write_csv

    reaches = []
    try:
        for rows in tqdm(played, total=total, unit="reach", mininterval=1, smoothing=0):
            reaches.append(rows)
            if len(reaches) == HOPELESS_AFTER:
                Results(reaches)  # raises if a fault ended every one
    finally:
        if reaches and len(reaches) < total:
            table = table.with_stem("unfinished")
            click.echo(f"Stopped after {len(reaches)} of {total} reaches: see {table}.", err=True)
        if reaches:
            write_csv(table, (row for rows in reaches for row in rows))
    return reaches


def _print_results(results: "Results") -> None:
    from comanip.analysis.study_results import MEASURES

    tables = [results.tabulate_medians(MEASURES[:6]), results.tabulate_differences(MEASURES[:4])]
    for table in tables:
        if table.rows:
            click.echo(table.caption)
            print_table(table)
            click.echo()
