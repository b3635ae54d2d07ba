"""The options of the commands that read reach files."""

import functools
from collections.abc import Callable
from typing import Any

import click

from comanip.settings.reach_file import ReachFileSettings
from comanip.tables.units import LENGTH_UNITS, TIME_UNITS


def reach_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that set `reach_file.*`. It stands above the decorator that adds --set."""

    @click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME=HEADING",
        help="Where the reach file has one of our columns, as in t=globalTime. May be repeated.",
    )
    @click.option("--marker", metavar="NAME", help="Which of the file's markers is the hand.")
    @click.option("--rate", type=float, metavar="HZ", help="For a file with frames but no times.")
    @click.option(
        "--length-unit",
        type=click.Choice(list(LENGTH_UNITS)),
        help="Of the columns for which the file states none. Default: m.",
    )
    @click.option("--time-unit", type=click.Choice(list(TIME_UNITS)), help="Likewise. Default: s.")
    @functools.wraps(command)
    def with_reach_file(**options: Any) -> None:
        given = {f"reach_file.{key}": options.pop(key) for key in ReachFileSettings.model_fields}
        command(preset={name: v for name, v in given.items() if v not in (None, ())}, **options)

    return with_reach_file
