"""The same rows for another checkout, such as an earlier release, in the same run."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

from comanip.benchmarks.rows import Row, Run
from comanip.errors import InputError, SetupError


def find_source(checkout: Path) -> Path:
    if not (checkout / "src/comanip/__init__.py").is_file():
        raise InputError(f"{checkout} is not a checkout of comanip: it has no src/comanip.")
    return (checkout / "src").resolve()


def measure_other(name: str, group: ModuleType, run: Run, source: Path) -> dict[str, float]:
    """Each row's median, by its name.

    A group that only starts processes starts the other checkout's. For the rest, the other
    checkout runs its own group of that name.
    """
    other = dataclasses.replace(run, source=source)
    if getattr(group, "RUNS_ANY_CHECKOUT", False):
        rows: list[Row] = list(group.measure(other))
        return {row.name: row.median for row in rows}
    command = [sys.executable, "-m", "comanip", "bench", name, "--json", f"--seed={run.seed}"]
    command += ["--quick"] * run.quick + [f"--reaches={run.reaches}"] * bool(run.reaches)
    done = subprocess.run(command, env=os.environ | other.environment, stdout=subprocess.PIPE)
    if done.returncode:
        raise SetupError(f"The group {name} failed in {source.parent}: its message is above.")
    return {row["name"]: row["median"] for row in json.loads(done.stdout)["rows"]}
