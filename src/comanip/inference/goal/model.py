"""The part of a profile that goal inference reads."""

import math
from typing import Annotated

from pydantic import Field

from comanip.inference.goal.network import USUAL_DISTANCE
from comanip.settings.declaration import Section

USUAL_WIDTH = 0.02  # m
REMEMBERED = 60  # reaches
MOMENTS = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # s after the onset, each twice the last

Small = Annotated[float, Field(ge=1e-4, le=1000)]
PerMoment = Annotated[
    tuple[Annotated[float, Field(ge=-5, le=5)], ...],
    Field(min_length=len(MOMENTS), max_length=len(MOMENTS)),
]


class ModelReach(Section):
    """The timing of the motor model's reach, which a person's pace is measured against."""

    duration: Small  # s from the onset to 90 % of the usual distance
    slowing: float = Field(ge=-2, le=2)  # the power of the distance that the duration grows with

    def compute_duration(self, distance: float) -> float:
        return self.duration * (distance / USUAL_DISTANCE) ** self.slowing


class Corrections(Section):
    """How the network misreads one operator at each of `MOMENTS`, as logarithms of factors.

    `farther` is on the distance to go, `vaguer` on its variance, and `wider` on the direction's.
    """

    farther: PerMoment = (0.0,) * len(MOMENTS)
    vaguer: PerMoment = (0.0,) * len(MOMENTS)
    wider: PerMoment = (0.0,) * len(MOMENTS)


class GoalModel(Section):
    """`reaches` are an operator's own, oldest first: metres, and seconds to 90 % of the way.

    A profile of people in general has none, since its task is not known.
    """

    model_reach: ModelReach
    reaches: tuple[tuple[Small, Small], ...] = Field(default=(), max_length=REMEMBERED)
    corrections: Corrections = Corrections()

    def for_a_group(self) -> "GoalModel":
        """With only a short, a long and a usual reach, so that an operator's soon count more."""
        ordered = sorted(self.reaches)
        kept = [ordered[len(ordered) * sixths // 6] for sixths in (1, 5, 3) if ordered]
        return self.model_copy(update={"reaches": tuple(kept)})


class _ModelReach1(ModelReach, extra="ignore"):
    pass


class _GoalModel1(Section, extra="ignore"):
    model_reach: _ModelReach1
    distances: tuple[Small, ...] = Field(default=(), max_length=100)
    distance_spread: float = 0.6


def migrate_goal_model(version_1: object) -> GoalModel:
    """Version 1's distances become reaches at its motor model's pace.

    The network takes the place of its speed curves.
    """
    old = _GoalModel1.model_validate(version_1)
    # Its duration ran from the first movement, which comes before the onset.
    timing = ModelReach(duration=0.9 * old.model_reach.duration, slowing=old.model_reach.slowing)
    # They were sorted, and later reaches count more.
    order = sorted(range(len(old.distances)), key=lambda index: index * math.tau % 1)
    distances = [old.distances[index] for index in order[:REMEMBERED]]
    reaches = tuple((distance, timing.compute_duration(distance)) for distance in distances)
    model = GoalModel(model_reach=timing, reaches=reaches)
    # A wide spread marked a profile of several people.
    return model if old.distance_spread < 0.15 else model.for_a_group()
