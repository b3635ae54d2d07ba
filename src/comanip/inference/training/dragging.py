"""What reaches look like when the hand drags a robot arm, which may help, and measures the force.

The arm is a point with another mass and friction along each axis. It and its people are drawn from
wide ranges, and are not those of `comanip.sim`, on which the network is judged.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from comanip.arrays import Array
from comanip.inference.goal.path_summary import measure, unit
from comanip.inference.training.motions import REST, SAMPLES, Dice, Motions

ARM_OF_A_PERSON = 2.0  # kg
SET_OFF = 0.004  # m
AIMING = 0.35  # the share of people who push towards the goal, in place of following a path


def drag_arms(dice: Dice, meant: Motions) -> Motions:
    """The hand's paths and the measured forces, for people who mean these motions."""
    axes = Rotation.from_quat(dice.normal(4)).as_matrix()
    path, goal, dt = meant.position @ axes, (meant.goal[:, None] @ axes)[:, 0], meant.interval
    mass = dice.scale(4, 16) * dice.scale(0.5, 1.7, 3)
    friction = dice.either(0.2, 0.1, dice.between(0.5, 7)) * dice.scale(0.5, 1.8, 3)
    drag = dice.between(3, 32)
    person, robot = _People(dice, path, goal, dt, (mass, drag, friction)), _Robots(dice, goal, dt)

    position, force = np.zeros((2, SAMPLES, dice.count, 3))
    velocity = np.zeros((dice.count, 3))
    for step in range(1, SAMPLES):
        push, grip = person.push(step, position, velocity)
        share, pull = robot.help(position[step - 1], velocity)
        # Implicit in the damping, so that long steps stay stable.
        inertia = mass + person.mass
        momentum = inertia * velocity + dt * (push + mass * pull)
        momentum += dt * share * (drag * velocity + friction * np.tanh(velocity / 0.02))
        momentum -= np.clip(momentum, -dt * friction, dt * friction)
        moved = momentum / (inertia + dt * (drag + grip))
        force[step] = push - grip * moved - person.mass * (moved - velocity) / dt
        position[step], velocity = position[step - 1] + dt * moved, moved

    spread = dice.either(0.7, dice.scale(0.3, 1.8), dice.scale(2, 6))
    # Without a sensor, the force is known from the motion alone, and friction hides a part of it.
    hidden = (spread > 2) * dice.between(0.2, 1) * friction
    force += 0.6 * np.minimum(spread, 2) * dice.normal(3) - np.clip(force, -hidden, hidden)
    position, force = (each.swapaxes(0, 1) @ axes.swapaxes(1, 2) for each in (position, force))
    until = np.where(person.aims, (SAMPLES - 1) * dt, meant.until + 0.3)
    spread = dice.either(0.2, np.inf, spread)
    return replace(meant, position=position, until=until, force=force, force_spread=spread)


def straighten(dice: Dice, meant: Motions) -> Motions:
    """Someone who moves a heavy arm takes no wide curve without a reason."""
    along = unit(meant.goal)[:, None]
    aside = meant.position - (meant.position * along).sum(axis=2, keepdims=True) * along
    allowed = dice.scale(0.003, 0.12) * measure(meant.goal)[:, None]
    excess = np.maximum(1 - allowed / (measure(aside).max(axis=1, keepdims=True) + 1e-9), 0)
    return replace(meant, position=meant.position - excess[..., None] * aside)


class _People:
    """Some pull the hand along their path through a grip. The others see it late, and aim."""

    def __init__(
        self, dice: Dice, path: Array, goal: Array, dt: Array, load: tuple[Array, ...]
    ) -> None:
        mass, drag, friction = (each.mean(axis=1, keepdims=True) for each in load)
        self._goal, self._dt, self._rows = goal, dt, np.arange(dice.count)
        self.aims = (dice.between(0, 1) < AIMING) & (dt < 0.015)
        self.mass = np.where(self.aims, ARM_OF_A_PERSON, dice.either(0.6, 0.0, ARM_OF_A_PERSON))
        self._stiffness = dice.scale(100, 1000) * ~self.aims
        self._damping = np.where(self.aims, dice.between(0, 15), 0.0)
        self._damping += self._stiffness * dice.between(0.05, 0.18)
        expected = (mass + self.mass) * dice.scale(0.4, 1.2)
        velocity = np.gradient(path, axis=1) / dt[..., None]
        # With practice, people add the force that they expect the load to take, and its noise.
        foresight = (dice.either(0.4, 0.0, dice.between(0.4, 1.1)) * ~self.aims)[..., None]
        resistance = drag[..., None] + friction[..., None] / (measure(velocity)[..., None] + 0.02)
        ahead = resistance * velocity + (expected / dt)[..., None] * np.gradient(velocity, axis=1)
        noise = np.stack([dice.wander(dt * np.arange(SAMPLES), 0.06) for _ in range(3)], axis=2)
        ahead += dice.scale(0.02, 0.12)[..., None] * noise * measure(ahead)[..., None]
        self._planned = (
            self._stiffness[..., None] * path
            + (self._damping * ~self.aims)[..., None] * velocity
            + foresight * ahead
        ).swapaxes(0, 1)
        rate = 3.9 * dice.factor(0.3) * (measure(goal)[:, None] / 0.25) ** -dice.between(0, 0.4)
        self._gain = self.aims * expected * rate**2
        self._lead = dice.between(1.1, 2.0) / rate
        self._delay = (dice.between(0.02, 0.12) / dt).astype(int)[:, 0]
        self._most = dice.scale(20, 90)
        self._response = 1 - np.exp(-dt / dice.scale(0.025, 0.15))
        self._patience = dice.between(0.3, 2) * dt
        self._error = dice.scale(0.02, 0.15) * dice.normal(3)
        self._command, self._force, self._effort = np.zeros((3, dice.count, 3))

    def push(self, step: int, positions: Array, velocity: Array) -> tuple[Array, Array]:
        """The force on a hand that stays where it is, and how much less it is per speed."""
        seen = positions[np.maximum(step - 1 - self._delay, 0), self._rows]
        miss = (self._goal - seen - self._lead * velocity) * (step * self._dt > REST)
        # A hand that sticks short of the goal is pushed ever harder.
        self._effort += self._patience * (miss.clip(-0.03, 0.03) * 3 - self._effort)
        wanted = self._gain * (miss + self._effort + measure(miss)[:, None] * self._error)
        wanted /= np.maximum(measure(wanted)[:, None] / self._most, 1)
        self._command += self._response * (wanted - self._command)
        self._force += self._response * (self._command - self._force)
        force = self._force + self._planned[step] - self._stiffness * positions[step - 1]
        return force, self._damping + self._dt * self._stiffness


class _Robots:
    """Limp, or taking over friction, or leading too: to the goal, near it, or to a wrong one."""

    def __init__(self, dice: Dice, goal: Array, dt: Array) -> None:
        self._dt, self._moving = dt, -dice.between(0.05, 0.3)
        self._share = dice.either(0.6, dice.between(0.2, 0.9), 0.0)
        self._lean = dice.either(0.6, dice.between(0.1, 0.9), 0.0) * (self._share > 0) * (dt < 0.02)
        error = dice.either(0.5, 0.0, dice.scale(0.05, 0.7)) * measure(goal)[:, None]
        self._goal, self._error = goal, error * dice.normal(3) / np.sqrt(3)
        self._rate, self._doubt = dice.scale(2.5, 6), dice.scale(0.15, 1.0)

    def help(self, position: Array, velocity: Array) -> tuple[Array, Array]:
        """The share of the arm's friction that is taken over, and the pull per unit of mass."""
        self._moving += self._dt * (measure(position)[:, None] > SET_OFF)
        since = np.maximum(self._moving, 0)
        # A wrong goal is given up as the person insists.
        miss = self._goal + self._error * np.exp(-since / self._doubt) - position
        pull = np.clip(self._rate**2 * miss - 1.8 * self._rate * velocity, -2.5, 2.5)
        ramp = np.minimum(since / 0.15, 1)
        return ramp * self._share, ramp * self._lean * pull
