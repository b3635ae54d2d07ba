"""The trials of bags as reaches, for fitting, inference and studies."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.files import find_bags, name_bags
from comanip.analysis.bags.recording import open_recording
from comanip.analysis.figures import find_target
from comanip.analysis.trials import Trial
from comanip.errors import InputError
from comanip.messages import Phase
from comanip.tables.cutting import LEAD_IN
from comanip.tables.reach import Reach

NEAR_TARGET = 0.02  # m beyond a known goal's edge within which the hand counts as aiming at it


def to_reach(trial: Trial, subject: str, name: str) -> Reach:
    """The hand's path up to its rest. The goal is the target if known, or else where it rested."""
    kept = (trial.t >= trial.stamp - LEAD_IN) & (trial.t <= trial.end)
    t, position = trial.t[kept], trial.position[kept]
    goal, width = find_target(trial, position[-1])
    aimed = goal is not None and width and np.linalg.norm(goal - position[-1]) < width + NEAR_TARGET
    if not (aimed or trial.true_goal):
        goal, width = position[-1], None
    return Reach(subject, name, t - t[0], position, goal, width)


def read_bag_reaches(
    paths: Iterable[Path],
    config_overrides: Mapping[str, Any] | None = None,
    warn: Callable[[str], object] = print,
) -> list[Reach]:
    """Return the finished trials that were not discarded. `warn` is told of whatever is lost."""
    bags = find_bags(paths)
    reaches: list[Reach] = []
    helped = 0
    for path, name in zip(bags, name_bags(bags), strict=True):
        found = {}
        with open_recording(path, ReplayOptions(config_overrides or {})) as recording:
            for trial in recording.read_trials():
                if trial.status == "ok":
                    subject = trial.labels.participant or name
                    found[trial.number] = to_reach(trial, subject, f"{name}:{trial.number}")
                    helped += trial.entered(Phase.ASSISTING, Phase.LEADING) is not None
        reaches += [reach for number, reach in found.items() if number not in recording.discarded]
        for loss in recording.bag.losses:
            warn(f"{path} was read only in part. {loss}")
    if not reaches:
        raise InputError(
            f"{', '.join(map(str, bags))}: no reach runs from rest to rest. "
            "`comanip replay` shows what was recorded."
        )
    if helped:
        warn(
            f"The robot pulled in {helped} trials, which shapes the motion. For the person's own "
            "way of reaching, record the sync task with strategy:=transparent."
        )
    return reaches
