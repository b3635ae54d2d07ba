"""Measurements of the live nodes, each in a process of its own as `ros2 launch` starts them."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

from comanip import messages as m
from comanip.benchmarks.live.swinging_arm import SAMPLE_PERIOD, SwingingArm
from comanip.benchmarks.live.timing import STALL, LiveTiming
from comanip.config import Config
from comanip.control.safety.liveness import WATCHED_NODES
from comanip.errors import SetupError
from comanip.ros.bringup.system import STAGE_NODES, describe_nodes, describe_simulation
from comanip.ros.clients.live_run import LiveRun, start_live_run
from comanip.ros.runtime.options import NodeOptions

MAX_LOAD = 60  # % of a core
MAX_MEMORY = 800  # MB


@dataclass(frozen=True)
class Usage:
    """Of the four nodes together. `memory` counts a shared library once for each node."""

    seconds: float  # of joint states so far
    cpu: float  # s
    memory: float  # bytes

    @classmethod
    def of(cls, run: LiveRun, seconds: float) -> "Usage":
        nodes = [psutil.Process(run.nodes.processes[name].pid) for name in STAGE_NODES]
        cpu = sum(sum(node.cpu_times()[:2]) for node in nodes)
        return cls(seconds, cpu, sum(node.memory_info().rss for node in nodes))

    def load_since(self, earlier: "Usage") -> float:
        """The share of a core."""
        return (self.cpu - earlier.cpu) / (self.seconds - earlier.seconds)


def time_start(config: Config, cold: bool) -> tuple[float, float]:
    """Seconds until every node is at work, and until the simulated arm is armed and ready."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {"COMANIP_CACHE": cache} if cold else {}
        began = time.monotonic()
        with mock.patch.dict(os.environ, environment), _simulate(config) as run:
            heard: set[object] = set()
            kind: type
            for kind in (m.Heartbeat, m.Phase):
                run.observer.listen(kind, heard.add)
            for kind in (m.State, m.Command):
                run.observer.listen(kind, lambda message: heard.add(type(message)))
            at_work = {m.State, m.Command, *map(m.Heartbeat, WATCHED_NODES)}
            _require(run.wait(lambda: heard >= at_work, STALL))
            started = time.monotonic() - began
            _require(run.wait(lambda: m.Phase.READY in heard, STALL))
            return started, time.monotonic() - began


def time_trials(
    config: Config, trials: int, advance: Callable[[], object]
) -> tuple[LiveTiming, Usage, Usage]:
    """Simulated trials, with the usage after the first and the last. The recorder runs too."""
    with _simulate(config.with_values({"sim.trials": trials, "task.name": "sync"})) as run:
        timing, usage, more = LiveTiming(run), [], True
        while more:
            more = timing.follow_trial()
            usage.append(Usage.of(run, timing.samples * SAMPLE_PERIOD))
            advance()
    return timing, usage[0], usage[-1]


def run_long(config: Config, trials: int, advance: Callable[[], object]) -> list[Usage]:
    """The usage after each of many short trials, fed in as fast as the nodes take them."""
    config = config.with_values({"task.name": "sync"})
    specs = describe_nodes(config, NodeOptions(command_controller=False), sim_time=True)
    with tempfile.TemporaryDirectory() as logs, start_live_run(specs, config, Path(logs)) as run:
        arm, usage = SwingingArm(run), list[Usage]()
        deadline = time.monotonic() + STALL
        while len(usage) < trials:
            run.nodes.check()
            _require(time.monotonic() < deadline)
            if arm.play_trial():
                usage.append(Usage.of(run, arm.now))
                deadline = time.monotonic() + STALL
                advance()
    return usage


@contextlib.contextmanager
def _simulate(config: Config) -> Iterator[LiveRun]:
    with tempfile.TemporaryDirectory() as folder:
        specs = describe_simulation(config, str(Path(folder, "bag")))
        with start_live_run(specs, config, Path(folder, "logs")) as run:
            yield run


def _require(in_time: bool) -> None:
    if not in_time:
        raise SetupError(f"The nodes made no progress for {STALL:g} s: try `comanip demo`.")
