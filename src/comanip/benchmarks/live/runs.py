"""The nodes of a checkout, run as on hardware, around this checkout's simulated robot."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from comanip.benchmarks.rows import Run
from comanip.errors import SetupError
from comanip.ros.bringup.system import STAGE_NODES, describe_nodes
from comanip.ros.clients.live_run import LiveRun, start_live_run
from comanip.ros.runtime.options import NodeOptions

MAX_LOAD = 33  # % of a core
MAX_MEMORY = 400  # MB
STALL = 120.0  # s without progress
# The robot keeps to the wall clock, and waits for nobody.
CONDITIONS = {"task.name": "sync", "sim.patience": 0.0, "sim.speed": 1.0, "robot.payload_mass": 1.5}


@dataclass(frozen=True)
class Usage:
    """Of the four nodes together, at one moment."""

    time: float  # s
    cpu: float  # s
    memory: float  # bytes; a shared library counts once for each node
    shared_memory: float  # bytes; it is divided among the processes that use it

    @classmethod
    def of(cls, run: LiveRun) -> "Usage":
        nodes = [psutil.Process(run.nodes.processes[name].pid) for name in STAGE_NODES]
        cpu, now = sum(sum(node.cpu_times()[:2]) for node in nodes), time.monotonic()
        sizes = [node.memory_full_info() for node in nodes]
        return cls(now, cpu, sum(size.rss for size in sizes), sum(size.pss for size in sizes))

    def load_since(self, earlier: "Usage") -> float:
        """In % of a core."""
        return 100 * (self.cpu - earlier.cpu) / (self.time - earlier.time)


@contextlib.contextmanager
def start_nodes(
    run: Run, values: Mapping[str, Any], environment: Mapping[str, str] | None = None
) -> Iterator[LiveRun]:
    """With the watchdog and the recorder, as a launch starts them."""
    people = {"sim.seed": run.seed, "sim.reaches": str(run.reaches or "")}
    config = run.config.with_values({**CONDITIONS, **people, **values})
    with tempfile.TemporaryDirectory() as folder:
        options = NodeOptions(description_topic="robot_description", record=f"{folder}/bag")
        specs = describe_nodes(config, options, sim_time=False, extra=("simulator",))
        (robot,) = [spec for spec in specs if spec.name == "simulator"]
        specs.remove(robot)
        # A real robot has a computer of its own, so the simulator keeps its usual priority.
        usual = {"task.priority": run.config.task.priority}
        robot = replace(robot, parameters=robot.parameters | usual)
        with start_live_run([robot], config, Path(folder, "logs")) as live:
            live.nodes.environment |= {**run.environment, **(environment or {})}
            for spec in specs:  # Another checkout may not know this simulator's parameters.
                known = {k: v for k, v in spec.parameters.items() if not k.startswith("sim.")}
                known["task.strategy"] = config.task.strategy
                live.nodes.start([replace(spec, parameters=known)])
            yield live


@contextlib.contextmanager
def two_cores_and_one_busy() -> Iterator[None]:
    """For this process and all that it starts, one of which computes without end."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(usual)[:2])
    endless = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**6))"
    try:
        with subprocess.Popen([sys.executable, "-c", endless], start_new_session=True) as busy:
            try:
                yield
            finally:
                busy.kill()
    finally:
        os.sched_setaffinity(0, usual)


def require_progress(in_time: bool, problem: str = "") -> None:
    if not in_time:
        raise SetupError(
            f"The nodes made no progress for {STALL:g} s: try `comanip demo`. {problem}".strip()
        )
