"""The spring that supplies a force."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.control.spring import Spring
from comanip.messages import State

USUAL_LEAD = 0.015  # m from the hand to the rest position, while stiffness is left to spare


def lead_by(force: Array, state: State, stiffness: Array, most: Array) -> Spring:
    """A spring that puts `force` on the hand, as stiff as asked unless the force needs more."""
    needed = math.hypot(*force) / USUAL_LEAD
    stiffness = np.minimum(np.maximum(stiffness, needed), most)
    lead = np.divide(force, stiffness, out=np.zeros(3), where=stiffness > 0)
    return Spring(state.position + lead, stiffness)


def split_along(force: Array, velocity: Array) -> tuple[float, Array, Array]:
    """The force's size along the velocity, the unit vector that way, and the rest of the force."""
    heading = velocity / max(math.hypot(*velocity), 1e-9)
    along = float(heading @ force)
    return along, heading, force - along * heading
