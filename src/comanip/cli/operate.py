"""`comanip operate`."""

import contextlib
import functools
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from comanip.cli.console import Console, describe_trial
from comanip.cli.doctor import namespace_option
from comanip.cli.options import EXISTING_FILE, json_option, print_json
from comanip.cli.protocol_console import ProtocolConsole
from comanip.cli.text_tables import make_printable, print_table
from comanip.config import Config
from comanip.errors import ComanipError
from comanip.experiment.controls import Status
from comanip.experiment.journal import Journal, open_journal
from comanip.experiment.protocol import read_protocol
from comanip.messages import Release
from comanip.ros.clients.session import join_system

if TYPE_CHECKING:
    from comanip.ros.clients.experiment import ExperimentClient

REFRESH_PERIOD = 0.2  # s
LEAVING = ("quit", "exit")


@click.command()
@click.option("--protocol", "file", type=EXISTING_FILE, help="Walk through this protocol.")
@click.option(
    "--participant",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="Whose turn it is, from 1. The same number resumes where it left off.",
)
@click.option("--list", "only_list", is_flag=True, help="Show their trials, and run nothing.")
@namespace_option
@json_option
def operate(
    file: Path | None, participant: int | None, only_list: bool, namespace: str, as_json: bool
) -> None:
    """Run an experiment from the terminal. Type `help` there.

    Enter alone stops the motion, and Ctrl-C disarms the arm, as leaving does. Piped lines are
    carried out in turn, up to the first that fails, and leave the arm as they set it. With --json
    each line's answer is a line of JSON.
    """
    if (file is None) != (participant is None) or (only_list and not file):
        raise click.UsageError("Give --protocol FILE and --participant N together.")
    protocol = read_protocol(file) if file else None
    if protocol and participant and only_list:
        return _list_trials(Journal(protocol, participant), as_json)
    script = as_json or not sys.stdin.isatty()
    show = functools.partial(_show, to_error=as_json)
    for number in (signal.SIGHUP, signal.SIGTERM):  # A closed terminal must disarm the arm too.
        signal.signal(number, lambda *_: sys.exit(1))
    with contextlib.ExitStack() as stack:
        node = stack.enter_context(join_system("operate", namespace, Config()))
        from comanip.ros.clients.experiment import ExperimentClient

        client = ExperimentClient(node, _report_fault)
        stack.enter_context(client.serving())
        client.connect()
        if protocol and participant:
            journal = stack.enter_context(open_journal(protocol, participant))
            console: Console = ProtocolConsole(client, script, protocol, journal, show)
            stack.callback(_disarm, client, console, show)
        else:
            console = Console(client, script)
            if not script:
                stack.callback(_disarm, client, console, show)
        if not script:
            show(console.obey("help"))
        if isinstance(console, ProtocolConsole):
            show(console.conductor.describe_next())
        return _follow_script(client, console, as_json) if script else _converse(client, console)


def _follow_script(client: "ExperimentClient", console: Console, as_json: bool) -> None:
    conductor = console.conductor if isinstance(console, ProtocolConsole) else None
    for line in map(str.strip, sys.stdin):
        line = line.removeprefix("\ufeff")
        if not line or line.startswith("#"):
            continue
        # `yes go |` confirms every block, and has no end of its own.
        is_over = conductor and not conductor.journal.pending and line.lower() == "go"
        if is_over or line.lower() in LEAVING:
            return
        answer = console.obey(line)
        if as_json:
            print_json({"line": line, "answer": answer, "status": client.read_status()})
        else:
            _show(answer)


def _converse(client: "ExperimentClient", console: Console) -> None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.patch_stdout import patch_stdout

    from comanip.control.strategies.registry import BUILT_IN

    watcher = _Watcher(client, console)
    session: PromptSession[str] = PromptSession(
        "> ",
        completer=WordCompleter([*console.words, "quit", *BUILT_IN]),
        complete_while_typing=False,
        bottom_toolbar=watcher.describe,
        refresh_interval=REFRESH_PERIOD,
    )
    with patch_stdout(raw=True):
        watcher.start()
        try:
            while True:
                try:
                    line = session.prompt().strip() or "stop"
                    if line.lower() in LEAVING:
                        return
                    _obey(console, line)
                except KeyboardInterrupt:
                    _obey(console, "disarm")
        except EOFError:
            return
        finally:
            watcher.watching = False


def _disarm(client: "ExperimentClient", console: Console, show: Callable[[str], object]) -> None:
    if client.phase:
        _obey(console, "disarm", show)


def _show(text: str, to_error: bool = False) -> None:
    printable = "\n".join(map(make_printable, text.split("\n")))
    print(printable, file=sys.stderr if to_error else sys.stdout, flush=True)


def _obey(console: Console, line: str, show: Callable[[str], object] = _show) -> None:
    try:
        show(console.obey(line))
    except (ComanipError, OSError) as error:
        print(click.style(make_printable(str(error)), fg="yellow"), file=sys.stderr)


def _report_fault(release: Release) -> None:
    if release.fault:
        print(click.style(f"Disarmed. {make_printable(release.cause)}", fg="red"), file=sys.stderr)


def _list_trials(journal: Journal, as_json: bool) -> None:
    from comanip.analysis.reports.page import Table

    states = dict.fromkeys(journal.counted, "done") | dict.fromkeys(journal.discarded, "discarded")
    trials: list[dict[str, Any]] = [
        asdict(trial.cue)
        | {"condition": trial.condition, "attempt": journal.attempts[trial.cue.trial]}
        | {"state": states.get(trial.cue.trial, "pending")}
        for trial in journal.trials
    ]
    if as_json:
        return print_json({"participant": journal.participant, "trials": trials})
    rows = [
        [
            *(str(trial[key]) for key in ("trial", "block", "condition", "goal", "state")),
            *("practice" * trial["practice"], f"{1e3 * trial['width']:g}"),
        ]
        for trial in trials
    ]
    headings = ["Trial", "Block", "Condition", "Goal", "State", "", "Width (mm)"]
    return print_table(Table(headings, rows, labels=6))


class _Watcher(threading.Thread):
    """Keeps the status line fresh, and prints each trial's figures unless a protocol does."""

    def __init__(self, client: "ExperimentClient", console: Console) -> None:
        super().__init__(daemon=True)
        self.watching = True
        self._client, self._console = client, console
        self._status: Status | None = None

    def describe(self) -> str:
        phase = self._client.phase
        setting = f" | {self._console.describe_setting(self._status)}" if self._status else ""
        return f" {phase.value.upper() if phase else 'NO AUTHORITY: run comanip doctor'}{setting}"

    def run(self) -> None:
        shown = None
        while self.watching:
            with contextlib.suppress(ComanipError):  # The next word that needs it will say so.
                self._status = self._client.read_status()
                trial = self._status["last_trial"]
                is_ours = not isinstance(self._console, ProtocolConsole)
                if is_ours and trial and trial["stamp"] != shown:
                    shown = trial["stamp"]
                    _show(describe_trial(trial))
            time.sleep(REFRESH_PERIOD)
