"""A small neural network that reads a path's summary, and gives a distribution over the goal.

It says how likely each distance to go is and, for each, where the goal lies and how long the reach
takes. `comanip.inference.training` makes its weights.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from comanip.arrays import Array
from comanip.inference.goal.path_summary import DIRECTIONS

SHIPPED_NETWORK = Path(__file__).with_name("network.npz")

# The distance to go, over the distance travelled, is one of `RATIOS`.
RATIO_FLOOR = 0.015
LOG_RATIOS = np.linspace(np.log(RATIO_FLOOR), np.log(200), 64)
RATIOS = np.exp(LOG_RATIOS) - RATIO_FLOOR
RATIO_STEP = LOG_RATIOS[1] - LOG_RATIOS[0]
# What depends on that ratio is given at these knots, and is linear in between.
KNOTS = np.log([RATIO_FLOOR, 0.15, 0.8, 4.0, 30.0])
# At each knot: the weights of the summary's directions, and then these.
SCATTER, STRAY, DURATION, DURATION_SPREAD = range(DIRECTIONS, DIRECTIONS + 4)
HEADS = DIRECTIONS + 4
OUTPUTS = len(RATIOS) + len(KNOTS) * HEADS
# No reach is taken to be straighter (rad²) or more punctual (in the logarithm) than this.
LEAST_SCATTER, LEAST_DURATION_SPREAD = 2e-3, 0.04
FARTHEST_FEATURE = 6.0  # standard deviations; what lies beyond was never seen in training

USUAL_DISTANCE = 0.22  # m
SLOWING = 0.3  # the power of the distance that a person's duration grows with
LOG_DISTANCES = np.linspace(np.log(0.005), np.log(4.0), 96)
SLOWNESSES = np.linspace(np.log(0.03), np.log(40.0), 96)


@dataclass(frozen=True, eq=False)
class Network:
    """Each of `layers` has its biases as a last row.

    The densities are those of the reaches that it was trained on, over `LOG_DISTANCES` and
    `SLOWNESSES`. Dividing by them leaves the evidence of the path alone, for any other prior.
    """

    centre: Array
    whitening: Array
    layers: tuple[Array, ...]
    distance_density: Array
    slowness_density: Array

    def run(self, features: Array) -> list[Array]:
        """What each layer is given, and last the outputs."""
        inputs = (features - self.centre).dot(self.whitening).astype(np.float32)
        values = [np.minimum(np.maximum(inputs, -FARTHEST_FEATURE), FARTHEST_FEATURE)]
        for layer in self.layers[:-1]:
            values.append(np.maximum(values[-1].dot(layer[:-1]) + layer[-1], 0))
        return [*values, values[-1].dot(self.layers[-1][:-1]) + self.layers[-1][-1]]

    def save(self, path: Path) -> None:
        arrays = {name: value for name, value in vars(self).items() if name != "layers"}
        with path.open("wb") as file:
            np.savez(file, *(layer.astype(np.float16) for layer in self.layers), **arrays)


@cache
def load_network(path: Path = SHIPPED_NETWORK) -> Network:
    with np.load(path) as file:
        arrays = dict(file)
    layers = [arrays.pop(name) for name in sorted(arrays) if name.startswith("arr_")]
    return Network(layers=tuple(layer.astype(np.float32) for layer in layers), **arrays)


def weigh_knots(log_ratios: Array) -> Array:
    """How much each knot counts, along a last axis."""
    return np.array([np.interp(log_ratios, KNOTS, row) for row in np.eye(len(KNOTS))]).T


def compute_slowness(distance: Array | float, duration: Array | float) -> Array:
    """The log of the time (s) that someone who reaches like this takes for the usual distance."""
    return np.log(duration) - SLOWING * np.log(distance / USUAL_DISTANCE)


def compute_aim_density(squared_chord: Array, scatter: Array) -> Array:
    """Student's t with four degrees of freedom on the unit sphere, around the aimed direction.

    A small `scatter` is the mean squared angle.
    """
    whole = 1 - (scatter / (scatter + 4)) ** 2
    return 2 / math.pi * scatter**2 / (whole * (scatter + squared_chord) ** 3)
