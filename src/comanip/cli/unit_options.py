"""The options of the commands that read reach files."""

import functools
from collections.abc import Callable
from typing import Any

import click

from comanip.tables.units import LENGTH_UNITS, TIME_UNITS


def unit_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --length-unit and --time-unit; pass `units`, the keywords of `read_reaches`."""

    @click.option(
        "--length-unit",
        type=click.Choice(list(LENGTH_UNITS)),
        default="m",
        help="Of a reach file's columns whose heading names none. Default: m.",
    )
    @click.option(
        "--time-unit",
        type=click.Choice(list(TIME_UNITS)),
        default="s",
        help="Likewise. Default: s.",
    )
    @functools.wraps(command)
    def with_units(length_unit: str, time_unit: str, **options: Any) -> None:
        command(units={"length_unit": length_unit, "time_unit": time_unit}, **options)

    return with_units
