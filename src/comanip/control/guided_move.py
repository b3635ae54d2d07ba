"""Taking the hand to a place on an arm whose friction may be unknown."""

import math

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.spring import LIMP, Spring
from comanip.control.strategies.lead import find_stopping_speed, split
from comanip.messages import State
from comanip.model.arm import Arm

NEAR_GOAL = 0.025  # m; a motion that ends nearer than this has arrived
DAMPING = 35.0  # N·s/m on the error in velocity; with 40 ms of delay, more would ring
CLOSING_TIME = 0.12  # s in which the last millimetres shrink by a factor of e
GENTLE_DECELERATION = 0.4  # m/s²
LEAST_LANDING_SPEED = 0.15  # m/s
LANDING_TOLERANCE, FINEST_TOLERANCE, TRAVEL_TOLERANCE = 0.012, 0.0015, 0.004  # m
BRAKING_SHARE = 0.55  # of limits.max_force, that a landing counts on


class GuidedMove:
    """Steers the velocity by the distance that is left, with no clock to fall behind.

    The rest position gathers the error in velocity, so the pull grows until it overcomes friction.
    Unless it `pulls`, the move only brakes a hand that would otherwise pass the goal.
    """

    def __init__(
        self,
        dynamics: HandDynamics,
        config: Config,
        state: State,
        goal: Array,
        speed: float,
        deceleration: float,
        tolerance: float,
        pulls: bool = True,
    ) -> None:
        self.goal, self.pulls = goal, pulls
        self.is_exact = False  # whether the goal is a known one, and no guess
        self._dynamics = dynamics
        self._stiffness = np.full(3, config.limits.assist_stiffness)
        self._longest_lead = config.limits.max_force / config.limits.assist_stiffness
        self._rest_speed = config.onset.rest_speed
        self._top_speed, self._deceleration, self._tolerance = speed, deceleration, tolerance
        self._speed = math.hypot(*state.velocity)
        self._stamp = state.stamp
        self._lead = np.zeros(3)

    @classmethod
    def travel(cls, arm: Arm, config: Config, state: State, goal: Array) -> "GuidedMove":
        """A slow move from rest."""
        speed = min(config.task.return_speed, config.limits.max_speed / 2)
        dynamics = HandDynamics(arm, config)
        return cls(dynamics, config, state, goal, speed, GENTLE_DECELERATION, TRAVEL_TOLERANCE)

    @classmethod
    def land(
        cls,
        arm: Arm,
        config: Config,
        state: State,
        goal: Array,
        pulls: bool,
        width: float | None = None,
    ) -> "GuidedMove":
        """The end of a motion that is under way: into the target, if its `width` is known."""
        tolerance = min(LANDING_TOLERANCE, max((width or math.inf) / 3, FINEST_TOLERANCE))
        dynamics = HandDynamics(arm, config)
        dynamics.update(state)
        distance, heading = split(goal - state.position)
        mass = max(float(heading @ dynamics.mass @ heading), 1.0)
        hardest = BRAKING_SHARE * config.limits.max_force / mass
        speed = max(math.hypot(*state.velocity), LEAST_LANDING_SPEED)
        steady = speed**2 / (2 * max(distance - speed * CLOSING_TIME, 1e-3))
        deceleration = min(max(steady, GENTLE_DECELERATION), hardest) if pulls else hardest
        move = cls(dynamics, config, state, goal, speed, deceleration, tolerance, pulls)
        move.is_exact = width is not None
        return move

    def has_arrived(self, state: State) -> bool:
        is_near = not self.pulls or math.dist(state.position, self.goal) < self._tolerance
        return is_near and math.hypot(*state.velocity) < self._rest_speed

    def pull(self, state: State) -> Spring:
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        self._dynamics.update(state)
        distance, heading = split(self.goal - state.position)
        closing = float(state.velocity @ heading)
        eased = self._deceleration * CLOSING_TIME
        stopping = find_stopping_speed(distance, self._deceleration, eased)
        cruising = min(self._speed + GENTLE_DECELERATION * dt, self._top_speed)
        self._speed = cruising
        slowing = self._deceleration * max(closing, 0.0) / (stopping + eased)
        if not self.pulls:
            return self._brake(state, slowing if closing > stopping else 0.0, closing < 0)
        wanted = min(stopping, cruising) * heading
        error = wanted - state.velocity
        length, direction = split(self._lead + dt * error)
        self._lead = min(length, self._longest_lead) * direction
        force = DAMPING * error + self._dynamics.compute_drag(wanted)
        if stopping <= cruising:
            force -= self._dynamics.compute_push(slowing * heading)
        return Spring(state.position + self._lead + force / self._stiffness, self._stiffness)

    def _brake(self, state: State, slowing: float, is_past: bool) -> Spring:
        if not (slowing or is_past):
            return LIMP
        _, heading = split(state.velocity)
        force = -self._dynamics.compute_push(slowing * heading) - DAMPING * state.velocity
        return Spring(state.position + force / self._stiffness, self._stiffness)
