"""Fitting the transition model, to a table or to where the reaches' sideways spread peaks."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from comanip.arrays import Array
from comanip.errors import InputError
from comanip.inference.transition import (
    ARM_LENGTH,
    EARLIEST,
    LATEST,
    TransitionModel,
    TransitionPoint,
    to_inputs,
)
from comanip.tables.columns import Column, read_table
from comanip.tables.reach import Reach
from comanip.tables.units import LENGTH_UNITS

STD_FLOOR = 0.03  # An interval of no width at the edge of the search is not certainty.
INTERVAL_IN_STDS = 3.92
MIN_REACHES = 15  # in one condition, for its spread to have a peak worth reading
MAX_POINTS = 100
RESAMPLINGS = 200
FRACTIONS = np.linspace(EARLIEST, LATEST, 66)


def fit_transition(
    points: Sequence[TransitionPoint], arm_length: float = ARM_LENGTH
) -> TransitionModel:
    """Fit the kernel by marginal likelihood, with each point's std as its noise."""
    points = tuple(points)
    fractions = np.array([point.fraction for point in points])
    variances = np.array([point.std**2 for point in points])
    mean = float(np.average(fractions, weights=1 / variances))
    # A dozen points cannot pin the scales down, so the bounds keep the surface smooth.
    kernel = ConstantKernel(0.01, (0.05**2, 0.3**2)) * RBF([0.5, 3.0], [(0.25, 2.0), (2.0, 12.0)])
    process = GaussianProcessRegressor(kernel, alpha=variances)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        process.fit(to_inputs(points), fractions - mean)
    return TransitionModel(
        arm_length=arm_length,
        mean=mean,
        amplitude=np.sqrt(process.kernel_.k1.constant_value),
        length_scales=tuple(process.kernel_.k2.length_scale),
        points=points,
    )


def read_transition_table(path: Path) -> list[TransitionPoint]:
    """The rows of a table of peaks with 95 % intervals; of several `starts`, the straight ones."""
    ratio = {"": 1.0}
    table = read_table(
        path,
        {
            "distance_over_arm": Column("distanceoverarm", ratio, required=True),
            "width": Column("width", LENGTH_UNITS, "m", required=True),
            "peak_fraction": Column("peakfraction", ratio, required=True),
            "fraction_lo95": Column("fractionlo95", ratio, required=True),
            "fraction_hi95": Column("fractionhi95", ratio, required=True),
            "starts": Column("starts"),
        },
    )
    if "starts" in table:
        table = table[table.pop("starts").str.lower() == "straight"]
    if not 0 < len(table) <= MAX_POINTS:
        raise InputError(f"{path} has {len(table)} usable rows. It needs 1 to {MAX_POINTS}.")
    for line, row in table.iterrows():
        if not (row.between(0, 1.5).all() and 0 < row.width <= 0.5 and row.peak_fraction <= 1):
            raise InputError(
                f"{path}, line {line}: give fractions from 0 to 1, and the width in metres."
            )
    return [
        TransitionPoint(
            distance_over_arm=max(row.distance_over_arm, 1e-3),
            width=row.width,
            fraction=row.peak_fraction,
            std=max((row.fraction_hi95 - row.fraction_lo95) / INTERVAL_IN_STDS, STD_FLOOR),
        )
        for row in table.itertuples()
    ]


def measure_transitions(
    reaches: Sequence[Reach], default_width: float, arm_length: float = ARM_LENGTH
) -> list[TransitionPoint]:
    """One point for each condition of distance and width that has enough reaches."""
    conditions: dict[tuple[int, float], list[Reach]] = {}
    for reach, group in zip(reaches, _group_distances(reaches), strict=True):
        conditions.setdefault((group, round(reach.width or default_width, 3)), []).append(reach)
    largest = sorted(conditions, key=lambda key: -len(conditions[key]))[:MAX_POINTS]
    points = []
    for group, width in sorted(largest):
        members = conditions[group, width]
        deviations = _centre_sideways_offsets(members)
        if len(deviations) < MIN_REACHES:
            continue
        rng = np.random.default_rng(0)
        counts = rng.poisson(1.0, (RESAMPLINGS, len(deviations)))
        low, high = np.percentile(FRACTIONS[(counts @ deviations).argmax(axis=1)], [2.5, 97.5])
        points.append(
            TransitionPoint(
                distance_over_arm=np.median([reach.distance for reach in members]) / arm_length,
                width=max(width, 0.001),
                fraction=FRACTIONS[deviations.sum(axis=0).argmax()],
                std=max((high - low) / INTERVAL_IN_STDS, STD_FLOOR),
            )
        )
    return points


def _group_distances(reaches: Sequence[Reach]) -> list[int]:
    """Number the distances, so that those in one group are within 30 % of its shortest."""
    distances = np.array([reach.distance for reach in reaches])
    edges = [distances.min()]
    while (longer := distances[distances > 1.3 * edges[-1]]).size:
        edges.append(longer.min())
    return np.searchsorted(edges, distances, side="right").tolist()


def _centre_sideways_offsets(reaches: list[Reach]) -> Array:
    """Each reach's squared distance from its route's mean path, at each of `FRACTIONS`.

    A route is one subject's reaches in one direction. Its habitual bow is not spread.
    """
    routes: list[tuple[str, Array, list[Array]]] = []
    for reach in reaches:
        heading = (reach.end - reach.start) / reach.distance
        along = (reach.position - reach.start) @ heading
        sideways = reach.position - reach.start - np.outer(along, heading)
        progress = np.maximum.accumulate(along) / reach.distance
        offsets = np.array([np.interp(FRACTIONS, progress, axis) for axis in sideways.T])
        for subject, direction, members in routes:
            if subject == reach.subject and direction @ heading > np.cos(np.radians(10)):
                members.append(offsets)
                break
        else:
            routes.append((reach.subject, heading, [offsets]))
    squares = [
        ((np.array(members) - np.mean(members, axis=0)) ** 2).sum(axis=1)
        for _, _, members in routes
        if len(members) > 1
    ]
    return np.concatenate(squares) if squares else np.empty((0, len(FRACTIONS)))
