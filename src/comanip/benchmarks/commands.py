"""Whole commands by the wall clock, start-up included, on small and on large inputs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from comanip.benchmarks.rows import Row, Run
from comanip.errors import SetupError
from comanip.sim.people.intent import STEP, draw_reach
from comanip.tables.reach import Reach
from comanip.tables.reach_files import write_reaches

PLAN = "plan --by 0.2 0.1 -0.1 --width 0.02"
# A name, the arguments, and whether a quick run has it. {out} is a new path each time.
COMMANDS = (
    ("--help", "--help", True),
    ("plan", PLAN, True),
    ("plan, 500 steps", f"{PLAN} --set planner.steps=500", False),
    ("plan --solver reference", f"{PLAN} --solver reference", True),
    ("infer, 20 reaches", "infer 20.csv", True),
    ("infer, 2,000 reaches", "infer 2000.csv", False),
    ("fit, 20 reaches", "fit 20.csv --out {out}", True),
    ("fit, 2,000 reaches", "fit 2000.csv --out {out}", False),
    ("study, 2 reaches, all strategies", "study 20.csv --trials 2 --out {out}", True),
    ("study, 20 reaches, all strategies", "study 20.csv --out {out}", False),
    ("reproduce", "reproduce --out {out}", False),
    ("doctor --help", "doctor --help", True),
    ("operate --help", "operate --help", True),
)
DEMO_TRIALS = (1, 10)


def measure(run: Run) -> Iterator[Row]:
    """With the default configuration. A first call that is not timed fills the code cache."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (20,) if run.quick else (20, 2000):
            write_reaches(folder / f"{count}.csv", _make_reaches(run, count))
        for title, arguments, is_quick in COMMANDS:
            if is_quick or not run.quick:
                repeats = run.count(5, 1) if is_quick else 1
                if arguments.startswith("plan"):
                    _time(arguments, folder)
                yield Row.of(title, "s", [_time(arguments, folder) for _ in range(repeats)])
        seconds = _time(PLAN, folder, COMANIP_CACHE=str(folder / "cache"))
        yield Row("plan, with nothing compiled yet", "s", seconds, at_most=30)
        yield Row("plan, with no compiler", "s", _time(PLAN, folder, CC="false"))
        for trials in DEMO_TRIALS[: run.count(2, 1)]:
            size = f"{trials} trial{'s' * (trials > 1)}"
            demo = f"demo --task sync --trials {trials} --out demo{trials}"
            yield Row(f"demo, {size}", "s", _time(demo, folder))
            yield Row(
                f"replay, {size}", "s", _time(f"replay demo{trials}/bag --out {{out}}", folder)
            )


def _time(arguments: str, folder: Path, **environment: str) -> float:
    words = arguments.format(out=f"out{len(list(folder.iterdir()))}").split()
    began = time.perf_counter()
    result = subprocess.run(
        [sys.executable, "-m", "comanip", *words],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise SetupError(f"`comanip {words[0]}` failed: {result.stderr.strip()[-400:]}")
    return time.perf_counter() - began


def _make_reaches(run: Run, count: int) -> list[Reach]:
    """Drawn from the user's recordings or, without any, like the simulated person's at 100 Hz."""
    random = np.random.default_rng(run.seed)
    recorded = run.config.read_reaches(run.reaches) if run.reaches else []
    reaches = []
    for index in range(count):
        if recorded:
            one = recorded[random.integers(len(recorded))]
            t, position, goal, width = one.t, one.position, one.goal, one.width
        else:
            yaw, width = (
                random.uniform(0, 2 * np.pi),
                float(random.choice([0.005, 0.01, 0.02, 0.04])),
            )
            goal = random.choice([0.09, 0.22, 0.35]) * np.array([np.cos(yaw), np.sin(yaw), 0])
            position = np.pad(draw_reach(goal, width, random).position[::10], ((20, 0), (0, 0)))
            t = np.arange(len(position), dtype=np.float64) * (10 * STEP)
        reaches.append(Reach(str(index // 200), str(index), t, position, goal, width))
    return reaches
