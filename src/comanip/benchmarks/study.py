"""How much faster than real time a study runs, on one core."""

from collections.abc import Iterator

from comanip.analysis.figures import Figures
from comanip.analysis.study import CONDITIONS, run_study
from comanip.benchmarks.rows import Row, Run, timed, with_progress
from comanip.control.strategies.registry import BUILT_IN
from comanip.sim.calibration import calibrate
from comanip.sim.scripts import Script, write_scripts

SITTING = 10  # reaches that are timed together


def measure(run: Run) -> Iterator[Row]:
    """Simulated time over processor time, with each trial's set-up and scoring."""
    values = {
        "sim.known_goals": 3,
        "sim.seed": run.seed,
        "sim.trials": run.count(30, 2),
        "sim.reaches": str(run.reaches or ""),
    }
    config = calibrate(run.config.with_values(CONDITIONS | values))
    profile, scripts = config.load_profile(), write_scripts(config)
    sittings = [scripts[first : first + SITTING] for first in range(0, len(scripts), SITTING)]

    def play(sitting: list[Script], strategies: list[str]) -> list[Figures]:
        played = run_study(config, profile, sitting, strategies, jobs=1)
        return [row for rows in played for row in rows]

    play(scripts[:1], ["adaptive"])  # loads the planner's code
    for title, strategies in (("all strategies", list(BUILT_IN)), ("adaptive", ["adaptive"])):
        factors = []
        for sitting in with_progress(sittings, title):
            spent_ms, rows = timed(play, sitting, strategies)
            factors.append(1e3 * sum(row["simulated_time"] for row in rows) / spent_ms)
        yield Row.of(f"Study, {title}: times real time", "×", factors, at_least=5)
