"""What each strategy saves a simulated person, against the limp arm."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from comanip.analysis.study import CONDITIONS, run_study
from comanip.analysis.study_results import REFERENCE
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.sim.calibration import calibrate
from comanip.sim.scripts import Script, write_scripts

SUBJECTS, PRACTICE, SCORED = 3, 3, 5
BASELINES = ("admittance", "easing")
NAMES = {"settle_time": "time to settle", "peak_force": "peak force"}


@dataclass(frozen=True)
class Case:
    """`targets` bound the change of a median, by strategy and figure: in %, or N for a peak."""

    title: str
    values: dict[str, Any]
    targets: Mapping[tuple[str, str], float | None]


def _aiming(known_goals: int, **more: str) -> dict[str, Any]:
    return {"sim.person": "goal", "sim.known_goals": known_goals} | {
        f"sim.{name}": value for name, value in more.items()
    }


_HANDOVER = {"task.name": "handover"}
_HANDED_OVER = {("one_shot", "impulse"): -40.0, ("adaptive", "impulse"): -60.0}
_SURPRISED = {("one_shot", "peak_force"): 5.0, ("adaptive", "work"): 0.0}
KNOWN = Case(
    "Goal person, 3 goals",
    _aiming(3),
    {
        ("one_shot", "impulse"): -40,
        ("one_shot", "settle_time"): None,
        ("adaptive", "impulse"): -60,
        ("adaptive", "settle_time"): -35,
        **{(name, key): None for name in BASELINES for key in ("impulse", "settle_time")},
    },
)
CASES = (
    KNOWN,
    Case(
        "Goal person, no goals",
        _aiming(0),
        {("one_shot", "impulse"): 0, ("one_shot", "settle_time"): 0}
        | {("adaptive", "impulse"): -35, ("adaptive", "settle_time"): 0},
    ),
    Case(
        "Path person, 3 goals",
        {"sim.known_goals": 3},
        {("one_shot", "work"): -20, ("adaptive", "work"): -55, ("admittance", "work"): None},
    ),
    Case("Path person, no goals", {}, {("one_shot", "work"): 0, ("adaptive", "work"): -45}),
    Case("Change of mind", {"sim.known_goals": 3, "sim.behaviour": "change_of_mind"}, _SURPRISED),
    Case("Unlisted goal", {"sim.known_goals": 3, "sim.behaviour": "unlisted"}, _SURPRISED),
    Case("Hand-over by push", _aiming(3) | _HANDOVER, _HANDED_OVER),
    Case("Hand-over by service", _aiming(0) | _HANDOVER, _HANDED_OVER),
)


def measure(run: Run) -> Iterator[Row]:
    base = calibrate(run.config.with_values(CONDITIONS | {"sim.seed": run.seed}))

    @functools.cache
    def play(strategy: str, *values: tuple[str, Any]) -> list[dict[str, Any]]:
        config = base.with_values(dict(values))
        practice = 0 if config.sim.person == "path" else PRACTICE
        scripts = _draw_scripts(run, config, practice)
        jobs = 1 if run.quick else -1
        played = run_study(config, config.load_profile(), scripts, [strategy], jobs, practice)
        return [rows[0] for rows in played]

    def find_median(case: Case, strategy: str, key: str) -> float:
        is_led = strategy != REFERENCE
        values = {
            name: value for name, value in case.values.items() if is_led or "task" not in name
        }
        return float(np.median([row[key] for row in play(strategy, *sorted(values.items()))]))

    count = run.count(SUBJECTS, 1) * run.count(SCORED, 2)
    for case in with_progress(CASES[: run.count(len(CASES), 1)], "Cases"):
        for (strategy, key), target in case.targets.items():
            helped, limp = (find_median(case, name, key) for name in (strategy, REFERENCE))
            change, unit = (
                (helped - limp, "N") if key == "peak_force" else (_share(helped, limp), "%")
            )
            title = f"{case.title}: {strategy}, {NAMES.get(key, key)}"
            yield Row(title, unit, round(change, 1), count=count, at_most=target)
        for key in ("impulse", "settle_time") if case is KNOWN else ():
            best = min(find_median(case, name, key) for name in BASELINES)
            title = f"adaptive against the best baseline, {NAMES.get(key, key)}"
            change = round(_share(find_median(case, "adaptive", key), best), 1)
            yield Row(title, "%", change, count=count, at_most=-25)


def _share(value: float, reference: float) -> float:
    return 100 * (value / reference - 1)


def _draw_scripts(run: Run, config: Config, practice: int) -> list[Script]:
    """Of a file's subjects every second one plays, since the gains were tuned on the others."""
    subjects, each = run.count(SUBJECTS, 1), practice + run.count(SCORED, 2)
    if run.reaches is None:
        scripts = write_scripts(config.with_values({"sim.trials": subjects * each}))
        return [replace(script, subject=str(n // each)) for n, script in enumerate(scripts)]
    reaches, by_subject = config.read_reaches(run.reaches), defaultdict(list)
    for index in np.random.default_rng(run.seed).permutation(len(reaches)):
        by_subject[reaches[index].subject].append(reaches[index])
    names = sorted(by_subject)
    chosen = (names[1::2] or names)[:subjects]
    return write_scripts(config, [reach for name in chosen for reach in by_subject[name][:each]])
