"""Whether the person goes along with a goal that the robot pulls towards."""

import math

from comanip.arrays import Array
from comanip.messages import State

TRAVELLING = 0.06  # m/s; a slower hand has no heading to judge
STRAYING, HEADING_THERE = math.cos(math.radians(42)), math.cos(math.radians(25))
BACKING = math.cos(math.radians(120))
NEAR = 0.04  # m from the goal, within which a heading says little
SAME_GOAL = 0.02  # m
MISS = 0.06  # m
RETREAT = 0.025  # m lost since the hand was nearest
HOLDING_FORCE = 2.5  # N beyond the estimate's doubt
HOLDING_IMPULSE, HOLDING_SPEED = 0.7, 0.12  # N·s beyond that force, on a hand slower than this


def is_pushed(state: State) -> bool:
    """Whether the hand's motion may be a person's doing. With no estimate of the force, it may."""
    size = math.hypot(*state.force.tolist())
    return state.force_spread == math.inf or size > 2 * state.force_spread + HOLDING_FORCE


def is_urged_on(state: State, goal: Array) -> bool:
    """Whether hand and person both make for the goal. Braking for it is then no conflict."""
    way = goal - state.position
    is_closing = way.dot(state.velocity) > TRAVELLING * math.hypot(*way.tolist())
    return bool(is_closing and way.dot(state.force) > 0)


def measure_push(state: State, direction: Array) -> float:
    """The force along a unit vector that is surely a person's or a contact's, in N, with sign."""
    push = float(state.force.dot(direction))
    return math.copysign(max(abs(push) - 2 * state.force_spread, 0.0), push)


class Assent:
    """It is withdrawn by heading elsewhere, by backing away or by holding the hand still.

    It is given again by heading for the goal. Leaving the hand to the robot withdraws nothing.
    """

    def __init__(self, goal: Array, state: State, patience: float = 1.0) -> None:
        """`patience` scales how long the hand may be held back."""
        self.goal = goal
        self._most_held = patience * HOLDING_IMPULSE
        self.is_given = True
        self.has_strayed = False  # whether it was last withdrawn by heading elsewhere
        self._nearest = math.inf
        self._held, self._stamp = 0.0, state.stamp

    @classmethod
    def renew(
        cls, assent: "Assent | None", goal: Array, state: State, patience: float = 1.0
    ) -> "Assent":
        """The same assent for the same goal, and a fresh one for another."""
        is_same = assent is not None and math.dist(assent.goal, goal) < SAME_GOAL
        return assent if assent and is_same else cls(goal, state, patience)

    def update(self, state: State) -> bool:
        way = self.goal - state.position
        (x, y, z), (vx, vy, vz) = way.tolist(), state.velocity.tolist()
        distance = max(math.hypot(x, y, z), 1e-9)
        # People lift a load before they carry it, so height above the goal is no distance lost.
        away = math.hypot(x, y, max(z, 0.0))
        if z < NEAR and vz > 0:
            vz = z = 0.0
        speed, ahead = math.hypot(vx, vy, vz), math.hypot(x, y, z)
        has_heading = speed > TRAVELLING and ahead > NEAR
        heading = (x * vx + y * vy + z * vz) / (ahead * speed) if has_heading else math.nan
        self._note_holding(state, way / distance, distance < NEAR)
        self._nearest = min(self._nearest, away) if self.is_given else away
        if self.is_given:
            # The wrist gives way by centimetres, so a near miss says nothing.
            strays = heading < STRAYING and ahead * math.sqrt(1 - max(heading, 0) ** 2) > MISS
            retreats = away > max(self._nearest + RETREAT, MISS)
            is_held = self._held > self._most_held
            self.is_given = not (is_held or ((strays or retreats) and is_pushed(state)))
            self.has_strayed = strays and heading > BACKING
        else:
            self.is_given = heading > HEADING_THERE and not self._held
        return self.is_given

    def _note_holding(self, state: State, towards: Array, is_near: bool) -> None:
        dt, self._stamp = max(state.stamp - self._stamp, 0.0), state.stamp
        onwards = max(float(state.force.dot(towards)), 0.0)
        against = math.sqrt(max(float(state.force.dot(state.force)) - onwards**2, 0.0))
        excess = max(against - 2 * state.force_spread - HOLDING_FORCE, -HOLDING_FORCE)
        if math.hypot(*state.velocity.tolist()) > HOLDING_SPEED:
            excess = min(excess, 0.0)
        elif is_near and excess > 0:  # A person who sees late still pushes when the hand is there.
            excess /= 2
        self._held = min(max(self._held + dt * excess, 0.0), 1.1 * self._most_held)
