"""The subjects of a simulated experiment who aim at the goal: ours, or a lab's own."""

import math
import pkgutil
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.errors import ConfigError, InputError
from comanip.settings.sim import SimSettings

GOAL_PERSON = "comanip.sim.people.goal_person:GoalPerson"


class Subject:
    """One person. Theirs may be a lab's class, so nothing that it does is taken on trust."""

    def __init__(self, kind: Callable[[int], Any], name: str, seed: int) -> None:
        self._name = name
        self._person = self._call(kind, seed)

    def begin(self, position: Array, goal: Array, width: float, duration: float) -> None:
        self._call(self._person.begin, position.copy(), goal.copy(), width, duration)

    def step(self, position: Array, velocity: Array) -> Array:
        answer = self._call(self._person.step, position.copy(), velocity.copy())
        try:
            force = np.array(answer, float)
            if force.shape == (3,) and math.isfinite(sum(force.tolist())):
                return force
        except (TypeError, ValueError):
            pass
        raise InputError(
            f"The person {self._name} returned {answer!r} from step: "
            "return the force on the hand as three finite numbers, in newtons."
        )

    def _call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            raise InputError(f"The person {self._name} failed: {error!r}.") from error


class Subjects:
    """Makes each subject once, from the seed and their name, so that they learn over reaches."""

    def __init__(self, settings: SimSettings) -> None:
        self._name, self._seed = settings.person, settings.seed
        self._kind = None if settings.person == "path" else _find_person(settings.person)
        self._met: dict[str, Subject] = {}

    def meet(self, name: str) -> Subject | None:
        """None if `sim.person` is `path`, who only follows the script."""
        if self._kind and name not in self._met:
            seed = zlib.crc32(f"{self._seed} {name}".encode())
            self._met[name] = Subject(self._kind, self._name, seed)
        return self._met.get(name)


def _find_person(name: str) -> type:
    if name != "goal" and ":" not in name:
        raise ConfigError(
            f"sim.person cannot be {name!r}. Choose path or goal, or name your own as module:Class."
        )
    try:
        found = pkgutil.resolve_name(GOAL_PERSON if name == "goal" else name)
    except Exception as error:  # importing a lab's module can raise anything
        raise ConfigError(
            f"Cannot load the person {name}: {error!r}. Is its module on PYTHONPATH?"
        ) from error
    if not (isinstance(found, type) and hasattr(found, "begin") and hasattr(found, "step")):
        raise ConfigError(f"The person {name} must be a class with the methods begin and step.")
    return found
