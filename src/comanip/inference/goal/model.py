"""The part of a profile that goal inference reads.

A phase is a time as a share of the motor model's reach, which covers 90 % of its way by phase 1.
"""

from typing import Annotated

from pydantic import Field

from comanip.settings.declaration import Section

PHASES = (0.04, 0.1, 0.2, 0.35, 0.55, 0.8, 1.15, 1.7, 2.8)
PROGRESS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)  # shares of the distance
USUAL_DISTANCE = 0.22  # m
USUAL_WIDTH = 0.02  # m

Small = Annotated[float, Field(ge=1e-4, le=100)]
Log = Annotated[float, Field(ge=-50, le=50)]
Curve = Annotated[tuple[Log, ...], Field(min_length=len(PHASES), max_length=len(PHASES))]


class ModelReach(Section):
    """The motor model's reach over the usual distance, as the planner gives it."""

    duration: Small  # s to phase 1
    slowing: float = Field(ge=-2, le=2)  # the power of the distance that the duration grows with
    log_speed: Curve  # at each of PHASES, in distances per phase


class Style(Section):
    """How some people depart from that reach. Spreads are standard deviations of logarithms."""

    correction: Curve = (0.0,) * len(PHASES)  # added to the model's log speed
    pace: Small = 1.0  # 2 is twice as fast as the model
    pace_spread: Small = 0.2
    slowing: float = Field(default=0.2, ge=-2, le=2)
    onset_phase: Small = 0.07
    wander: Small = 0.2  # slow noise in proportion to the speed, at the usual peak
    wander_growth: float = Field(
        default=0.5, ge=-10, le=10
    )  # the power of the phase that it grows with
    wander_memory: Small = 0.6  # its correlation length, in log phase
    jitter: Small = 0.04  # fast noise, the sensor's included
    late_spread: Small = 0.3  # of the remaining distance, for corrections that have not begun
    end_spread: Small = 0.02  # where the hand stops, as a share of the distance
    tails: float = Field(default=5.0, ge=1, le=100)  # Student's degrees of freedom


class Bearing(Section):
    """Where the goal lies, seen from the heading. The turn is that heading less the chord's."""

    bend: float = Field(default=0.0, ge=-3, le=3)  # the share of the turn that is still to come
    spread: Small = 0.12  # rad, on a straight path
    turn_spread: Small = 0.5  # and this share of the turn
    floor: Small = 0.003  # m


class GoalModel(Section):
    """`free` is for a bare hand, and `carrying` for one that drags a limp arm along.

    The goal prior is a smoothed sample of `distances` (m), in any direction. `calibration` scales
    the region's size at each of `PROGRESS`.
    """

    model_reach: ModelReach
    free: Style = Style()
    carrying: Style = Style()
    bearing: Bearing = Bearing()
    distances: tuple[Small, ...] = Field(default=(USUAL_DISTANCE,), min_length=1, max_length=100)
    distance_spread: float = Field(default=0.6, ge=0.05, le=2)
    calibration: tuple[Small, ...] = Field(
        default=(1.0,) * len(PROGRESS), min_length=len(PROGRESS), max_length=len(PROGRESS)
    )
