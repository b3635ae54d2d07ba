"""The options that several commands share."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from comanip.config import load_config
from comanip.default_file import find_default_file
from comanip.errors import ConfigError, InputError
from comanip.yaml_files import parse_yaml

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new or empty folder for the results. Default: a new one under runs/.",
)


def raw_config_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config, --profile and --set; pass `config_files` and the dotted `overrides`."""

    @click.option(
        "--config", "config_files", type=EXISTING_FILE, multiple=True, help="A parameter file."
    )
    @click.option("--profile", type=EXISTING_FILE, help="A profile from `comanip fit`.")
    @click.option(
        "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Set one parameter."
    )
    @functools.wraps(command)
    def with_overrides(
        profile: Path | None,
        assignments: tuple[str, ...],
        preset: dict[str, Any] | None = None,  # from the options of a decorator above this one
        **options: Any,
    ) -> None:
        overrides = dict(map(_parse_assignment, assignments)) | (preset or {})
        if profile:
            overrides["profile"] = str(profile.resolve())
        command(overrides=overrides, **options)

    return with_overrides


def config_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config, --profile and --set; pass the `config` that they make."""

    @raw_config_options
    @functools.wraps(command)
    def with_config(
        config_files: tuple[Path, ...], overrides: dict[str, Any], **options: Any
    ) -> None:
        config = load_config(find_default_file(), *config_files, overrides=overrides)
        command(config=config, **options)

    return with_config


def print_json(result: object) -> None:
    """Print strict JSON. Arrays become lists, and a number that is not finite becomes null."""
    loose = json.dumps(result, default=lambda array: array.tolist())
    click.echo(json.dumps(json.loads(loose, parse_constant=lambda _: None)))


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, as in task.name=handover, not {assignment!r}.")
    return name.strip(), parse_yaml(value, f"--set {assignment[:80]}", ConfigError) if value else ""
