"""A trial's time series, on one even grid, and all trials' as one tidy table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from comanip.analysis.figures import Figures, resample, sample_person_force, sample_spring
from comanip.analysis.trials import Trial
from comanip.arrays import Array
from comanip.folders import new_file
from comanip.messages import Phase
from comanip.tables.writing import as_text

if TYPE_CHECKING:
    import pandas as pd

RATE = 100  # Hz; the joints' filter leaves nothing near half of that
MARGIN = 0.25  # s before a trial's start, and after its end
PHASES = tuple(Phase)
LABELS = ("trial", "participant", "condition", "goal", "practice", "status", "estimate_source")
QUANTITIES = {
    "t": ["t"],
    "position": ["x", "y", "z"],
    "orientation": ["qx", "qy", "qz", "qw"],
    "velocity": ["vx", "vy", "vz"],
    "angular_velocity": ["wx", "wy", "wz"],
    "person_force": ["person_fx", "person_fy", "person_fz"],
    "robot_force": ["robot_fx", "robot_fy", "robot_fz"],
    "stiffness": ["kx", "ky", "kz"],
    "estimate": ["estimate_x", "estimate_y", "estimate_z"],
    "estimate_spread": ["estimate_spread"],
    "phase": ["phase"],
}
COLUMNS = [column for columns in QUANTITIES.values() for column in columns]
TRIALS_AT_ONCE = 200  # that are written


@dataclass(frozen=True)
class Series:
    """One row of `COLUMNS` per sample, with NaN for what is unknown. `t` is 0 at the start."""

    values: np.ndarray

    def __getitem__(self, quantity: str) -> Array:
        """(n, k), or (n,) for a single column. A phase is its index in `PHASES`."""
        first, count = COLUMNS.index(QUANTITIES[quantity][0]), len(QUANTITIES[quantity])
        return self.values[:, first] if count == 1 else self.values[:, first : first + count]


def sample_series(trial: Trial) -> Series:
    first = max(trial.t[0] - trial.stamp, -MARGIN)
    last = min(trial.t[-1], trial.end + MARGIN) - trial.stamp
    steps = np.arange(np.ceil(first * RATE), max(np.floor(last * RATE), np.ceil(first * RATE)) + 1)
    t = trial.stamp + steps / RATE
    position = resample(t, trial.t, trial.position)
    rest, stiffness = sample_spring(trial, t)
    nearest = [trial.states[index] for index in np.searchsorted(trial.t[:-1], t)]
    estimates = [[*goal.position, np.sqrt(np.trace(goal.covariance))] for goal in trial.goals]
    phases = [[PHASES.index(phase)] for _, phase in trial.phases]
    columns = (
        steps / RATE,
        position,
        [state.orientation for state in nearest],
        resample(t, trial.t, trial.velocity),
        [state.angular_velocity for state in nearest],
        sample_person_force(trial, t),
        stiffness * (rest - position),
        stiffness,
        _hold(t, [goal.stamp for goal in trial.goals], np.reshape(estimates, (-1, 4))),
        _hold(t, [stamp for stamp, _ in trial.phases], np.reshape(phases, (-1, 1))),
    )
    return Series(np.column_stack(columns).astype(np.float32))


def _hold(t: Array, stamps: Sequence[float], rows: Array) -> Array:
    """The latest row at each time, and NaN before the first."""
    padded = np.vstack((np.full(rows.shape[1], np.nan), rows))
    return padded[np.searchsorted(stamps, t, side="right")]


def tabulate_series(trials: Sequence[tuple[Figures, Series]]) -> "pd.DataFrame":
    """One row per trial and sample, after the trial's labels."""
    import pandas as pd

    parts = [series.values for _, series in trials] or [np.empty((0, len(COLUMNS)))]
    samples = pd.DataFrame(np.concatenate(parts), columns=COLUMNS)
    codes = samples["phase"].fillna(-1).astype(int)
    samples["phase"] = pd.Categorical.from_codes(codes, [phase.value for phase in PHASES])
    labels = pd.DataFrame([[row[key] for key in LABELS] for row, _ in trials], columns=LABELS)
    repeated = labels.loc[labels.index.repeat([len(series.values) for _, series in trials])]
    return pd.concat((repeated.reset_index(drop=True), samples), axis=1)


def write_series(path: Path, trials: Sequence[tuple[Figures, Series]]) -> None:
    """As CSV."""
    with new_file(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        for first in range(0, len(trials), TRIALS_AT_ONCE):
            batch = [
                (
                    {
                        key: as_text(row[key]) if isinstance(row[key], str) else row[key]
                        for key in LABELS
                    },
                    series,
                )
                for row, series in trials[first : first + TRIALS_AT_ONCE]
            ]
            tabulate_series(batch).round(5).to_csv(file, index=False, header=not first)
