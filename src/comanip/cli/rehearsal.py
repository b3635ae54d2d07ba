"""`comanip study --protocol`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from comanip.analysis.outcome import Outcome
from comanip.analysis.reports.plots import PlotFiles
from comanip.cli.options import print_json
from comanip.cli.text_tables import print_files, print_statistics
from comanip.config import Config
from comanip.errors import InputError
from comanip.experiment.protocol import count_orders, read_protocol
from comanip.experiment.rehearsal import rehearse, stage
from comanip.folders import result_folder
from comanip.sim.calibration import calibrate
from comanip.tables.writing import write_csv

MOST_TRIALS = 25_000  # in one rehearsal; each keeps about 40 kB
# The lab's own settings hold, but for these.
SETTINGS: dict[str, Any] = {
    "sim.person": "goal",
    "sim.physics": "mujoco",
    "sim.scene": "empty",
    "sim.conditions": [],
    "sim.view": False,
    "sim.experimenter": True,
    "inference.goals_file": "",
}
SIMULATED = (
    "The participants are simulated. Real people differ more, from each other and from one trial "
    "to the next, so take the numbers of participants as the least that could do."
)


def rehearse_protocol(
    file: Path,
    participants: int | None,
    config: Config,
    jobs: int,
    calibrates: bool,
    out: Path | None,
    plot_files: PlotFiles | None,
    as_json: bool,
) -> None:
    """Without a number, the fewest participants from six on who balance the design."""
    protocol = read_protocol(file)
    conditions = list(protocol.design.conditions)
    orders = count_orders(len(conditions))
    participants = participants or -(-6 // orders) * orders
    total = participants * len(conditions) * protocol.trials_per_block
    if total > MOST_TRIALS:
        raise InputError(
            f"That is {total:,} trials, and a rehearsal takes up to {MOST_TRIALS:,}: lower "
            "--participants, or `repeats` in the protocol."
        )
    stage(protocol, config)  # What is wrong with the goals shows before any waiting.
    config = stage(protocol, calibrate(config) if calibrates else config)
    profile = config.load_profile()
    notices = [SIMULATED]
    if participants % orders:
        notices.append(
            f"The order of the blocks is balanced only for multiples of {orders} people."
        )
    with result_folder(out, "rehearsal", keep_data=True) as folder:
        played = rehearse(protocol, config, profile, participants, jobs)
        outcomes = _collect(played, total, folder / "trials.csv")

        from comanip.analysis.reports.rehearsal import write_rehearsal
        from comanip.analysis.statistics.summary import Statistics

        statistics = Statistics([outcome.figures for outcome in outcomes], conditions)
        title = f"Rehearsal of {file.name}"
        files = write_rehearsal(folder, title, outcomes, statistics, notices, plot_files)
        files["table"] = folder / "trials.csv"
    if as_json:
        sizes = {"participants": participants, "trials": total, "balanced_for_multiples_of": orders}
        print_json(sizes | statistics.to_plain() | {name: str(at) for name, at in files.items()})
    else:
        print_statistics(statistics, with_power=True)
        click.echo(click.wrap_text(" ".join(notices), 100))
        print_files(files)


def _collect(played: Iterable[list[Outcome]], total: int, table: Path) -> list[Outcome]:
    """Wait for the participants. Those who are done reach the table, whatever stops the others."""
    outcomes: list[Outcome] = []
    try:
        with tqdm(total=total, unit="trial", smoothing=0) as progress:
            for session in played:
                outcomes += session
                progress.update(len(session))
    finally:
        if outcomes and len(outcomes) < total:
            table = table.with_stem("unfinished")
            click.echo(f"Stopped after {len(outcomes)} of {total} trials: see {table}.", err=True)
        if outcomes:
            write_csv(table, (outcome.figures for outcome in outcomes))
    return outcomes
