"""The `comanip` command. A sub-command's module is imported only when it runs."""

import importlib
from typing import Any

import click

from comanip import __version__
from comanip.errors import ComanipError

SUMMARIES = {
    "demo": "Run the nodes with a simulated arm and person.",
    "plan": "Plan one reach from the ready pose.",
    "infer": "Estimate the goals of the reaches in a file.",
    "fit": "Fit a profile to recorded reaches or bags.",
    "study": "Compare strategies in closed loop on recorded reaches.",
    "replay": "Analyse bags: trials, estimates, report and tables.",
    "reproduce": "Report the paper's simulation studies, and the likeness to people.",
    "calibrate": "Find this arm's friction, inertia and delay.",
    "doctor": "Check a live system, and say how to mend it.",
    "operate": "Run an experiment from the terminal.",
    "cue": "Show a participant each trial's goal, in large type.",
    "bench": "Measure speed against the reference and the peers.",
}


class Commands(click.Group):
    """Finds each command in the module of its name, and reports our errors in one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            return None
        return getattr(importlib.import_module(f"comanip.cli.{cmd_name}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ComanipError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """A Franka arm that carries things with a person."""
