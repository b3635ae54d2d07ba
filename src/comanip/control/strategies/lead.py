"""The spring that supplies a force, and the geometry of pushing along a way."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.spring import Spring
from comanip.messages import State

USUAL_LEAD = 0.015  # m from the hand to the rest position, while stiffness is left to spare
SOFTEST = 1e-6  # N/m, in place of none


def find_lag(config: Config) -> float:
    """The mean age, in s, of the state that the command in force answers."""
    return config.robot.command_delay + 0.5 / config.task.rate


def lead_by(force: Array, state: State, stiffness: float, most: Array, lag: float) -> Spring:
    """A spring that puts `force` on the hand, as stiff as asked unless the force needs more.

    The hand moves on for `lag` seconds before the spring acts.
    """
    axes = np.minimum(most, max(stiffness, math.hypot(*force.tolist()) / USUAL_LEAD))
    lead = force / np.maximum(axes, SOFTEST) * (axes > 0)
    return Spring(state.position + lag * state.velocity + lead, axes)


def find_stopping_speed(distance: float, deceleration: float, eased: float) -> float:
    """From which a steady deceleration, eased off below about `eased` m/s, stops in time."""
    return math.sqrt(2 * deceleration * distance + eased**2) - eased


def split(vector: Array) -> tuple[float, Array]:
    """The length and the unit vector."""
    length = math.hypot(*vector.tolist())
    return length, vector / max(length, 1e-9)


def shorten(vector: Array, longest: float) -> Array:
    length = math.hypot(*vector.tolist())
    return vector if length <= longest else vector * (longest / length)
