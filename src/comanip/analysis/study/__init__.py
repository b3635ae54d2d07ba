"""Strategies compared in closed loop: every one plays the same reaches with the same person."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import joblib
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from comanip.analysis.figures import Figures
from comanip.analysis.study.trial import play_trial, score_trial
from comanip.config import Config
from comanip.control.strategies.registry import find_strategy
from comanip.errors import InputError
from comanip.inference.profile import Profile
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import Script

STIFFNESS = [400.0, 400.0, 400.0]  # N/m

# Results depend strongly on these, so that studies compare only if they share them.
CONDITIONS: dict[str, Any] = {
    "robot.name": "fr3",
    "robot.payload_mass": 1.5,
    "task.name": "sync",
    "task.adaptive_stiffness": STIFFNESS,
    "limits.max_stiffness": STIFFNESS[0],
    "controller.name": "crisp",
    "controller.damping": 15.0,
    "inference.goals_file": "",
    "inference.guess": [0.0, 0.0, 0.0],
    "sim.physics": "mujoco",
    "sim.view": False,
    "sim.experimenter": True,
    "sim.person_stiffness": 600.0,
    "sim.person_damping": 60.0,
    # A reflex would cut the hardest trials short, and so flatter whoever caused it.
    "sim.reflex": False,
}

COLUMNS = (
    *("status", "reason", "aborted", "work", "impulse", "rms_force", "peak_force", "time"),
    *("settle_time", "settled", "overshoot", "final_error", "smoothness", "duration", "peak_speed"),
    *("robot_work", "robot_impulse", "estimates", "estimate_time", "estimate_error", "release"),
    "solve_error",
)
LONGEST_SITTING = 50  # reaches of the `path` person, who learns nothing and so can be split up


def run_study(
    config: Config,
    profile: Profile,
    scripts: Sequence[Script],
    strategies: Sequence[str],
    jobs: int | None = None,
    practice: int = 0,
) -> Iterator[list[Figures]]:
    """For each script, subject by subject, one row per strategy. The rows do not depend on `jobs`.

    Each subject's first `practice` scripts are played, and give no rows. Trials run on whichever
    back end `joblib.parallel_config` has chosen. One that cannot hand results back as they come
    gives them all at the end.
    """
    configs = [_choose_strategy(config, name) for name in strategies]
    sittings = plan_sittings(config, scripts, practice)
    play = joblib.delayed(_play_sitting)
    tasks = (play(each, profile, sitting, practice) for sitting in sittings for each in configs)
    workers = jobs and min(jobs, len(sittings) * len(configs))
    streams = get_active_backend()[0].supports_return_generator
    played = iter(joblib.Parallel(workers, return_as="generator" if streams else "list")(tasks))
    groups = zip(*[played] * len(configs), strict=True)
    return (list(rows) for group in groups for rows in zip(*group, strict=True))


def plan_sittings(config: Config, scripts: Sequence[Script], practice: int) -> list[list[Script]]:
    """What one subject plays in a row with one strategy, beginning with the practice."""
    by_subject = defaultdict(list)
    for script in scripts:
        by_subject[script.subject].append(script)
    size = LONGEST_SITTING if config.sim.person == "path" else len(scripts)
    sittings = [
        own[:practice] + own[first : first + size]
        for own in by_subject.values()
        for first in range(practice, len(own), size)
    ]
    if not sittings:
        most = max(map(len, by_subject.values()), default=0)
        raise InputError(
            f"No subject has more than {most} reaches, so {practice} for practice leave none to "
            "score. Lower --practice, or play more reaches."
        )
    return sittings


def _choose_strategy(config: Config, name: str) -> Config:
    """One that knows no goal cannot lead, so in a hand-over the person moves it as in any reach."""
    task = config.task.name if find_strategy(name).plans else "sync"
    return config.with_values({"task.strategy": name, "task.name": task})


def _play_sitting(
    config: Config, profile: Profile, scripts: Sequence[Script], practice: int
) -> list[Figures]:
    rows = []
    # The last bits of a sum depend on how many threads share it, and workers get fewer threads.
    with threadpool_limits(1), Lockstep(config, profile) as lockstep:
        for index, script in enumerate(scripts):
            began = lockstep.rig.time
            trial, end = play_trial(lockstep, config, script)
            if index >= practice:
                figures = score_trial(trial, end)
                rows.append(
                    {"subject": script.subject, "trial": script.trial, "strategy": trial.strategy}
                    | {"distance": math.hypot(*script.goal), "width": script.width}
                    | {name: figures[name] for name in COLUMNS}
                    | {"simulated_time": lockstep.rig.time - began}
                )
    return rows
