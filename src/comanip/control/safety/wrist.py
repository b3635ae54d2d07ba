"""The orientation that the controller holds, and how a person or a goal may turn it."""

import math
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.safety.clearance import Clearance
from comanip.messages import ZERO, State

VERTICAL = np.array([0.0, 0.0, 1.0])
BREAKAWAY = 0.4  # N·m of a person's torque that turns the hand, over the estimate's error
OVERRULING = 2.0  # N·m that does so against a turn of the robot's
EASING = 1.8  # N·m·s of the controllers' 3 that the robot takes on, if it helps
ARRIVAL = 0.05  # m before the goal, where the turn is to be over
CLOSING_TIME = 0.2  # s in which what is left of it then shrinks by a factor of e
TURNED = 0.003  # rad from a goal's orientation, that count as there
WRIST_RESERVE = 0.1  # rad beyond limits.joint_margin, for a hand that is turned against the hold


@dataclass(frozen=True, slots=True)
class Pose:
    position: Array
    orientation: Array


@dataclass(frozen=True, slots=True)
class Turning:
    """What a phase allows: whether a person may turn the hand, with help, and where it is going."""

    is_free: bool = False
    is_helped: bool = False
    goal: Pose | None = None


HELD = Turning()


class Wrist:
    """The orientation keeps its stiffness while it turns, so it is held if our commands end."""

    def __init__(self, config: Config) -> None:
        self._limits = config.limits
        self._stiffness = config.task.rotational_stiffness
        self._mode = config.task.turning
        self.held: Array | None = None
        self.is_turning = False  # whether the last update turned it by more than a crawl
        self._is_lost = False

    def hold_blind(self, last_state: State) -> Array:
        """The hand may be turned before we see it again; the hold then takes that up."""
        self._is_lost = True
        return last_state.orientation if self.held is None else self.held

    def update(self, dt: float, state: State, clearance: Clearance, turning: Turning) -> Array:
        """The orientation to command. Its quaternion's sign never flips."""
        hand = state.orientation
        held = hand if self.held is None else self.held
        if self._is_lost:
            held, self._is_lost = math.copysign(1, held @ hand) * hand, False
        is_free = turning.is_free and self._mode != "held"
        is_free = is_free and math.hypot(*state.torque.tolist()) > BREAKAWAY
        goal = turning.goal
        if goal and abs(held @ goal.orientation) > math.cos(TURNED / 2):
            goal = None
        self.is_turning = False
        if not (is_free or goal):
            self.held = self._limit_twist(held, hand)
            return self.held

        twist = measure_turn(held, hand)
        step = self._turn_to_goal(dt, state, held, goal) if goal else ZERO
        lead = ZERO
        if is_free and self._is_turned_by_person(state, twist, step):
            step = self._keep_free_axes(twist)
            if turning.is_helped:
                lead = EASING / self._stiffness * self._keep_free_axes(state.angular_velocity)
        step = self._limit_speed(step, dt)
        step = self._limit_clearance(state, clearance, twist, step)
        self.is_turning = math.hypot(*step) >= TURNED * dt
        self.held = self._limit_twist(turn_by(held, step), hand)
        lead = self._limit_clearance(
            state, clearance, twist, self._limit_speed(lead, EASING / self._stiffness)
        )
        return self._limit_twist(turn_by(self.held, lead), hand)

    def _keep_free_axes(self, vector: Array) -> Array:
        return vector * VERTICAL if self._mode == "vertical" else vector

    def _turn_to_goal(self, dt: float, state: State, held: Array, goal: Pose) -> Array:
        """The turn keeps step with the travel, and is over a little before it."""
        left = self._keep_free_axes(measure_turn(held, goal.orientation))
        if state.torque @ left < -OVERRULING * math.hypot(*left):
            return ZERO
        way = goal.position - state.position
        distance = math.hypot(*way)
        rate = 1 / CLOSING_TIME
        if distance > ARRIVAL:
            closing = max(float(state.velocity @ way) / distance, 0.0)
            rate = min(1.5 * closing / (distance - ARRIVAL), rate)
        return rate * dt * left

    def _is_turned_by_person(self, state: State, twist: Array, robots_step: Array) -> bool:
        """The arm's own inertia twists the hand too, and must not turn it for good."""
        twist = self._keep_free_axes(twist)
        least = OVERRULING if math.hypot(*robots_step) > 1e-4 else BREAKAWAY
        return bool(state.torque @ twist > least * math.hypot(*twist))

    def _limit_speed(self, step: Array, dt: float) -> Array:
        angle, most = math.hypot(*step), self._limits.max_turn_speed * dt
        return step if angle <= most else step * (most / angle)

    def _limit_clearance(
        self, state: State, clearance: Clearance, twist: Array, step: Array
    ) -> Array:
        return step * clearance.compute_clear_turn(state.q, -twist, step, WRIST_RESERVE)

    def _limit_twist(self, held: Array, hand: Array) -> Array:
        """The held orientation, slipped towards the hand's if that is far."""
        cosine = float(held @ hand)
        slack = self._limits.max_twist / 2  # quaternions turn by half the angle
        if abs(cosine) >= math.cos(slack):
            return held
        hand = math.copysign(1, cosine) * hand
        away = held - abs(cosine) * hand
        return math.cos(slack) * hand + math.sin(slack) * away / np.linalg.norm(away)


def measure_turn(start: Array, end: Array) -> Array:
    """The short rotation vector, in rad on the root's axes, from one orientation to another."""
    return pin.log3((pin.Quaternion(end) * pin.Quaternion(start).inverse()).matrix())


def turn_by(orientation: Array, rotation: Array) -> Array:
    """The orientation after a rotation vector on the root's axes."""
    turned = (pin.Quaternion(pin.exp3_quat(rotation)) * pin.Quaternion(orientation)).normalized()
    return turned.coeffs().copy()
