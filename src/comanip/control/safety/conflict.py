"""Why a pull gets nowhere: a person resists it, or the hand has stalled."""

import math

from comanip.arrays import Array
from comanip.control.safety.limiter import Limiter
from comanip.messages import State
from comanip.settings.limits import LimitSettings

YIELDED = "The person pulled against the arm, and it yielded."
SURE = 2.5  # standard deviations of the force's estimate
MOST_DOUBT = 0.7  # of limits.max_force; however poor the estimate, more than this is a person
LEAST_PULL = 0.3  # of the threshold; against less there is nothing to yield
STALL_TIME, STALL_TRAVEL = 2.0, 0.005  # s, m
OBSTACLE_FORCE = 3.0  # N


class ConflictWatch:
    """`firmness` scales the force and the time that the arm holds out for."""

    def __init__(self, limits: LimitSettings, state: State, firmness: float = 1.0) -> None:
        self._force = firmness * min(limits.yield_force, limits.max_force / 2)
        self._most_force = MOST_DOUBT * limits.max_force
        self._time = firmness * limits.yield_time
        self._stamp = state.stamp
        self._resisted_time = 0.0

    def should_yield(self, state: State, pull: Array) -> bool:
        """`pull` is the force, in N, that the robot adds of its own accord."""
        elapsed, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        threshold = min(max(self._force, SURE * state.force_spread), self._most_force)
        strength = math.hypot(*pull.tolist())
        resisted = strength > LEAST_PULL * threshold and -state.force @ pull > threshold * strength
        # It runs down instead of resetting, so that tugging on and off counts too.
        self._resisted_time = max(self._resisted_time + (elapsed if resisted else -elapsed), 0.0)
        return self._resisted_time >= self._time


class StallWatch:
    def __init__(self, state: State) -> None:
        self._last_progress = state

    def has_stalled(self, state: State) -> bool:
        if math.dist(state.position, self._last_progress.position) > STALL_TRAVEL:
            self._last_progress = state
        return state.stamp - self._last_progress.stamp > STALL_TIME


def explain_stall(state: State, limiter: Limiter, limits: LimitSettings) -> str:
    pull = math.hypot(*limiter.pull)
    against = -float(state.force @ limiter.pull) / max(pull, 1e-9)
    if limiter.is_blocked:
        cause = "a wall, a joint's limit or a singular pose is in the way. Choose another goal"
    elif against > max(OBSTACLE_FORCE, SURE * state.force_spread):
        cause = f"something holds the hand back with {against:.0f} N. Clear the way"
    elif pull > 0.9 * limits.max_force:
        cause = "the arm's friction takes all of limits.max_force. Raise that limit"
    else:
        cause = (
            f"a pull of {pull:.0f} N does not overcome the arm's friction. Run `comanip calibrate`"
        )
    return f"The motion stalled: {cause}."
