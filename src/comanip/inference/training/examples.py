"""Moments of reaches, each with the truth that the network should find from the path so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from comanip.arrays import Array
from comanip.inference.goal.network import RATIO_FLOOR, compute_slowness
from comanip.inference.goal.path_summary import (
    CUTS,
    LEAD_IN,
    MIN_ELAPSED,
    measure,
    summarise_path,
    unit,
)
from comanip.inference.training.dragging import drag_arms, straighten
from comanip.inference.training.motions import (
    SAMPLES,
    Dice,
    Motions,
    draw_carries,
    draw_guiding,
    draw_minimum_jerk,
    draw_recordings,
    draw_strokes,
    draw_thrusts,
)
from comanip.tables.reach import Reach, find_onset

REACHES = 100_000  # that the shipped network sees
MOMENTS = 14  # that are drawn for each reach; those past its end are dropped
BATCH = 500  # reaches
DRAGGED = 0.42  # the share of reaches in which the hand drags an arm
# Shares of all reaches.
MADE_UP = {
    draw_strokes: 0.26,
    draw_minimum_jerk: 0.12,
    draw_guiding: 0.13,
    draw_thrusts: 0.05,
    draw_carries: 0.04,
}
RECORDED = 1 - sum(MADE_UP.values())
SEEN_LATE = 0.05  # the share of reaches whose start a tracker or the onset detector misses


@dataclass(frozen=True)
class Examples:
    """One row for each. `duration` is the log of the time to 90 % of the way, in elapsed times."""

    features: Array
    directions: Array
    log_ratio: Array
    way: Array
    duration: Array
    log_distance: Array
    slowness: Array

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        singles: list[Any] = [np.concatenate(column, dtype=np.float32) for column in columns]
        return cls(*singles)

    def select(self, rows: NDArray[np.int64]) -> "Examples":
        return Examples(*(column[rows] for column in vars(self).values()))


def make_up_examples(count: int, random: np.random.Generator) -> Examples:
    """The made-up share of the examples from `count` reaches."""
    return Examples.join([_draw(draw, share * count, random) for draw, share in MADE_UP.items()])


def vary_recordings(reaches: Sequence[Reach], count: int, random: np.random.Generator) -> Examples:
    """The recorded share."""
    return _draw(partial(draw_recordings, reaches=reaches), RECORDED * count, random)


def _draw(draw: Callable[[Dice], Motions], count: float, random: np.random.Generator) -> Examples:
    parts = []
    for _ in range(max(round(count / BATCH), 1)):
        bare, dragged = (
            Dice(random, round(BATCH * (1 - DRAGGED))),
            Dice(random, int(BATCH * DRAGGED)),
        )
        parts += [_observe(bare, draw(bare), 7e-4)]
        meant = draw(dragged)
        if draw is not draw_carries:
            meant = straighten(dragged, meant)
        parts += [_observe(dragged, drag_arms(dragged, meant), 1e-4)]
    return Examples.join(parts)


def _observe(dice: Dice, motions: Motions, most_noise: float) -> Examples:
    """Through a sensor with up to this much noise (m), at moments that ignore the pace."""
    interval, goal, rows = motions.interval, motions.goal, np.arange(dice.count)[:, None]
    noise = dice.random.standard_normal(motions.position.shape, np.float32)
    position = (
        motions.position + dice.either(0.15, 0.0, dice.scale(3e-6, most_noise))[..., None] * noise
    )
    onset = np.array(
        [[find_onset(*path) or SAMPLES] for path in zip(motions.t, position, strict=True)]
    )
    left = measure(goal[:, None] - motions.position)
    is_near = left < 0.1 * left[:, :1]
    arrival = np.where(is_near.any(axis=1), is_near.argmax(axis=1), left.argmin(axis=1))[:, None]
    late = dice.either(SEEN_LATE, dice.between(0, 0.35) * (arrival - onset), 0.0)
    onset = np.clip(onset + late + dice.either(0.5, 0, 0.006 * dice.normal() / interval), 0, None)

    now = np.round(onset + 0.36 * np.exp(0.95 * dice.normal(MOMENTS)) / interval)
    elapsed = (now - onset) * interval
    is_used = (now < np.minimum(motions.until / interval, SAMPLES - 1)) & (elapsed > MIN_ELAPSED)
    is_used &= (arrival > onset + 2) & (left.min(axis=1, keepdims=True) < 0.3 * left[:, :1])
    reach = np.broadcast_to(rows, is_used.shape)[is_used]
    cuts = onset[reach] + (now - onset)[is_used][:, None] * CUTS
    lead_in = dice.either(0.85, np.minimum(LEAD_IN, dice.scale(0.05, 5)), 0.0) / interval
    cuts = np.hstack([np.maximum(onset - lead_in, 0)[reach], cuts])
    before, share = cuts.astype(int), cuts[..., None] % 1
    points, forces = (
        (1 - share) * series[reach[:, None], before] + share * series[reach[:, None], before + 1]
        for series in (position, motions.force)
    )
    forces = forces[:, len(LEAD_IN) :]
    forces += dice.scale(0.02, 0.5)[reach, None] * dice.random.standard_normal(forces.shape)
    path = summarise_path(elapsed[is_used], points, forces, motions.force_spread[reach, 0])
    way = goal[reach] - points[:, -1]
    distance, duration = (
        measure(goal[reach] - points[:, len(LEAD_IN)]),
        ((arrival - onset) * interval)[reach, 0],
    )
    return Examples(
        path.features,
        path.directions,
        np.log(measure(way) / path.travelled + RATIO_FLOOR),
        unit(way),
        np.log(duration / elapsed[is_used]),
        np.log(distance),
        compute_slowness(distance, duration),
    )
