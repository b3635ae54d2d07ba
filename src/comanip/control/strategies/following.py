"""The force that takes the hand along a plan, from wherever and however fast it is."""

import math
from typing import NamedTuple

from comanip.arrays import Array
from comanip.config import Config
from comanip.control.dynamics import HandDynamics
from comanip.control.goals.assent import measure_push
from comanip.control.strategies.lead import find_lag, find_stopping_speed, shorten, split
from comanip.control.strategies.route import Route
from comanip.messages import ZERO, State

# Shares of `limits.max_force`.
HURRYING, STEERING, INSISTING = 0.25, 0.4, 0.9
EASY_BRAKING, HARD_BRAKING = 0.3, 1.0
TOP_SPEED = 0.85  # of `limits.max_speed`, under which its brake stays off
DRAG_SHARE = 0.9  # A calibration can be too high, and more than all of the drag would run away.
ACCOMPANYING_DRAG_SHARE = 0.5
CORRECTING_SPEED = 0.1  # m/s
# In 1/s, for a stiffness of `USUAL_STIFFNESS`: how fast errors in velocity, and the last
# centimetres, shrink. They are as high as 30 ms of unknown delay allows.
TRACKING_RATE, CLOSING_RATE = 12.0, 8.0
USUAL_STIFFNESS = 400.0  # N/m
OUTER_ZONE, INNER_ZONE = 0.06, 0.03  # m from the goal, between which centring takes over
OVERRUN = 0.01  # m past the goal for which it brakes at the latest; the wrist gives that much
GIVING_WAY = 2.0  # N less of braking, per N with which the person pushes on
SLACK = 0.2  # of the target's width; a hand this near its centre is left alone
PACE_PER_IMPULSE, PACE_RECOVERY, FASTEST_PACE = 0.3, 1.5, 1.2  # 1/(N·s), 1/s, and times the plan
INSISTENCE, FORGETTING = 300.0, 4.0  # N per metre that the hand falls behind, and 1/s
CONTACT_FORCE, CONTACT_SPEED = 9.0, 0.04  # N that may press on a hand held slower than this, m/s


class _Way(NamedTuple):
    """Along the way that the hand should head."""

    speed: float  # m/s
    mass: float  # kg
    drag: float  # N
    push: float  # N, of the person
    urging: float  # N, that push amplified


class Follower:
    """The person sets the pace: pushing on quickens the plan, and holding back slows it."""

    def __init__(self, dynamics: HandDynamics, config: Config, stiffness: float) -> None:
        self._dynamics, self._lag = dynamics, find_lag(config)
        self._max_force = config.limits.max_force
        self._top_speed = TOP_SPEED * config.limits.max_speed
        firmness = math.sqrt(min(max(stiffness / USUAL_STIFFNESS, 0.1), 1.0))
        self._tracking, self._closing = firmness * TRACKING_RATE, firmness * CLOSING_RATE
        self.held: Array | None = None  # the orientation that the controller holds
        self._pace, self._centred = 1.0, 0.0
        self._insistence = ZERO

    def accompany(self, route: Route, state: State, dt: float) -> Array:
        """The force, in N, that the plan takes at the hand's own pace."""
        heading, velocity, speed = self._locate(route, state, dt)
        self._insistence = ZERO
        # A slow hand is being corrected, and no plan of a whole reach knows where to.
        share = min(max(speed / CORRECTING_SPEED - 1, 0.0), 1.0)
        force = self._steer(velocity - speed * heading)
        force = force + self._dynamics.compute_push(self._find_speeding(route, speed) * heading)
        force = force + ACCOMPANYING_DRAG_SHARE * self._dynamics.compute_drag(speed * heading)
        return share * force

    def lead(self, route: Route, state: State, dt: float, amplified: Array) -> Array:
        """The force, in N, that brings the hand to rest at the goal, with `amplified` in it."""
        heading, velocity, speed = self._locate(route, state, dt)
        push = measure_push(state, heading)
        drift = PACE_PER_IMPULSE * push if push else PACE_RECOVERY * (1 - self._pace)
        self._pace = min(max(self._pace + dt * drift, 0.0), FASTEST_PACE)
        inertia, urging = self._dynamics.compute_push(heading), float(amplified.dot(heading))
        drag = self._dynamics.compute_drag(max(speed, 0.0) * heading)
        way = _Way(speed, float(heading.dot(inertia)), float(heading.dot(drag)), push, urging)
        wanted, speeding = self._choose_speed(route, way)

        drag = self._dynamics.compute_drag(wanted * heading) if wanted > speed else drag
        force = DRAG_SHARE * drag + self._insist(wanted - speed, heading, push < 0, dt)
        force += self._steer(velocity - speed * heading)
        force += (1 - self._centred) * (amplified - urging * heading)
        # Where the force limit cuts in, the hand should be late rather than off course.
        room = max(self._max_force - math.hypot(*force.tolist()), 0.0)
        force += min(speeding, room / math.hypot(*inertia.tolist())) * inertia
        if push < 0 and speed < CONTACT_SPEED:
            force -= max(float(force.dot(heading)) - CONTACT_FORCE, 0.0) * heading
        return force

    def _choose_speed(self, route: Route, way: _Way) -> tuple[float, float]:
        """The speed that the robot wants along the way, and the acceleration that it supplies."""
        speed, mass, drag, push, urging = way
        most, left = self._max_force, max(route.left - SLACK * route.width, 0.0)
        stopping, landing = self._land(left, speed, (EASY_BRAKING * most + drag) / mass)
        _, last_resort = self._land(left + OVERRUN, speed, (HARD_BRAKING * most + drag) / mass)
        cruising = max(self._tracking * (self._top_speed - speed), 0.0)
        planned = self._pace * route.speed
        wanted = min(planned + self._centred * (stopping - planned), stopping, self._top_speed)
        hurry = min(self._tracking * max(wanted - speed, 0.0), HURRYING * most / mass)
        speeding = (1 - self._centred) * (self._find_speeding(route, speed) + urging / mass) + hurry
        # The robot adds no speed that it would have to take back from a person who pushes on. But
        # it lets them be faster than it would be, for as long as it can still stop the hand.
        leeway = min(max(urging, 0.0), most) * min(route.left / INNER_ZONE, 1.0) / mass
        allowed = max(landing - max(push, 0.0) / mass, min(landing + leeway, 0.0))
        # One who pushes on hard means to arrive at speed, and is not fought.
        braking = max(most - GIVING_WAY * max(push, 0.0), 0.0) + drag
        return wanted, max(min(speeding, allowed, last_resort, cruising), -braking / mass)

    def _locate(self, route: Route, state: State, dt: float) -> tuple[Array, Array, float]:
        """The way to head, the velocity, and the speed that way."""
        self._dynamics.update(state)
        velocity = self._dynamics.compute_bulk_velocity(state)
        position = state.position + self._lag * velocity
        nearness = (OUTER_ZONE - math.dist(position, route.end)) / (OUTER_ZONE - INNER_ZONE)
        self._centred = min(max(nearness, 0.0), 1.0)
        # The bulk decides where the hand ends up; only at the end does the wrist's give count.
        if self.held is not None:
            position += (1 - self._centred) * self._dynamics.compute_bulk_offset(state, self.held)
        route.advance(position, self._pace * dt)
        _, heading = split(route.aim - position)
        return heading, velocity, float(velocity.dot(heading))

    def _land(self, left: float, speed: float, braking: float) -> tuple[float, float]:
        """The speed from which this braking stops on the goal, and the acceleration to hold it."""
        eased = max(braking, 0.01) / self._closing
        stopping = find_stopping_speed(left, max(braking, 0.01), eased)
        slowing = braking * speed * stopping / (stopping + eased) ** 2
        return stopping, self._tracking * (stopping - speed) - slowing

    def _find_speeding(self, route: Route, speed: float) -> float:
        """The plan's acceleration along the way, in m/s², at the pace that it is played at."""
        if route.speeding > 0:
            return route.speeding * self._pace**2
        # At any pace, braking by its square ends at the goal. A plan's slow end is a person's
        # caution, which the robot does not need, so it brakes no harder than steadily.
        share = min(-route.speeding / max(route.speed**2, 1e-6), 0.5 / max(route.left, 1e-3))
        return -share * max(speed, 0.0) ** 2

    def _steer(self, astray: Array) -> Array:
        force = self._dynamics.compute_push(-self._tracking * astray)
        return shorten(force, STEERING * self._max_force)

    def _insist(self, shortfall: float, heading: Array, is_resisted: bool, dt: float) -> Array:
        """A force that grows while the hand lags for no reason: there is friction nobody knew of.

        It only ever points at the goal, so what was gathered on the way cannot overshoot.
        """
        size = float(self._insistence.dot(heading))
        size += dt * (-FORGETTING * size if is_resisted else INSISTENCE * shortfall)
        self._insistence = min(max(size, 0.0), INSISTING * self._max_force) * heading
        return self._insistence
