"""Strategies compared in closed loop: every one plays the same reaches with the same person."""

from collections.abc import Iterator, Sequence
from typing import Any

import joblib
from joblib.parallel import get_active_backend

from comanip.analysis.figures import Figures
from comanip.analysis.study.trial import play_trial, score_trial
from comanip.config import Config
from comanip.control.strategies.registry import find_strategy
from comanip.inference.profile import Profile
from comanip.sim.scripts import Script

STIFFNESS = [400.0, 400.0, 400.0]  # N/m

# Results depend strongly on these, so that studies compare only if they share them.
CONDITIONS: dict[str, Any] = {
    "robot.name": "fr3",
    "task.name": "sync",
    "task.stiffness": STIFFNESS,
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
    *("status", "reason", "work", "rms_force", "peak_force", "time", "final_error", "smoothness"),
    *("duration", "peak_speed", "estimates", "estimate_time", "estimate_error", "release"),
    "solve_error",
)


def run_study(
    config: Config,
    profile: Profile,
    scripts: Sequence[Script],
    strategies: Sequence[str],
    jobs: int | None = None,
) -> Iterator[list[Figures]]:
    """For each script in turn, one row per strategy. The rows do not depend on `jobs`.

    Trials run on whichever back end `joblib.parallel_config` has chosen. One that cannot hand
    results back as they come gives them all at the end.
    """
    for name in strategies:
        find_strategy(name)
    configs = [config.with_values({"task.strategy": name}) for name in strategies]
    tasks = (joblib.delayed(_play_all)(configs, profile, script) for script in scripts)
    streams = get_active_backend()[0].supports_return_generator
    return iter(joblib.Parallel(n_jobs=jobs, return_as="generator" if streams else "list")(tasks))


def _play_all(configs: Sequence[Config], profile: Profile, script: Script) -> list[Figures]:
    rows = []
    for config in configs:
        trial = play_trial(config, profile, script)
        figures = score_trial(trial)
        rows.append(
            {"subject": script.subject, "trial": script.trial, "strategy": config.task.strategy}
            | {"distance": float((script.goal @ script.goal) ** 0.5), "width": script.width}
            | {name: figures[name] for name in COLUMNS}
            | {"simulated_time": float(trial.t[-1])}
        )
    return rows
