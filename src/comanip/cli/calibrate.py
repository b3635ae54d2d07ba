"""`comanip calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import yaml

from comanip.cli.doctor import namespace_option
from comanip.cli.options import config_options, json_option, print_json
from comanip.config import CONFIG_VERSION, Config, flatten
from comanip.folders import new_file

if TYPE_CHECKING:
    from comanip.control.calibration.fit import Calibration


@click.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="calibration.yaml",
    metavar="FILE",
    help="A new parameter file. Default: calibration.yaml.",
)
@click.option("--sim", is_flag=True, help="Calibrate the simulated arm, with no running system.")
@namespace_option
@json_option
@config_options
def calibrate(config: Config, out: Path, sim: bool, namespace: str, as_json: bool) -> None:
    """Find this arm's friction, inertia and delay, and write them to a parameter file.

    The running system's arm, which must be armed and ready, sways for 20 s within 25 cm of
    its place. Keep that space clear. Ctrl-C, `stop` or a push ends the motion.

    The file also holds the parameters that the system was launched with, so it can take the
    place of your own file.
    """
    with new_file(out) as draft:  # so that a file that cannot be written is refused first
        calibration, config = _simulate(config) if sim else _move_the_arm(config, namespace)
        parameters = _list_departures(config) | calibration.parameters
        document = {"/**": {"ros__parameters": parameters}}
        draft.write_text(
            yaml.safe_dump(document, sort_keys=False, default_flow_style=None), encoding="utf-8"
        )
    if as_json:
        errors = {"error": calibration.error, "uncalibrated_error": calibration.uncalibrated_error}
        print_json({"file": str(out), "parameters": calibration.parameters, **errors})
        return
    for name, value in calibration.parameters.items():
        click.echo(f"{name}: {value}")
    click.echo(
        f"On motion that was not fitted, the force at the hand is predicted to "
        f"{calibration.error:.1f} N RMS; uncalibrated, to {calibration.uncalibrated_error:.1f} N.\n"
        f"Wrote {out}. Launch with config:={out}, or give --config {out}."
    )


def _simulate(config: Config) -> tuple["Calibration", Config]:
    from comanip.sim.calibration import run_calibration

    return run_calibration(config), config


def _move_the_arm(config: Config, namespace: str) -> tuple["Calibration", Config]:
    from comanip.ros.clients.live_run import divert_stdout
    from comanip.ros.clients.session import join_system

    with divert_stdout(), join_system("calibrate", namespace, config) as node:
        from comanip.ros.clients.calibration import calibrate_live

        click.echo("Calibrating: keep clear of the arm. Ctrl-C stops it.", err=True)
        return calibrate_live(node)


def _list_departures(config: Config) -> dict[str, Any]:
    defaults = flatten(Config())
    changed = {name: value for name, value in flatten(config).items() if value != defaults[name]}
    return changed | {"config_version": CONFIG_VERSION}
