"""Starting nodes as processes, and leaving none behind."""

import contextlib
import ctypes
import functools
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from comanip.errors import SetupError
from comanip.ros.bringup.system import NodeSpec

PR_SET_PDEATHSIG = 1
STOP_TIMEOUT = 10.0  # s for a node to end by itself
# `authority` lets go while there is state to do it with, and the recorder sees it all.
STOP_FIRST, STOP_LAST = ("authority", "watchdog"), ("recorder",)


class NodeProcesses:
    """The processes of a set of nodes. Each writes its output to `<logs>/<name>.log`."""

    def __init__(self, environment: Mapping[str, str], logs: Path) -> None:
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.environment = {**environment, "ROS_LOG_DIR": str(logs / "ros")}
        self._logs = logs
        self._lines_read: Counter[str] = Counter()
        logs.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> "NodeProcesses":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, specs: Iterable[NodeSpec]) -> None:
        for spec in specs:
            with (self._logs / f"{spec.name}.log").open("ab") as log:
                self.processes[spec.name] = subprocess.Popen(
                    spec.command,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # Ctrl-C reaches us alone, and we keep the order.
                    preexec_fn=functools.partial(_end_with, os.getpid()),
                )

    def log(self, name: str) -> str:
        return (self._logs / f"{name}.log").read_text(errors="replace")

    def read_news(self) -> list[str]:
        """What the nodes have written since the last call, other than routine information."""
        news = []
        for name in self.processes:
            *lines, _unfinished = self.log(name).split("\n")
            news += lines[self._lines_read[name] :]
            self._lines_read[name] = len(lines)
        return [line for line in news if line.strip() and not line.startswith("[INFO]")]

    def check(self) -> None:
        """Raise if a node has ended, with its last words."""
        for name, process in self.processes.items():
            if process.poll() is not None:
                last_words = "\n".join(self.log(name).splitlines()[-12:])
                raise SetupError(
                    f"The node {name} ended with status {process.returncode}. "
                    f"Its log is in {self._logs}.\n{last_words}"
                )

    def stop(self, keep: Collection[str] = ()) -> None:
        ending = self.processes.keys() - set(keep)
        with _deaf_to_ctrl_c():
            for names in (STOP_FIRST, ending - {*STOP_FIRST, *STOP_LAST}, STOP_LAST):
                _stop_together([self.processes.pop(name) for name in names if name in ending])


def _stop_together(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
    deadline = time.monotonic() + STOP_TIMEOUT
    for process in processes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(max(0.0, deadline - time.monotonic()))
        # The group also holds what the node started, such as a compiler or a window.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _end_with(parent: int) -> None:
    """Have Linux stop this process when its parent ends, even by SIGKILL."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != parent:
        os._exit(1)
