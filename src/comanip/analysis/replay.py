"""Bags in; each trial's figures, series and reach out."""

import dataclasses
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from comanip import __version__
from comanip.analysis.bag_setup import ReplayOptions, Setup
from comanip.analysis.bags.files import name_bags
from comanip.analysis.bags.reaches import to_reach
from comanip.analysis.bags.recording import Recording, open_recording
from comanip.analysis.bags.rerun import Rerun
from comanip.analysis.bags.topics import AmbiguousTopicError
from comanip.analysis.carries import Carry, attach_carries
from comanip.analysis.figures import Figures, compute_estimate_figures, compute_figures
from comanip.analysis.outcome import Events, Outcome
from comanip.analysis.series import sample_series, tabulate_series
from comanip.analysis.trials import DISCARDED, Trial
from comanip.arrays import check_path
from comanip.config import Config, flatten
from comanip.errors import ConfigError, InputError
from comanip.messages import DiscardAttempt
from comanip.tables.reach import Reach

if TYPE_CHECKING:
    import pandas as pd

    from comanip.analysis.statistics.summary import Statistics

SAME_ESTIMATE = 0.001  # m within which an estimate reproduces the live one
SLOW_RATE = 90.0  # Hz of joint states, under which the first estimate has too few samples
MAX_FAULT_NOTES = 5


@dataclass
class TrialResult(Outcome):
    reach: Reach | None = None
    attempt: DiscardAttempt | None = None  # that names it, in a protocol

    def discard(self) -> None:
        self.figures["status"], self.figures["reason"] = DISCARDED
        self.reach = None


@dataclass
class BagSummary:
    """What was read. `losses` is empty only if that is the whole recording."""

    path: str
    joint_topic: str
    wrench_topic: str | None
    robot: str
    samples: int
    seconds: float
    recorded_by: str | None  # the version of comanip, if the bag stores its settings
    settings: dict[str, Any]  # those in use that are not the defaults
    changes: dict[str, Any]  # what the `other` figures were computed with
    losses: list[str]
    notes: list[str]


@dataclass
class Replay:
    rerun: bool
    bags: list[BagSummary] = field(default_factory=list)
    trials: list[TrialResult] = field(default_factory=list)
    carries: list[Carry] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # why a bag is left out altogether
    discarded_attempts: set[DiscardAttempt] = field(default_factory=set)

    @cached_property
    def statistics(self) -> "Statistics | None":
        """Across participants, if the trials are a protocol's or name more than one."""
        trials = [trial.figures for trial in self.trials]
        if len({row["participant"] for row in trials}) < 2 and not any(
            t.attempt for t in self.trials
        ):
            return None
        from comanip.analysis.statistics.summary import Statistics

        return Statistics(trials)

    def tabulate_series(self) -> "pd.DataFrame":
        """Every trial's time series, in one tidy table."""
        return tabulate_series([(trial.figures, trial.series) for trial in self.trials])

    def extend(self, other: "Replay") -> None:
        """Take over another's bags. Its trials are numbered on from ours."""
        for number, trial in enumerate(other.trials, start=len(self.trials) + 1):
            trial.figures["trial"] = number
            trial.reach = trial.reach and dataclasses.replace(trial.reach, trial=str(number))
        self.bags += other.bags
        self.trials += other.trials
        self.carries += other.carries
        self.unread += other.unread
        self.discarded_attempts |= other.discarded_attempts

    def select(self, *statuses: str) -> list[Figures]:
        return [trial.figures for trial in self.trials if trial.figures["status"] in statuses]


def replay_bags(
    paths: Sequence[Path], options: ReplayOptions | None = None, rerun: bool = True, jobs: int = 1
) -> Replay:
    """Analyse each bag. Without `rerun`, the estimates are those of the live nodes alone.

    Of several bags, one that cannot be read is noted in `unread`, and one that names no
    participant stands for its own. `jobs` processes read them side by side, with the same results.
    """
    if isinstance(paths, str | Path) or not paths:
        raise InputError("Give a list of one bag or more.")
    options, paths = options or ReplayOptions(), list(map(check_path, paths))
    if len(paths) == 1:
        return _read_bag(paths[0], options, rerun, name_bags(paths)[0])
    replay = Replay(rerun)
    for part in _read_bags(paths, options, rerun, min(jobs, len(paths))):
        replay.extend(part)
    if not replay.bags:
        raise InputError(f"None of the {len(paths)} bags can be read. {replay.unread[0]}")
    for trial in replay.trials:
        if trial.attempt in replay.discarded_attempts:
            trial.discard()
    return replay


def _read_bags(
    paths: Sequence[Path], options: ReplayOptions, rerun: bool, jobs: int
) -> Iterator[Replay]:
    names = name_bags(paths)
    named = [dataclasses.replace(options, participant=options.participant or n) for n in names]
    if jobs == 1:
        labels = (f"{index}/{len(paths)} {name}" for index, name in enumerate(names, start=1))
        yield from map(_try_bag, paths, named, repeat(rerun), labels)
        return
    from joblib.externals.loky import ProcessPoolExecutor

    # Unlike joblib's own, these workers end here, and leave their memory to the report.
    workers = ProcessPoolExecutor(jobs, env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"})
    try:
        parts = workers.map(_try_bag, paths, named, repeat(rerun), repeat(None))
        yield from tqdm(parts, total=len(paths), unit="bag", leave=False)
    finally:
        workers.shutdown(kill_workers=True)


def _try_bag(path: Path, options: ReplayOptions, rerun: bool, label: str | None) -> Replay:
    try:
        return _read_bag(path, options, rerun, label)
    except (ConfigError, AmbiguousTopicError):
        raise
    except (InputError, PermissionError) as error:
        return Replay(rerun, unread=[str(error)])


def _read_bag(path: Path, options: ReplayOptions, rerun: bool, label: str | None) -> Replay:
    """`label` is that of its progress bar, if it has one."""
    with (
        open_recording(path, options) as recording,
        _show_progress(label, recording.count_messages()) as progress,
    ):
        analyst = _Analyst(recording, options, rerun)
        results = [analyst.analyse(trial) for trial in recording.read_trials(progress.update)]
    for number in recording.discarded:
        results[number - 1].discard()
    carries = recording.carry_cutter.carries if recording.carry_cutter else []
    attach_carries(carries, results)
    summary = _summarise(recording, results)
    return Replay(rerun, [summary], results, carries, [], recording.discarded_attempts)


class _Analyst:
    def __init__(self, recording: Recording, options: ReplayOptions, rerun: bool) -> None:
        self._recording, self._options, self._rerun = recording, options, rerun
        self._reruns: dict[Setup, Rerun] = {}

    def analyse(self, trial: Trial) -> TrialResult:
        recording, path = self._recording, self._recording.bag.path
        is_known = recording.record or "task.name" in self._options.changes
        task = recording.setup.config.task.name if is_known else ""
        figures: Figures = {"trial": trial.number, "bag": str(path)}
        figures |= compute_figures(trial) | {"task": trial.task or task}
        figures["participant"] = figures["participant"] or self._options.participant
        figures["condition"] = figures["condition"] or self._options.condition
        shown, other = trial, None
        if self._rerun and trial.status != "dropped":
            end = None if figures["end"] is None else np.array(figures["end"])
            again = self._run(recording.setup, trial, as_live=True)
            figures |= compute_estimate_figures(again, end)
            if trial.goals:
                figures["live"] = compute_estimate_figures(trial, end)
                figures["live_difference"] = _measure_difference(trial, again)
            else:
                shown = again
            figures["estimate_source"] = (
                "repeated" if trial.goals else "afterwards" * bool(again.goals)
            )
            if recording.other:
                other = self._run(recording.other, trial, as_live=False)
                figures["other"] = compute_estimate_figures(other, end)
        subject = figures["participant"] or path.stem
        return TrialResult(
            figures,
            sample_series(shown),
            Events.of(shown),
            Events.of(other) if other else None,
            to_reach(trial, subject, str(trial.number)) if trial.status == "ok" else None,
            trial.attempt,
        )

    def _run(self, setup: Setup, trial: Trial, as_live: bool) -> Trial:
        if setup not in self._reruns:
            self._reruns[setup] = Rerun(setup)
        return self._reruns[setup].run(trial, as_live)


def _measure_difference(live: Trial, again: Trial) -> float | None:
    """How far the first estimate lies from the live one. None if it could not be made again."""
    if not again.goals:
        return None
    return float(np.linalg.norm(again.goals[0].position - live.goals[0].position))


def _summarise(recording: Recording, trials: list[TrialResult]) -> BagSummary:
    notes = list(recording.notes)
    version = recording.record.version if recording.record else None
    if version not in (None, __version__):
        notes.append(f"It was recorded by comanip {version}; this is {__version__}.")
    differences = [t.figures["live_difference"] for t in trials if "live" in t.figures]
    if missed := sum(gap is None or gap > SAME_ESTIMATE for gap in differences):
        notes.append(
            f"{missed} of {len(differences)} live estimates are not reproduced to within "
            f"{1e3 * SAME_ESTIMATE:g} mm: the recorder or the live node missed messages, or the "
            "method has changed since. The `live` figures are what the robot acted on."
        )
    if recording.seconds and (rate := recording.samples / recording.seconds) < SLOW_RATE:
        notes.append(
            f"{recording.joint_topic} has only {rate:.0f} samples a second, which makes onsets "
            "and estimates coarse. Record the robot's fast topic, franka/joint_states."
        )
    if recording.holds and (hold := float(np.median(recording.holds))) > 1 / SLOW_RATE:
        notes.append(
            f"{recording.joint_topic} repeats old positions under new stamps: only {1 / hold:.0f} "
            "samples a second are new, which makes speeds, onsets and estimates coarse. Record the "
            "topic on which the robot publishes at its full rate."
        )
    if recording.wrench and not recording.wrench.is_frankas:
        notes.append(f"{recording.wrench.topic} is taken to be the person's force on the hand.")
    for kind, outcomes in (
        ("", [trial.figures for trial in trials]),
        (" with the other settings", [t.figures["other"] for t in trials if "other" in t.figures]),
    ):
        if errors := [outcome["solve_error"] for outcome in outcomes if outcome["solve_error"]]:
            notes.append(f"{len(errors)} of {len(outcomes)} trials get no plan{kind}. {errors[0]}")
    for cause, count in recording.faults.most_common(MAX_FAULT_NOTES):
        notes.append(cause if count == 1 else f"{count} times: {cause}")
    if len(recording.faults) > MAX_FAULT_NOTES:
        notes.append(f"There were {recording.faults.total()} such faults in all.")
    defaults, settings = flatten(Config()), flatten(recording.setup.config)
    return BagSummary(
        str(recording.bag.path),
        recording.joint_topic,
        recording.force_topic,
        recording.setup.arm.name,
        recording.samples,
        recording.seconds,
        version,
        {name: value for name, value in settings.items() if value != defaults[name]},
        recording.other.changes if recording.other else {},
        recording.bag.losses,
        notes,
    )


def _show_progress(label: str | None, total: int) -> tqdm:
    return tqdm(
        desc=label,
        total=total,
        unit=" messages",
        unit_scale=True,
        leave=False,
        disable=label is None,
        delay=1,
        mininterval=0.5 if sys.stderr.isatty() else 10,
    )
