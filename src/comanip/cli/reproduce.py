"""`comanip reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from tqdm import tqdm

from comanip.cli.options import EXISTING_FILE, config_options, json_option, out_option, print_json
from comanip.cli.plot_options import plot_options
from comanip.cli.reach_options import reach_options
from comanip.cli.text_tables import print_table
from comanip.config import Config
from comanip.errors import InputError
from comanip.folders import make_result_folder

if TYPE_CHECKING:
    from comanip.analysis.reports.page import Table
    from comanip.analysis.reports.plots import PlotFiles


@click.command()
@click.argument("file", required=False, type=EXISTING_FILE)
@click.option(
    "--folds",
    type=click.IntRange(2, 100),
    help="Also cross-validate the motor fit, with FILE's subjects dealt into this many groups.",
)
@reach_options
@plot_options
@out_option
@json_option
@config_options
def reproduce(
    file: Path | None,
    folds: int | None,
    plot_files: "PlotFiles | None",
    out: Path | None,
    as_json: bool,
    config: Config,
) -> None:
    """Report the paper's simulation studies, and lay its model and ours over recorded people.

    FILE is a reach file. Without one, the people are the shipped medians of the six whom the
    default profile is fitted to.
    """
    if folds and not file:
        raise InputError("--folds needs recordings. Name a reach file with a subject column.")

    from comanip.analysis.reproduce import report, studies
    from comanip.analysis.reproduce.likeness import cross_validate
    from comanip.analysis.reproduce.people import load_shipped_people, summarise_people

    config.load_profile()
    width = config.inference.width
    reaches = config.read_reaches(file) if file else []
    people = summarise_people(reaches, width, file.name) if file else load_shipped_people()
    held_out = cross_validate(reaches, width, folds, config.planner) if folds else ()
    path = make_result_folder(out, "reproduce") / "report.html"
    with tqdm(total=studies.STAGES + (folds or 0) + 1, desc="Studies", leave=False) as bar:
        results = studies.run_studies(config, people, held_out, bar.update)
        report.write_report(path, results, plot_files)
        bar.update()

    if as_json:
        print_json(studies.describe_results(results) | {"report": str(path)})
        return
    click.echo(click.wrap_text(report.describe_people(people), 100))
    _print_with_caption(report.tabulate_likeness(results))
    if results.folds:
        _print_with_caption(report.tabulate_folds(results))
    click.echo(f"\nReport: {path}")


def _print_with_caption(table: "Table") -> None:
    click.echo()
    print_table(table)
    click.echo(click.wrap_text(table.caption, 100))
