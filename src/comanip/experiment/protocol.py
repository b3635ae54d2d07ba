"""The protocol file of a user study, and the trials that it gives each participant."""

import difflib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from comanip.arrays import Array
from comanip.control.goals.goal_teacher import LEAST_WIDTH, MOST_WIDTH, NO_GOALS, find_goal
from comanip.control.strategies.registry import find_strategy
from comanip.errors import ComanipError, InputError
from comanip.messages import Cue, KnownGoals
from comanip.settings.task import TaskName
from comanip.tables.goal_files import read_goal_file
from comanip.yaml_files import read_yaml

PROTOCOL_VERSION = 1
MOST_TRIALS = 10_000  # for one participant
MOST_CONDITIONS = 12
LEAST_DISTANCE = 0.05  # m from the start to a goal

Label = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\p{C}]+$")]
Width = Annotated[float, Field(ge=LEAST_WIDTH, le=MOST_WIDTH)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Condition(_Entry):
    task: TaskName = "sync"
    strategy: str
    begin: Literal["lead", "push"] = "lead"  # a hand-over
    known_goals: bool = True  # whether the robot has the list, in which the cued one is not marked

    @property
    def robot_leads(self) -> bool:
        """A strategy that makes no plan has nowhere to lead, so the person sets off."""
        return (
            self.task == "handover" and self.begin == "lead" and find_strategy(self.strategy).plans
        )

    @property
    def settings(self) -> dict[str, str]:
        """For `authority`. Such a strategy runs as in any reach."""
        task = self.task if find_strategy(self.strategy).plans else "sync"
        return {"task.name": task, "task.strategy": self.strategy}


class Design(_Entry):
    """The file's content."""

    protocol_version: Literal[1]
    goals: str
    conditions: dict[Label, Condition] = Field(min_length=1, max_length=MOST_CONDITIONS)
    start: str = ""
    widths: list[Width] = Field([], max_length=20)
    repeats: int = Field(1, ge=1, le=MOST_TRIALS)
    practice: int = Field(0, ge=0, le=MOST_TRIALS)
    rest_every: int = Field(0, ge=0)
    rest: float = Field(30.0, ge=0, le=3600)
    seed: int = Field(0, ge=0)


@dataclass(frozen=True)
class PlannedTrial:
    """`known_goals` is what the robot is told. `rest` is in seconds, before the trial."""

    condition: str
    cue: Cue
    known_goals: KnownGoals
    rest: float


@dataclass(frozen=True)
class Protocol:
    """`start` is None where the trials begin wherever the arm is first armed."""

    path: Path
    design: Design
    goals: KnownGoals
    start: Array | None

    @property
    def trials_per_block(self) -> int:
        design = self.design
        return design.practice + design.repeats * len(self.goals.names) * max(len(design.widths), 1)

    def plan(self, participant: int) -> list[PlannedTrial]:
        """The same participant, counted from 1, always gets the same trials in the same order."""
        design, trials = self.design, list[PlannedTrial]()
        names = list(design.conditions)
        for block, index in enumerate(order_conditions(len(names), participant), start=1):
            condition = design.conditions[names[index]]
            random = np.random.default_rng([design.seed, participant, index])
            practice = list(islice(self._shuffle_targets(random), design.practice))
            scored = islice(self._shuffle_targets(random), self.trials_per_block - len(practice))
            for place, (goal, known) in enumerate([*practice, *scored]):
                x, y, z = known.positions[goal].tolist()
                cue = Cue(
                    "follow" if condition.robot_leads else "reach",
                    *(known.names[goal], (x, y, z), float(known.widths[goal])),
                    block=block,
                    trial=len(trials) + 1,
                    practice=place < design.practice,
                )
                rests = place and design.rest_every and not place % design.rest_every
                told = known if condition.known_goals else NO_GOALS
                trials.append(PlannedTrial(names[index], cue, told, design.rest if rests else 0.0))
        return trials

    def check_start(self, start: Array) -> None:
        for name, position in zip(self.goals.names, self.goals.positions, strict=True):
            if math.dist(position, start) < LEAST_DISTANCE:
                raise InputError(
                    f"The goal {name} is within {100 * LEAST_DISTANCE:g} cm of the start. Move one "
                    f"of them or, if it is the start, write `start: {name}` in {self.path}."
                )

    def _shuffle_targets(self, random: np.random.Generator) -> Iterator[tuple[int, KnownGoals]]:
        """Each goal and width once, in a new order each round.

        All goals take the trial's width, so that the list does not give the cued one away.
        """
        count = len(self.goals.names)
        lists = [replace(self.goals, widths=np.full(count, width)) for width in self.design.widths]
        targets = list(product(range(count), lists or [self.goals]))
        while True:
            yield from (targets[index] for index in random.permutation(len(targets)))


def order_conditions(count: int, participant: int) -> list[int]:
    """A row of Williams' balanced Latin square. An odd count takes its mirror image too."""
    first = [-(place // 2) if place % 2 == 0 else place // 2 + 1 for place in range(count)]
    square, row = divmod(participant - 1, count)
    order = [(condition + row) % count for condition in first]
    return order[::-1] if count % 2 and square % 2 else order


def count_orders(conditions: int) -> int:
    """The design is balanced for multiples of this many participants."""
    return 2 * conditions if conditions % 2 and conditions > 1 else conditions


def read_protocol(path: Path) -> Protocol:
    design = _parse(path, read_yaml(path, "protocol"))
    goals, start = KnownGoals(*read_goal_file(path.parent / Path(design.goals).expanduser())), None
    try:
        for condition in design.conditions.values():
            find_strategy(condition.strategy)
        if design.start:
            index = find_goal(goals, design.start)
            start = goals.positions[index]
            goals = goals.without([index])
    except ComanipError as error:
        raise InputError(f"{path}: {error}") from error
    protocol = Protocol(path, design, goals, start)
    if not goals.names:
        raise InputError(f"{path}: {design.goals} has no goal but the start. Teach another.")
    if len(set(design.widths)) < len(design.widths):
        raise InputError(f"{path}: a width is listed twice. For more trials, raise `repeats`.")
    if (count := protocol.trials_per_block * len(design.conditions)) > MOST_TRIALS:
        raise InputError(
            f"{path} gives each participant {count:,} trials, and the most is {MOST_TRIALS:,}. "
            "Lower `repeats`."
        )
    if start is not None:
        protocol.check_start(start)
    return protocol


def _parse(path: Path, content: Any) -> Design:
    if not isinstance(content, dict) or "protocol_version" not in content:
        raise InputError(
            f"{path} is not a protocol: it must begin with `protocol_version: {PROTOCOL_VERSION}`. "
            "docs/user-study.md has an example."
        )
    if isinstance(version := content["protocol_version"], int) and version > PROTOCOL_VERSION:
        raise InputError(f"{path} has protocol_version {version}, which needs a newer comanip.")
    names = content.get("conditions")
    if isinstance(names, dict) and any(isinstance(name, bool) for name in names):
        raise InputError(f"{path}: YAML reads on, off, yes and no as truths. Quote such a name.")
    try:
        return Design.model_validate(content)
    except ValidationError as error:
        problems = " ".join(map(_explain, error.errors()[:5]))
        raise InputError(f"{path}: {problems}") from error


def _explain(problem: Any) -> str:
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        keys = list((Design if len(problem["loc"]) == 1 else Condition).model_fields)
        near = difflib.get_close_matches(str(problem["loc"][-1]).lower(), keys, n=1)
        return f"There is no key {place}. Try: {', '.join(near or keys)}."
    if problem["type"] == "missing":
        return f"{place} is missing."
    if problem["type"] == "model_type":
        return f"Write {place} as {{task: sync, strategy: adaptive}}."
    hint = " Widths are in metres, as in [0.01, 0.04]." if place.startswith("widths") else ""
    return f"{place} cannot be {problem['input']!r:.40}: {problem['msg']}.{hint}"
