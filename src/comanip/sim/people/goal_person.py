"""A simulated person who wants the goal, and does not mind how the hand gets there.

The model is intermittent predictive control with corrective submovements (Meyer et al. 1988). It
owes nothing to the planner's. A few times a second the person predicts the hand's state from
what they saw a moment ago, and plans a smooth submovement from there to the goal. The muscles
play it with the force that the load is believed to take, and their stiffness absorbs the rest.
"""

import math
from dataclasses import dataclass

import numpy as np

from comanip.arrays import Array
from comanip.model.minimum_jerk import sample_minimum_jerk
from comanip.sim.people.intent import STEP

# The first submovement is brisk, and falls short by more the longer the recording took.
FIRST_TIME, FIRST_TIME_SHARE = 0.42, 0.4  # s, and the share of a recording's duration on top
SHORTFALL = 0.14  # of the way, per second of that duration
FLESH_TIME = 0.02  # s by which the arm's own mass trails the grip
NOISE_KNOTS = 3  # independent values of the muscles' noise between two looks
SPILL = 0.3  # of that noise, which falls on every axis
SIGHT_NOISE, SIGHT_BLUR = 0.0004, 0.01  # m, and s of the hand's motion
SPEED_TRUST = 0.4  # of a surprise in speed, which may be over by the time that it is seen
AIMS_WITHIN = 0.7  # of the target's radius; a hand that seems nearer is left alone
RELAXING = 0.6  # of a steady effort, kept from one look to the next once the hand is there
SLIDING_SPEED, STUCK_SPEED = 0.02, 0.003  # m/s
LEARNING_STRIDE = 20  # steps over which the force is compared with the motion
PRIOR_WEIGHT = np.diag([1.0, 0.1, 1.0])  # of the belief against one reach, as sums of squares
LONGEST_MEMORY = 10_000  # steps of a reach


@dataclass(frozen=True, slots=True)
class Traits:
    """What differs between people."""

    sight_delay: float  # s
    look_time: float  # s between submovements
    pace: float  # a reach's duration, over the recording's
    correction_time: float  # s of the shortest submovement
    noise: float  # the force's standard deviation, over its size
    arm_mass: float  # kg
    stiffness: float  # N/m
    damping: float  # N·s/m
    learning_rate: float  # the share of a wrong belief that one reach corrects

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Traits":
        stiffness = random.uniform(120, 300)
        return cls(
            sight_delay=random.uniform(0.08, 0.13),
            look_time=random.uniform(0.14, 0.22),
            pace=random.lognormal(0.0, 0.06),
            correction_time=random.uniform(0.35, 0.45),
            noise=random.uniform(0.06, 0.12),
            arm_mass=random.uniform(1.2, 2.4),
            stiffness=stiffness,
            damping=random.uniform(1.3, 2.0) * math.sqrt(stiffness),
            learning_rate=random.uniform(0.3, 0.6),
        )


class GoalPerson:
    """One subject. `belief` is the load's mass (kg), damping (N·s/m) and dry friction (N)."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self.traits = Traits.draw(self._random)
        self.belief = np.array([self._random.uniform(2.0, 6.0), 5.0, 1.0])
        self._goal, self._width, self._time_left = np.zeros(3), 0.0, 0.0
        self._shortfall = np.zeros(3)
        self._effort = np.zeros(3)  # N, steady, against whatever held the hand back
        self._noise = np.zeros(3)
        self._arm_velocity = np.zeros(3)
        self._felt: list[tuple[Array, Array, Array]] = []  # position, velocity and force
        self._meant = np.zeros((1, 3, 3))  # per step: position, velocity and acceleration
        self._drive = np.zeros((0, 3))
        self._step = 0

    def begin(self, position: Array, goal: Array, width: float, duration: float) -> None:
        """Learn from the last reach, and set off. Called on the way, it is a change of mind."""
        goes_on = bool(self._felt) and math.dist(self._felt[-1][0], position) < 0.005
        on_the_way = goes_on and math.dist(position, self._goal) > self._width
        self._goal, self._width = np.array(goal, float), width
        self._shortfall = SHORTFALL * min(duration, 1.0) * (self._goal - position)
        first_time = max(FIRST_TIME + FIRST_TIME_SHARE * duration, 0.7 * duration)
        self._time_left = self.traits.pace * first_time
        if on_the_way:
            return
        self._learn()
        self._felt, self._step, self._drive = [], 0, np.zeros((0, 3))
        self._effort, self._arm_velocity = np.zeros((2, 3))
        self._meant = np.array([[position, np.zeros(3), np.zeros(3)]])

    def step(self, position: Array, velocity: Array) -> Array:
        """The force on the hand during the next millisecond, in newtons."""
        traits = self.traits
        if self._step == len(self._drive):
            self._look()
        slip = (velocity - self._arm_velocity) / FLESH_TIME
        self._arm_velocity = self._arm_velocity + STEP * slip
        force = self._drive[self._step] - traits.stiffness * position
        force -= traits.damping * velocity + traits.arm_mass * slip
        self._step += 1
        if len(self._felt) > LONGEST_MEMORY:
            del self._felt[LONGEST_MEMORY // 2 : -LONGEST_MEMORY // 4]
        self._felt.append((position.copy(), velocity.copy(), force))
        return force

    def _look(self) -> None:
        """Plan the next submovement, and the muscles' drive until the look after it."""
        traits, meant = self.traits, self._meant[-1]
        position, velocity, acceleration = self._predict()
        way = self._goal - position
        if self._time_left > traits.correction_time and way @ self._shortfall > 0:
            way = way - self._shortfall * min(way @ way / (self._shortfall @ self._shortfall), 1)
        steps = round(traits.look_time / STEP)
        # A new plan starts where the hand is, so the stretched muscles' pull becomes an effort.
        self._effort = self._effort + traits.stiffness * (meant[0] - position)
        is_there = (
            math.hypot(*(way - traits.sight_delay * velocity)) < AIMS_WITHIN * self._width / 2
        )
        if self._time_left <= 0 and is_there:
            way, self._effort = np.zeros(3), RELAXING * self._effort
        duration = max(self._time_left, traits.correction_time + math.sqrt(math.hypot(*way)) / 2)
        if (closing := float(velocity @ way)) > 0:
            # Help is welcome: a hand that is ahead of time arrives early.
            duration = min(duration, max(2.5 * float(way @ way) / closing, traits.correction_time))
        self._time_left = min(self._time_left, duration) - traits.look_time
        t = STEP * np.arange(1, steps + 1, dtype=np.float64)
        self._meant = sample_minimum_jerk(t, duration, way, velocity, acceleration)
        self._meant[:, 0] += position
        self._drive, self._step = self._compute_drive(), 0

    def _predict(self) -> Array:
        """Position, velocity and acceleration now: as meant, plus the error last seen."""
        now, delay = self._meant[-1], self.traits.sight_delay
        if not self._felt:
            return now
        ago = round(delay / STEP)
        (position, velocity, _), then = self._felt[-ago], self._meant[-ago]
        blur = SIGHT_NOISE + SIGHT_BLUR * math.hypot(*velocity)
        seen = position + self._random.normal(0.0, blur, 3)
        if self._time_left <= 0 and math.hypot(*velocity) < STUCK_SPEED:
            return np.array([seen, np.zeros(3), np.zeros(3)])
        drift = SPEED_TRUST * (velocity - then[1])
        return np.array([now[0] + seen - then[0] + delay * drift, now[1] + drift, now[2]])

    def _compute_drive(self) -> Array:
        traits = self.traits
        position, velocity, acceleration = self._meant.transpose(1, 0, 2)
        push = _describe_motion(velocity, acceleration) @ self.belief
        push += traits.arm_mass * acceleration + self._effort
        knots = np.vstack([self._noise, self._random.standard_normal((NOISE_KNOTS, 3))])
        times = np.linspace(0, NOISE_KNOTS, len(push))
        noise = np.column_stack([np.interp(times, range(len(knots)), axis) for axis in knots.T])
        self._noise = knots[-1]
        push += (
            traits.noise * (np.abs(push) + SPILL * np.linalg.norm(push, axis=1)[:, None]) * noise
        )
        return push + traits.stiffness * position + traits.damping * velocity

    def _learn(self) -> None:
        """Move the belief towards the load that would explain the force that the reach took."""
        count = (len(self._felt) - 1) // LEARNING_STRIDE
        if count < 2:
            return
        _, velocity, force = np.array(self._felt[: count * LEARNING_STRIDE + 1]).transpose(1, 0, 2)
        ends = velocity[::LEARNING_STRIDE]
        acceleration = np.diff(ends, axis=0) / (LEARNING_STRIDE * STEP)
        terms = _describe_motion((ends[1:] + ends[:-1]) / 2, acceleration).reshape(-1, 3)
        surprise = force[:-1].reshape(count, -1, 3).mean(axis=1).ravel() - terms @ self.belief
        change = np.linalg.solve(terms.T @ terms + PRIOR_WEIGHT, terms.T @ surprise)
        self.belief = np.maximum(self.belief + self.traits.learning_rate * change, 0.0)


def _describe_motion(velocity: Array, acceleration: Array) -> Array:
    """What mass, damping and dry friction multiply: (steps, axes, 3)."""
    speed = np.linalg.norm(velocity, axis=1, keepdims=True)
    return np.stack([acceleration, velocity, velocity / (speed + SLIDING_SPEED)], axis=2)
