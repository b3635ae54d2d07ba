"""`comanip doctor`."""

import re
import shutil
import textwrap

import click

from comanip.cli.options import config_options, json_option, print_json
from comanip.config import Config
from comanip.messages.findings import Finding, Level, are_passed
from comanip.ros.clients.live_run import divert_stdout
from comanip.ros.clients.session import join_system

COLOURS = {Level.OK: "green", Level.WARN: "yellow", Level.ERROR: "red", Level.UNJUDGED: "red"}
LEVEL_WIDTH, INDENT = 10, 31
LONG_COMMAND = re.compile(r" ?`(ros2 [^`]{40,})`[,.]? ?")  # It gets a line of its own, to copy.

namespace_option = click.option("--namespace", default="", help="The robot's ROS namespace.")


@click.command()
@namespace_option
@click.option("--joint-topic", help="Where the joint states are, if not on franka/joint_states.")
@click.option("--still", is_flag=True, help="Do not turn the wrist to try the controller.")
@json_option
@config_options
def doctor(
    config: Config, namespace: str, joint_topic: str | None, still: bool, as_json: bool
) -> None:
    """Check a live system, and say how to mend what is wrong. Arming runs the same checks.

    If comanip's nodes run, their configuration counts, and a disarmed arm's wrist is turned by
    about a degree and back. If not, the robot and its controller are checked against the
    configuration given here. The status is 1 if a check fails, or could not be judged.
    """
    with divert_stdout(), join_system("doctor", namespace, config) as node:
        from comanip.ros.clients.doctor import examine

        if joint_topic:
            node.options = node.options.model_copy(update={"joint_topic": joint_topic})
        findings = examine(node, probe=not still)
    sound = are_passed(findings)
    if as_json:
        checks = [
            {"check": one.check, "level": one.level.name.lower(), "message": one.message}
            for one in findings
        ]
        print_json({"ok": sound, "checks": checks})
    else:
        for finding in findings:
            _print(finding)
    if not sound:
        raise click.exceptions.Exit(1)


def _print(finding: Finding) -> None:
    width = max(shutil.get_terminal_size((100, 0)).columns - INDENT, 40)
    lines = []
    for number, part in enumerate(LONG_COMMAND.split(finding.message)):
        prose = textwrap.wrap(part, width, break_long_words=False, break_on_hyphens=False)
        lines += [f"  {part}"] if number % 2 else prose
    level = click.style(finding.level.name.lower().ljust(LEVEL_WIDTH), fg=COLOURS[finding.level])
    click.echo(
        level + finding.check.ljust(INDENT - LEVEL_WIDTH) + ("\n" + INDENT * " ").join(lines)
    )
