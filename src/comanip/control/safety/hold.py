"""Keeping the hand's place: while we can see it, and when we no longer can."""

import numpy as np

from comanip.arrays import Array
from comanip.control.spring import Spring
from comanip.messages import State
from comanip.settings.limits import LimitSettings

# Sideways the hold slips easily. Vertically it must carry a payload that was set down or added.
SLIP_FORCE = np.array([4.0, 4.0, 24.0])  # N
BRAKING = np.array([25.0, 25.0, 35.0])  # N·s/m; the hold stops a moving hand, and does not bob
# Of limits.max_stiffness, and so of limits.max_force. Their squares add up to just under 1.
BLIND_SHARES = np.array([0.275, 0.275, 0.92])
COASTING_TIME = 0.1  # s; the hand has gone on for about this long when a blind hold takes effect


class Hold:
    """Slips when it is dragged. It takes over the upward force that is `carried` already."""

    def __init__(self, limits: LimitSettings, state: State, carried: float) -> None:
        self._stiffness = np.full(3, limits.max_stiffness)
        self._slack = np.minimum(SLIP_FORCE, BLIND_SHARES[2] * limits.max_force) / self._stiffness
        self._place = state.position + np.array([0.0, 0.0, carried]) / self._stiffness

    def pull(self, state: State) -> Spring:
        self._place = np.minimum(
            np.maximum(self._place, state.position - self._slack), state.position + self._slack
        )
        return Spring(self._place - BRAKING * state.velocity / self._stiffness, self._stiffness)


def compute_blind_stiffness(limits: LimitSettings) -> Array:
    """In N/m. With CRISP's clip it pulls with at most `max_force`, wherever the hand goes."""
    return (limits.max_stiffness * BLIND_SHARES).round(6)


def place_blind_hold(limits: LimitSettings, last_state: State, carried: float) -> Array:
    """The rest position that stops the hand, and goes on carrying an upward force."""
    lift = np.array([0.0, 0.0, carried]) / compute_blind_stiffness(limits)
    return last_state.position + COASTING_TIME * last_state.velocity + lift
