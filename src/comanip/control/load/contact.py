"""Keeping the robot from pressing on a table or a fixture."""

import math

from comanip.arrays import Array
from comanip.control.spring import LIMP, Spring
from comanip.messages import ZERO, State

MOST_PRESS = 7.5  # N
TOUCHING, PRESSING = 2.5, 5.0  # N
BLOCKED = 0.015  # m/s along the force
RIGID = 0.0015  # m that a table gives way between touching and pressing. A person gives more.
LEVEL = 0.9  # the cosine between a table's push and the vertical
RECOVERY_RATE = 20.0  # N/s at which a pull may grow again


def is_stopped_from_below(state: State) -> bool:
    """Whether the force is upwards, on a hand that it does not lift."""
    is_upwards = state.force[2] > LEVEL * math.hypot(*state.force.tolist())
    return bool(is_upwards and state.velocity[2] < BLOCKED)


class ContactGuard:
    """A contact is a force along which the hand does not move. A pull into it is cut short.

    That is less than the arm yields to, so a contact is no conflict. An empty hand is guarded only
    against what is rigid and under it, since elsewhere it is a person who holds it back.
    """

    def __init__(self) -> None:
        self._touched_at: Array = ZERO
        self._normal: Array = ZERO
        self._ceiling = math.inf
        self._stamp = -math.inf

    def soften(self, state: State, spring: Spring, is_loaded: bool) -> Spring:
        dt, self._stamp = abs(state.stamp - self._stamp), state.stamp
        self._ceiling += RECOVERY_RATE * dt
        size = math.hypot(*state.force.tolist())
        if size < TOUCHING:
            self._touched_at = state.position
        elif size > max(PRESSING, state.force_spread) and spring is not LIMP:
            normal = state.force / size
            is_table = normal[2] > LEVEL and abs(state.position[2] - self._touched_at[2]) < RIGID
            if (is_loaded or is_table) and abs(state.velocity @ normal) < BLOCKED:
                self._normal, self._ceiling = normal, MOST_PRESS
        if spring is LIMP or self._ceiling > 10 * MOST_PRESS:
            return spring
        excess = -(spring.stiffness * (spring.rest - state.position)) @ self._normal - self._ceiling
        if not excess > 0:
            return spring
        # Along an axis without stiffness there is no pull to take back.
        firm = self._normal * (spring.stiffness > 0)
        back = excess / (firm @ firm) * firm / (spring.stiffness + 1e-9)
        return Spring(spring.rest + back, spring.stiffness)
