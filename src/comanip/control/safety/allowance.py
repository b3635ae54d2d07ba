"""How much motion any strategy may add of its own accord in the synchronised task."""

import math

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.lead import find_lag, lead_by, shorten, split
from comanip.messages import ZERO, State
from comanip.model.arm import Arm

NUDGE_FORCE, NUDGE_TIME = 6.0, 0.55  # N, s; no more than this may be an accident
LEAST_FORCE = 1.0  # N
SURE = 2.0  # standard deviations of the force's estimate
FREE_TRAVEL = 0.02  # m
TRAVEL_SHARE = 0.7  # of what a limp hand would travel
TRAVEL_PER_IMPULSE = 2.0  # m/(N·s)
SPENDING_TIME = 0.2  # s in which what is spare may be spent
BRAKING_TIME = 0.1  # s in which added speed is taken back
STROKE_SPEED, SWING_SPEED = 0.03, 0.07  # m/s
QUICK_STROKE = 0.3  # s; a stroke that is neither this short nor a swing is a correction
TURNING_BACK = -0.5  # the cosine between two strokes
MOST_REVERSALS = 1


class Allowance:
    """Keeps account of the speed that the robot has added, and so of how a limp hand would move.

    The robot may add a share of that hand's travel, and more for all effort that is beyond a
    nudge. When that is spent it takes its speed back. The account needs no friction model: while
    both hands move, they have the same friction.
    """

    def __init__(self, arm: Arm, config: Config, state: State, began: float) -> None:
        dynamics = HandDynamics(arm, config)
        dynamics.update(state)
        self._mass, self._damping = dynamics.mass, config.controller.damping
        self._stiffness = ZERO + config.limits.assist_stiffness
        self._lag = find_lag(config)
        self._began, self._stamp = began, state.stamp
        self._added = 0.0  # m/s
        self._spare = FREE_TRAVEL  # m
        self._last_stiffness = ZERO
        self._stroke, self._turned = ZERO, -math.inf
        self._reversals, self._is_counted = 0, True

    @property
    def is_shaken(self) -> bool:
        """Whether the hand goes back and forth. Any late force could then feed an oscillation."""
        return self._reversals > MOST_REVERSALS

    def limit(self, state: State, spring: Spring, pull: Array, leads: bool) -> Spring:
        """The spring that is allowed. `pull` is the last command's force, in N.

        A strategy that `leads` answers for where the hand comes to rest, and is left to it.
        """
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        speed, heading = split(state.velocity)
        self._count_reversals(state.stamp, speed, heading)
        if spring is LIMP and not self._added and not any(pull.tolist()):
            self._spare += dt * (TRAVEL_SHARE * speed + TRAVEL_PER_IMPULSE * self._effort(state))
            return spring
        mass = max(float(heading.dot(self._mass).dot(heading)), 1.0)
        force = float((pull - self._lag * self._last_stiffness * state.velocity).dot(heading))
        self._added = min(self._added + dt * (force - self._damping * self._added) / mass, speed)
        earned = TRAVEL_SHARE * (speed - self._added) + TRAVEL_PER_IMPULSE * self._effort(state)
        self._spare += dt * (earned - self._added)
        if not leads:
            spring = self._keep_within(spring, state, mass, heading)
        self._last_stiffness = spring.stiffness
        return spring

    def _keep_within(self, spring: Spring, state: State, mass: float, heading: Array) -> Spring:
        """Bound the push along the way, so that the added speed runs out as the allowance does."""
        affordable = max(self._spare, 0.0) / SPENDING_TIME
        most = mass * (affordable - self._added) / BRAKING_TIME
        force = spring.stiffness * (spring.rest - state.position - self._lag * state.velocity)
        excess = float(force.dot(heading)) - most
        if excess <= 0:
            return spring
        force = shorten(force - excess * heading, abs(most) + mass * affordable / BRAKING_TIME)
        return lead_by(force, state, 0.0, self._stiffness, self._lag)

    def _effort(self, state: State) -> float:
        """In N, beyond what a nudge could be."""
        nudge = NUDGE_FORCE if state.stamp - self._began < NUDGE_TIME else LEAST_FORCE
        return max(math.hypot(*state.force.tolist()) - SURE * state.force_spread - nudge, 0.0)

    def _count_reversals(self, stamp: float, speed: float, heading: Array) -> None:
        if speed < STROKE_SPEED:
            return
        is_first, was_quick = self._stroke is ZERO, False
        if is_first or heading.dot(self._stroke) < TURNING_BACK:
            was_quick = stamp - self._turned < QUICK_STROKE
            self._stroke, self._turned, self._is_counted = heading, stamp, is_first
        if (was_quick or speed > SWING_SPEED) and not self._is_counted:
            self._reversals, self._is_counted = self._reversals + 1, True
