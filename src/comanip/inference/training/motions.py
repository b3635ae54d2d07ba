"""Many reaches at once, as their people mean them: made up, or recorded and rescaled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from comanip.arrays import Array
from comanip.inference.goal.network import SLOWING, USUAL_DISTANCE
from comanip.inference.goal.path_summary import LEAD_IN, drop_sensor_faults, measure, resample, unit
from comanip.inference.motor.timing import weigh_alike
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.tables.reach import Reach

SAMPLES = 300
INTERVALS = (0.004, 0.014)  # s, unless a reach is too long for that
REST = 0.05  # s before a reach
SHORTEST, LONGEST = 0.03, 1.25  # m
USUAL_DURATION = 0.85  # s, of a stroke over the usual distance
# Standard deviations of logarithms, between people and tasks, by which a recording is rescaled.
OTHER_SIZES, OTHER_PACES = 0.3, 0.13
FAR_OFF = 0.15  # the share of recordings that are rescaled three times as widely


@dataclass(frozen=True)
class Motions:
    """Paths (n, SAMPLES, 3) from the origin, each sampled at its own `interval` (n, 1).

    A path means nothing after its time `until` (n, 1). `force` (N) is the one measured at the hand,
    with an error of `force_spread` (n, 1), which is infinite for a bare hand.
    """

    interval: Array
    position: Array
    goal: Array
    until: Array
    force: Array
    force_spread: Array

    @classmethod
    def of_bare_hands(cls, t: Array, position: Array, goal: Array, until: Array) -> "Motions":
        unknown = np.full_like(until, np.inf)
        return cls(t[:, 1:2], position, goal, until, np.zeros_like(position), unknown)

    @property
    def t(self) -> Array:
        return self.interval * np.arange(SAMPLES)


class Dice:
    """Draws one value for each of `count` reaches, as a column."""

    def __init__(self, random: Generator, count: int) -> None:
        self.random, self.count = random, count

    def between(self, low: float, high: float, columns: int = 1) -> Array:
        return self.random.uniform(low, high, (self.count, columns))

    def scale(self, low: float, high: float, columns: int = 1) -> Array:
        """Even in the logarithm."""
        return np.exp(self.between(np.log(low), np.log(high), columns))

    def normal(self, columns: int = 1) -> Array:
        return self.random.standard_normal((self.count, columns))

    def factor(self, spread: Array | float) -> Array:
        return np.exp(spread * self.normal())

    def either(self, chance: float, this: Array | float, otherwise: Array | float) -> Array:
        return np.where(self.between(0, 1) < chance, this, otherwise)

    def wander(self, t: Array, memory: Array | float) -> Array:
        """Smooth noise of unit variance, which forgets in about `memory` seconds."""
        rates, phases = self.normal(5) / memory, self.between(0, 2 * np.pi, 5)
        angles = (rates.T[..., None] * t + phases.T[..., None]).astype(np.float32)
        return np.sqrt(2 / 5) * np.cos(angles).sum(axis=0)


def draw_strokes(dice: Dice) -> Motions:
    """A bell of speed, from minimum jerk to sudden and skewed, and a correction after it."""
    distance, duration = _draw_sizes(dice)
    t = _make_clock(dice, 1.5 * duration)
    s = np.clip((t - REST) / duration, 0, 1)
    is_textbook = dice.between(0, 1) < 0.35
    rise = np.where(is_textbook, 2.0, dice.scale(0.6, 3.0))
    fall = np.where(is_textbook, 2.0, rise * dice.scale(0.6, 2.4))
    # A power of the time under 1 gives the long tail of a reach that ends with care.
    warped = s ** np.where(is_textbook, 1.0, dice.either(0.6, 1.0, dice.between(0.55, 1.0)))
    unrest = np.where(is_textbook, dice.scale(0.001, 0.05), dice.scale(0.02, 0.3))
    speed = s**rise * (1 - warped) ** fall
    speed *= np.exp(unrest * dice.wander(t, dice.scale(0.08, 0.4) * np.sqrt(duration)))
    return _lay_out(dice, t, speed, distance, duration, np.where(is_textbook, 0.12, 0.2))


def draw_minimum_jerk(dice: Dice) -> Motions:
    """One smooth stroke and no more, straight or nearly so."""
    distance, duration = _draw_sizes(dice)
    t, goal = _make_clock(dice, duration), distance * unit(dice.normal(3))
    progress = minimum_jerk_progress(np.clip((t - REST * dice.between(1, 2)) / duration, 0, 1))
    bow = _bow(dice, progress, goal, dice.either(0.6, 0.0, 0.1))
    return Motions.of_bare_hands(t, progress[..., None] * goal[:, None] + bow, goal, duration + 0.3)


def draw_thrusts(dice: Dice) -> Motions:
    """A quick start and a long, careful approach on a wide curve, as in reaching to grasp."""
    distance = np.clip(0.38 * dice.factor(0.45), SHORTEST, LONGEST)
    peak = 0.2 * dice.factor(0.35)
    duration = peak * dice.between(4, 12)
    t = _make_clock(dice, 1.5 * duration)
    since = np.maximum(t - REST, 1e-6)
    speed = np.exp(
        -0.5 * (np.log(since / peak) / np.log(duration / peak) * dice.between(1.7, 2.4)) ** 2
    )
    speed *= np.clip(4 * (1 - since / duration), 0, 1)
    speed *= np.exp(dice.scale(0.02, 0.2) * dice.wander(t, dice.scale(0.05, 0.3)))
    return _lay_out(dice, t, speed, distance, duration, 0.6)


def draw_guiding(dice: Dice) -> Motions:
    """A wandering, roughly steady speed, as when someone leads an arm by the hand for seconds."""
    distance = _draw_distances(dice)
    duration = np.clip(distance / (0.14 * dice.factor(0.6)), 0.7, 9.0) * dice.factor(0.1)
    t = _make_clock(dice, 1.3 * duration)
    rise, fall = np.minimum(dice.scale(0.12, 1.0), duration / 2), duration * dice.between(0.1, 0.6)
    ramps = np.minimum((t - REST) / rise, (duration + REST - t) / fall)
    speed = np.sin(np.pi / 2 * ramps.clip(0, 1)) ** dice.between(1, 2)
    speed *= np.exp(dice.between(0.03, 0.6) * dice.wander(t, dice.scale(0.1, 0.7)))
    return _lay_out(dice, t, speed, distance, duration, 0.25)


def draw_carries(dice: Dice) -> Motions:
    """Lift, travel and lower, from one after the other to one arc."""
    distance, height = np.clip(0.33 * dice.factor(0.45), 0.1, 1.0), dice.scale(0.03, 0.2)
    travel_time = 1.3 * (distance / USUAL_DISTANCE) ** SLOWING * dice.factor(0.3)
    lift_time, lower_time = travel_time * dice.between(0.3, 0.7, 2).T[..., None]
    sets_off = REST + lift_time * dice.between(0.0, 1.1)
    lowers = np.maximum(sets_off + travel_time - lower_time * dice.between(0, 1), sets_off + 0.2)
    t = _make_clock(dice, lowers + lower_time)
    up = height * np.hstack([dice.scale(0.01, 0.2) * dice.normal(2), np.ones((dice.count, 1))])
    goal = distance * unit(dice.normal(3) * (1, 1, 0))
    goal[:, 2:] = dice.either(0.6, 0.0, 0.06 * dice.normal())
    down = (goal - up) * (0, 0, 1)
    clock = t + dice.scale(0.001, 0.03) * dice.wander(t, dice.scale(0.15, 0.5))
    position = _stroke(clock, REST, lift_time, up) + _stroke(clock, lowers, lower_time, down)
    position += _stroke(clock, sets_off, travel_time, goal - up - down)
    return Motions.of_bare_hands(t, position, goal, lowers + lower_time + 0.2)


def draw_recordings(dice: Dice, reaches: Sequence[Reach]) -> Motions:
    """Recordings as other people would make them in other tasks: rescaled, turned and bowed."""
    chosen = dice.random.choice(len(reaches), dice.count, p=weigh_alike(reaches))
    width = dice.either(FAR_OFF, 3.0, 1.0)
    distance = np.array([[reaches[index].distance] for index in chosen])
    size = np.clip(distance * dice.factor(OTHER_SIZES * width**0.6), SHORTEST, LONGEST) / distance
    slowness = size**SLOWING * dice.factor(OTHER_PACES * width) * width**0.2
    began = np.array([[reaches[index].onset_time - LEAD_IN[0]] for index in chosen])
    until = (np.array([reaches[index].t[-1:] for index in chosen]) - began) * slowness
    t = _make_clock(dice, until)
    clock = t + dice.either(0.6, 0.0, dice.between(0, 0.02)) * dice.wander(t, dice.scale(0.2, 0.5))
    position = np.array(
        [
            resample(times, *drop_sensor_faults(reaches[index].t, reaches[index].position))
            for index, times in zip(chosen, began + clock / slowness, strict=True)
        ]
    )
    goal = size * ([reaches[index].end for index in chosen] - position[:, 0])
    position = size[..., None] * (position - position[:, :1])
    progress = np.einsum("nsi,ni->ns", position, goal / measure(goal)[:, None] ** 2).clip(0, 1)
    position += _bow(dice, progress, goal, dice.either(0.7, 0.0, 0.07))
    turns = Rotation.from_quat(dice.normal(4)).as_matrix()
    return Motions.of_bare_hands(t, position @ turns, (goal[:, None] @ turns)[:, 0], until)


def _draw_distances(dice: Dice) -> Array:
    usual = np.clip(0.25 * dice.factor(0.5), SHORTEST, LONGEST)
    return dice.either(0.55, usual, dice.scale(SHORTEST, LONGEST))


def _draw_sizes(dice: Dice) -> tuple[Array, Array]:
    """A stroke's distance and duration."""
    distance = _draw_distances(dice)
    usual = USUAL_DURATION * (distance / USUAL_DISTANCE) ** SLOWING
    return distance, dice.either(0.55, usual * dice.factor(0.3), dice.scale(0.3, 7.0))


def _make_clock(dice: Dice, duration: Array) -> Array:
    """With time for a heavy arm to follow."""
    return np.maximum(dice.scale(*INTERVALS), (duration + 0.6) / SAMPLES) * np.arange(SAMPLES)


def _lay_out(
    dice: Dice, t: Array, speed: Array, distance: Array, duration: Array, bow: Array | float
) -> Motions:
    """On a path that bows by up to this share, to a point near the goal, which may change."""
    progress = np.cumsum(speed, axis=1)
    progress /= progress[:, -1:]
    goal = distance * unit(dice.normal(3))
    error = dice.either(0.3, 0.0, dice.scale(0.02, 0.16))
    aim = goal * (1 - error * (1 + dice.normal())) + 0.5 * error * distance * dice.normal(3)
    position = progress[..., None] * aim[:, None] + _bow(dice, progress, aim, bow)
    corrects, correction_time = duration * dice.between(0.5, 0.9), duration * dice.between(0.3, 0.6)
    position += _stroke(t, corrects, correction_time, goal - aim)
    change = dice.either(0.04, distance * dice.between(0.3, 1.3), 0.0) * unit(dice.normal(3))
    position += _stroke(t, duration * dice.between(0.15, 0.6), 0.8 * duration, change)
    return Motions.of_bare_hands(t, position, goal + change, 1.3 * duration + 0.2)


def _bow(dice: Dice, progress: Array, goal: Array, most: Array | float) -> Array:
    """Sideways waves, and a bend that sets in late, so that a straight start proves little."""
    depth = 0.6 * most * dice.either(0.15, dice.scale(0.005, 0.1), dice.scale(0.1, 1))
    late = most * dice.either(0.25, 0.0, dice.scale(0.1, 1.2))
    orders, progress = np.arange(1, 5), progress[..., None].astype(np.float32)
    bend = progress - progress ** dice.between(2, 5)[..., None]
    shapes = np.concatenate([np.sin(np.pi * progress * orders.astype(np.float32)), bend], axis=2)
    sizes = np.hstack([depth * orders ** -dice.between(1.5, 3.0), late])
    return shapes @ (np.cross(goal[:, None], dice.normal(15).reshape(-1, 5, 3)) * sizes[..., None])


def _stroke(t: Array, begins: Array | float, duration: Array, travel: Array) -> Array:
    return (
        minimum_jerk_progress(np.clip((t - begins) / duration, 0, 1))[..., None] * travel[:, None]
    )
