"""`comanip operate`."""

import contextlib
import signal
import sys
import threading
import time
from typing import TYPE_CHECKING, Any

import click

from comanip.cli.console import Console, describe_setting, describe_trial
from comanip.cli.doctor import namespace_option
from comanip.config import Config
from comanip.errors import ComanipError
from comanip.messages import Release
from comanip.ros.clients.session import join_system

if TYPE_CHECKING:
    from comanip.ros.clients.experiment import ExperimentClient

REFRESH_PERIOD = 0.2  # s
LEAVING = ("quit", "exit")


@click.command()
@namespace_option
def operate(namespace: str) -> None:
    """Run an experiment from the terminal. Type `help` there.

    Enter alone stops the motion, and Ctrl-C disarms the arm, as leaving does. Piped lines are
    carried out in turn, up to the first that fails, and leave the arm as they set it.
    """
    with join_system("operate", namespace, Config()) as node:
        from comanip.ros.clients.experiment import ExperimentClient

        client = ExperimentClient(node, _report_fault)
        with client.serving():
            client.connect()
            console = Console(client)
            if sys.stdin.isatty():
                _converse(client, console)
            else:
                for line in filter(str.strip, sys.stdin):
                    if line.strip().lower() in LEAVING:
                        break
                    click.echo(console.obey(line))


def _converse(client: "ExperimentClient", console: Console) -> None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.patch_stdout import patch_stdout

    from comanip.control.strategies.registry import BUILT_IN

    watcher = _Watcher(client)
    session: PromptSession[str] = PromptSession(
        "> ",
        completer=WordCompleter([*console.words, "quit", *BUILT_IN]),
        complete_while_typing=False,
        bottom_toolbar=watcher.describe,
        refresh_interval=REFRESH_PERIOD,
    )
    click.echo(console.obey("help"))
    for number in (signal.SIGHUP, signal.SIGTERM):  # A closed terminal must disarm the arm too.
        signal.signal(number, lambda *_: sys.exit(1))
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
            if client.phase:
                _obey(console, "disarm")


def _obey(console: Console, line: str) -> None:
    try:
        print(console.obey(line))
    except (ComanipError, OSError) as error:
        print(click.style(str(error), fg="yellow"))


def _report_fault(release: Release) -> None:
    if release.fault:
        print(click.style(f"Disarmed. {release.cause}", fg="red"), file=sys.stderr)


class _Watcher(threading.Thread):
    """Keeps the status line fresh, and prints each trial's figures as it ends."""

    def __init__(self, client: "ExperimentClient") -> None:
        super().__init__(daemon=True)
        self.watching = True
        self._client = client
        self._status: dict[str, Any] | None = None

    def describe(self) -> str:
        phase = self._client.phase
        setting = f" | {describe_setting(self._status)}" if self._status else ""
        return f" {phase.value.upper() if phase else 'NO AUTHORITY: run comanip doctor'}{setting}"

    def run(self) -> None:
        shown = None
        while self.watching:
            with contextlib.suppress(ComanipError):  # The next word that needs it will say so.
                self._status = self._client.read_status()
                trial = self._status["last_trial"]
                if trial and trial["stamp"] != shown:
                    shown = trial["stamp"]
                    print(describe_trial(trial))
            time.sleep(REFRESH_PERIOD)
