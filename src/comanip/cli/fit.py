"""`comanip fit`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np
from tqdm import tqdm

from comanip.cli.options import EXISTING_FILE, json_option, print_json, raw_config_options
from comanip.cli.reach_options import reach_options
from comanip.config import Config, load_config, read_parameter_file
from comanip.errors import InputError
from comanip.folders import check_unused
from comanip.inference.profile import save_profile
from comanip.tables.reach import Reach

if TYPE_CHECKING:
    from comanip.inference.fitting.profile import Comparison

NOTICEABLE = 0.03  # a smaller change of an error counts as none


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="profile.yaml",
    help="The new profile. An existing file is never overwritten. Default: profile.yaml.",
)
@click.option("--subject", "subjects", multiple=True, help="Fit this subject's reaches alone.")
@click.option(
    "--from-scratch", is_flag=True, help="Do not adapt a profile. Takes hundreds of reaches."
)
@click.option(
    "--transitions", type=EXISTING_FILE, help="Fit the transition model to this table of peaks."
)
@click.option("--no-check", is_flag=True, help="Skip the check on held-out reaches.")
@reach_options
@json_option
@raw_config_options
def fit(
    files: tuple[Path, ...],
    out: Path,
    subjects: tuple[str, ...],
    from_scratch: bool,
    transitions: Path | None,
    no_check: bool,
    as_json: bool,
    config_files: tuple[Path, ...],
    overrides: dict[str, Any],
) -> None:
    """Fit a profile to the reaches in FILES, which are reach files or bags.

    It adapts the shipped profile, or the one given with --profile. Ten to twenty reaches are enough
    for one operator. A reach's goal is taken from the goal columns, or else is where it ends.
    """
    from comanip.inference.fitting.profile import FOLDS, Check, cross_validate, fit_profile
    from comanip.inference.fitting.transition import read_transition_table

    check_unused(out)
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise InputError(f"Cannot write to the folder {out.parent}. Choose another --out.")
    config = load_config(*config_files, overrides=overrides)
    base, width = config.load_profile(), config.inference.width
    observed = config.inference.observation_time
    points = read_transition_table(transitions) if transitions else []
    for file in reversed(config_files):
        overrides = read_parameter_file(file) | overrides
    reaches = _choose(_read(files, config, overrides), subjects)

    fits = 1 if no_check else 1 + FOLDS
    form = "Fitting {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=fits, bar_format=form, leave=False, mininterval=0.5) as bar:

        def show(done: float) -> None:
            bar.update(min(done, fits - 1e-9) - bar.n)

        profile = fit_profile(reaches, base, width, from_scratch, points, show)
        people = len({reach.subject for reach in reaches})
        source = f"{len(reaches)} reaches of {people} {'person' if people == 1 else 'people'}"
        names = ", ".join(file.name for file in files[:3]) + (", …" if len(files) > 3 else "")
        save_profile(profile.model_copy(update={"source": f"{source} in {names}"}), out)
        check = Check([], None)
        if not no_check:
            check = cross_validate(
                reaches, base, config.inference, from_scratch, lambda s: show(1 + FOLDS * s)
            )

    if as_json:
        result = {"profile": str(out), "reaches": len(reaches), "subjects": people}
        print_json(
            result
            | {"held_out": list(map(asdict, check.comparisons))}
            | {"verdict": _judge(check.comparisons)}
            | {"observation_time": observed, "better_observation_time": check.better_time}
        )
        return
    click.echo(f"Fitted {source}.")
    if profile.transition == base.transition:
        click.echo("The transition model is kept: it takes 15 reaches of one distance and width.")
    _print_checks(check.comparisons)
    if check.better_time is not None:
        gain = "be more accurate" if check.better_time > observed else "leave more to help with"
        click.echo(
            f"An estimate at {check.better_time:g} s would {gain} than one at {observed:g} s: "
            f"set inference.observation_time to {check.better_time:g}."
        )
    click.echo(f"\nWrote {out}. Use it with --profile {out}, or profile:={out.resolve()}")


def _read(files: tuple[Path, ...], config: Config, overrides: dict[str, Any]) -> list[Reach]:
    from comanip.analysis.bags.files import is_bag

    files = tuple({file.resolve(): file for file in files}.values())
    reaches = [reach for file in files if not is_bag(file) for reach in config.read_reaches(file)]
    if bags := [file for file in files if is_bag(file)]:
        from comanip.analysis.bags.reaches import read_bag_reaches

        reaches += read_bag_reaches(bags, overrides, lambda text: click.echo(text, err=True))
    return reaches


def _choose(reaches: list[Reach], subjects: tuple[str, ...]) -> list[Reach]:
    from comanip.inference.fitting.profile import MIN_REACHES, is_usable

    present = list(dict.fromkeys(reach.subject for reach in reaches))
    if missing := [subject for subject in subjects if subject not in present]:
        raise InputError(f"There is no subject {missing[0]}. There are: {', '.join(present[:30])}.")
    reaches = [reach for reach in reaches if not subjects or reach.subject in subjects]
    usable = [reach for reach in reaches if is_usable(reach)]
    rule = "A reach must set off at 3 cm/s, be 2 cm long or more, and end near its goal."
    if len(usable) < MIN_REACHES:
        raise InputError(
            f"A fit takes {MIN_REACHES} reaches or more, and {len(usable)} of these "
            f"{len(reaches)} can be used. {rule} Record about twenty."
        )
    if len(usable) < len(reaches):
        click.echo(f"Left out {len(reaches) - len(usable)} of {len(reaches)}. {rule}", err=True)
    return usable


def _judge(checks: "list[Comparison]") -> str | None:
    if not checks:
        return None
    change = np.mean([np.log((check.after + 1e-4) / (check.before + 1e-4)) for check in checks])
    return "better" if change < -NOTICEABLE else "worse" if change > NOTICEABLE else "no better"


def _print_checks(checks: "list[Comparison]") -> None:
    if not checks:
        return
    click.echo(f"\n{'On held-out reaches (median)':32}{'before':>9}{'after':>10}")
    for check in checks:
        click.echo(f"{check.name:32}{100 * check.before:6.1f} cm{100 * check.after:7.1f} cm")
    verdict = _judge(checks)
    advice = (
        "" if verdict == "better" else " Keep the profile that you had, or record more reaches."
    )
    click.echo(f"Held-out reaches got {verdict}.{advice}")
