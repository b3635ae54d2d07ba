"""Playing simulated trials through the live nodes, into one bag."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from comanip.config import Config
from comanip.errors import SetupError
from comanip.messages import Phase, Rest
from comanip.ros.bringup.system import describe_simulation
from comanip.ros.clients.live_run import LiveRun, start_live_run
from comanip.sim.status import STATUS, SimStatus

if TYPE_CHECKING:
    from comanip.ros.runtime.node import ComanipNode

TASK_GAP = 60.0  # s of simulated time between two runs, so that stamps never go back
NEWS_PERIOD = 0.2  # s
EXTRA = ("experiment",)  # for `comanip operate`


class StatusWatch:
    """The simulator's last word on its trials. Those of earlier simulators do not reach it."""

    def __init__(self, node: "ComanipNode") -> None:
        self.status: SimStatus | None = None
        self.subscription = node.listen(STATUS, self._note, depth=1)

    def _note(self, status: SimStatus) -> None:
        self.status = status

    def is_finished(self, operated: bool = False) -> bool:
        """Raises if a fault has stopped the trials, unless an operator can arm again."""
        if self.status and self.status.problem and not operated:
            raise SetupError(f"The trials stopped. {self.status.problem}")
        return bool(self.status and self.status.finished)


def play_demo(configs: Sequence[Config], bag: Path, logs: Path) -> None:
    """Each configuration gets new nodes. The recorder alone stays."""
    first = describe_simulation(configs[0], str(bag), EXTRA)
    with start_live_run(first, configs[0], logs) as run:
        rests: list[Rest] = []
        run.observer.listen(Rest, rests.append)
        domain = run.environment["ROS_DOMAIN_ID"]
        print(f"Starting the nodes, on this machine only, in ROS domain {domain}.", file=sys.stderr)
        phases: list[Phase] = []
        run.observer.listen(Phase, phases.append)
        run.wait(lambda: phases)
        print(f"To join in: ROS_DOMAIN_ID={domain} comanip operate", file=sys.stderr)
        _follow(run, configs[0])
        for config in configs[1:]:
            run.nodes.stop(keep=("recorder",))
            first_stamp = round(rests[-1].stamp + TASK_GAP) if rests else TASK_GAP
            specs = describe_simulation(config, str(bag), EXTRA, first_stamp)
            run.nodes.start(spec for spec in specs if spec.name != "recorder")
            _follow(run, config)


def _follow(run: LiveRun, config: Config) -> None:
    """Show the trials' progress and the nodes' warnings, until the last trial is over."""
    watch = StatusWatch(run.observer)
    total = config.sim.trials * max(len(config.sim.conditions), 1)
    total = len(config.sim.loads) if config.sim.scene == "fixture" else total
    operated = not config.sim.experimenter
    with tqdm(total=None if operated else total, unit="trial") as progress:
        finished = False
        while not finished:
            finished = run.wait(lambda: watch.is_finished(operated), NEWS_PERIOD)
            for line in run.nodes.read_news():
                progress.write(line, file=sys.stderr)
            if watch.status and watch.status.played > progress.n:
                progress.update(watch.status.played - progress.n)
    run.observer.destroy_subscription(watch.subscription)
