"""Trials by participant and condition, and the figures that tables show of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from comanip.analysis.figures import Figures

GROUP_KEYS = ("participant", "condition", "task", "strategy")


@dataclass(frozen=True)
class Column:
    """One figure as people read it. `within` names the nested figures that hold it."""

    name: str
    unit: str
    key: str
    scale: float = 1.0
    digits: int = 2
    within: str = ""
    is_estimate: bool = False

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})"

    def read(self, figures: Figures) -> float | None:
        """The value in SI units, as the figures have it. A live estimate goes before a repeat."""
        if self.within:
            return figures.get(self.within, {}).get(self.key)
        return (figures.get("live", figures) if self.is_estimate else figures).get(self.key)

    def is_afterwards(self, trials: Iterable[Figures]) -> bool:
        """Whether any of the values is of an estimate that the robot did not have."""
        return self.is_estimate and any(row["estimate_source"] == "afterwards" for row in trials)

    def gather(self, trials: Iterable[Figures]) -> list[float]:
        return [value for value in map(self.read, trials) if value is not None]

    def format(self, value: float | None) -> str:
        return "–" if value is None else f"{value * self.scale:.{self.digits}f}"

    def format_median(self, trials: Sequence[Figures]) -> str:
        return self.format(_median(self.gather(trials))) + "*" * self.is_afterwards(trials)


TIME = Column("Time", "s", "duration")
ESTIMATE_ERROR = Column("Estimate error", "cm", "estimate_error", 100, 1, is_estimate=True)
OTHER_ERROR = Column("With other settings", "cm", "estimate_error", 100, 1, within="other")
PEAK_FORCE = Column("Peak force", "N", "peak_force", 1, 1)
WORK = Column("Work", "J", "work")
IMPULSE = Column("Impulse", "N·s", "impulse")
ROBOT_WORK = Column("Robot's work", "J", "robot_work")
SETTLE_TIME = Column("Settle time", "s", "settle_time")
BY_PARTICIPANT = (
    Column("Movement time", "s", "movement_time"),
    SETTLE_TIME,
    Column("Hits", "%", "hit", 100, 0),
    Column("Overshoot", "mm", "overshoot", 1000, 1),
    IMPULSE,
    WORK,
    ROBOT_WORK,
    Column("RMS force", "N", "rms_force", 1, 1),
    PEAK_FORCE,
    Column("Throughput", "bit/s", "throughput"),
)
COLUMNS = (
    Column("Distance", "cm", "distance", 100, 1),
    TIME,
    Column("Peak speed", "m/s", "peak_speed"),
    PEAK_FORCE,
    IMPULSE,
    WORK,
    ROBOT_WORK,
    Column("Final error", "mm", "final_error", 1000, 1),
    ESTIMATE_ERROR,
    OTHER_ERROR,
)


def choose_columns(trials: Sequence[Figures]) -> list[Column]:
    """The columns for which these trials have any value."""
    return [column for column in COLUMNS if column.gather(trials)]


def choose_keys(trials: Sequence[Figures]) -> list[str]:
    """The labels that tell these trials apart, or that someone took the trouble to set."""
    return [key for key in GROUP_KEYS if any(trial[key] for trial in trials)]


def group_trials(trials: Sequence[Figures]) -> dict[tuple[str, ...], list[Figures]]:
    """The trials under the values of `choose_keys`, each participant's groups together."""
    keys = choose_keys(trials)
    groups: dict[tuple[str, ...], list[Figures]] = {}
    for trial in trials:
        groups.setdefault(tuple(trial[key] for key in keys), []).append(trial)
    firsts = list(dict.fromkeys(labels[:1] for labels in groups))
    return dict(sorted(groups.items(), key=lambda group: firsts.index(group[0][:1])))


def summarise_groups(trials: Sequence[Figures]) -> list[Figures]:
    """One row per group: its labels, its count of finished trials, and their medians."""
    rows = []
    for group in group_trials(trials).values():
        finished = [trial for trial in group if trial["status"] == "ok"]
        row = {key: group[0][key] for key in GROUP_KEYS} | {"trials": len(finished)}
        row["estimated_afterwards"] = ESTIMATE_ERROR.is_afterwards(finished)
        for column in COLUMNS:
            value = _median(column.gather(finished))
            if not column.within:
                row[column.key] = value
            elif value is not None:
                row[column.within] = {column.key: value}
        rows.append(row)
    return rows


def _median(values: list[float]) -> float | None:
    return median(values) if values else None
