"""How much faster than real time a study runs, on one core."""

from collections.abc import Iterator, Sequence

from comanip.analysis.figures import Figures
from comanip.analysis.study import CONDITIONS, run_study
from comanip.benchmarks.rows import Row, Run, timed, with_progress
from comanip.control.strategies.registry import BUILT_IN
from comanip.sim.calibration import calibrate
from comanip.sim.scripts import Script, write_scripts

SITTING = 5  # trials that one subject plays, for which the simulation is set up and armed once
TARGET = 25  # times real time: three times the first release's


def measure(run: Run) -> Iterator[Row]:
    """Simulated time over processor time, with set-up, arming and scoring."""
    values = {
        "sim.known_goals": 3,
        "sim.seed": run.seed,
        "sim.trials": run.count(30, SITTING),
        "sim.reaches": str(run.reaches or ""),
    }
    config = calibrate(run.config.with_values(CONDITIONS | values))
    profile, scripts = config.load_profile(), write_scripts(config)
    sittings = [scripts[first : first + SITTING] for first in range(0, len(scripts), SITTING)]

    def play(sitting: Sequence[Script], strategies: list[str]) -> list[Figures]:
        trials = run_study(config, profile, sitting, strategies, jobs=1)
        return [row for rows in trials for row in rows]

    play(scripts[:1], ["adaptive"])  # loads the generated code
    for title, strategies, chosen, target in (
        ("adaptive", ["adaptive"], sittings, {"at_least": TARGET}),
        ("every strategy", list(BUILT_IN), sittings[:1], {}),
    ):
        factors = []
        for sitting in with_progress(chosen, title):
            spent_ms, rows = timed(play, sitting, strategies)
            factors.append(1e3 * sum(row["simulated_time"] for row in rows) / spent_ms)
        yield Row.of(f"Study, {title}: times real time", "×", factors, **target)
