"""Finding the weights under which the examples' truths are likeliest, by gradient descent."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from comanip.arrays import Array
from comanip.inference.goal.network import (
    DURATION,
    DURATION_SPREAD,
    HEADS,
    KNOTS,
    LEAST_DURATION_SPREAD,
    LEAST_SCATTER,
    LOG_DISTANCES,
    LOG_RATIOS,
    OUTPUTS,
    RATIO_STEP,
    SCATTER,
    SLOWNESSES,
    STRAY,
    Network,
    compute_aim_density,
    weigh_knots,
)
from comanip.inference.goal.path_summary import DIRECTIONS, measure
from comanip.inference.training.examples import Examples

HIDDEN = (128, 96, 96)
STEPS, BATCH = 6000, 1024
LEARNING_RATE, MOMENTUM, DECAY = 0.03, 0.9, 0.01
DURATION_WEIGHT = 0.4  # the goal matters more


def train_network(
    examples: Examples,
    steps: int,
    random: np.random.Generator,
    on_step: Callable[[float], object] = lambda loss: None,
) -> Network:
    """Momentum with orthogonalised steps (Jordan's Muon), at a rate that falls to zero."""
    network = _start(examples, random)
    momenta = [np.zeros_like(layer) for layer in network.layers]
    for step in range(steps):
        batch = examples.select(random.integers(len(examples.features), size=BATCH))
        *inputs, outputs = network.run(batch.features)
        loss, slopes = compute_loss(outputs, batch)
        rate = LEARNING_RATE * min((step + 1) / 30, 1 - step / steps)
        for layer, given, momentum in reversed(
            list(zip(network.layers, inputs, momenta, strict=True))
        ):
            gradient = np.vstack([given.T @ slopes, slopes.sum(axis=0)])
            slopes = slopes @ layer[:-1].T * (given > 0)
            momentum += gradient - (1 - MOMENTUM) * momentum
            layer -= rate * (_orthogonalise(gradient + MOMENTUM * momentum) + DECAY * layer)
        on_step(loss)
    return network


def compute_loss(outputs: Array, truth: Examples) -> tuple[float, Array]:
    """The truths' mean negative log likelihood, and each one's slope along each output."""
    logits = outputs[:, : len(LOG_RATIOS)]
    logs = logits - logits.max(axis=1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    log_ratio = truth.log_ratio.clip(LOG_RATIOS[0], LOG_RATIOS[-1])
    apart = (LOG_RATIOS - log_ratio[:, None]).astype(outputs.dtype) / float(RATIO_STEP)
    shares = np.maximum(1 - np.abs(apart), 0)
    knots = weigh_knots(log_ratio).astype(outputs.dtype)
    at_knots = outputs[:, len(LOG_RATIOS) :].reshape(-1, len(KNOTS), HEADS)
    heads = (knots[:, None] @ at_knots)[:, 0]
    slopes = np.empty_like(heads)

    aim = (heads[:, None, :DIRECTIONS] @ truth.directions)[:, 0]
    size = measure(aim)[:, None] + 1e-9
    cosine = (aim / size * truth.way).sum(axis=1)
    chord, spread = np.maximum(2 - 2 * cosine, 0), np.exp(np.minimum(heads[:, SCATTER], 3))
    scatter, stray = spread + LEAST_SCATTER, expit(heads[:, STRAY])
    aimed = (1 - stray) * compute_aim_density(chord, scatter)
    density = aimed + stray / (4 * np.pi) + 1e-12
    pull = aimed / density * 3 / (scatter + chord)
    turn = -2 * pull[:, None] * (truth.way - cosine[:, None] * aim / size) / size
    slopes[:, :DIRECTIONS] = (truth.directions @ turn[..., None])[..., 0]
    of_whole = 2 / scatter + scatter / ((scatter + 4) * (scatter + 2))
    slopes[:, SCATTER] = spread * (pull - aimed / density * of_whole)
    slopes[:, STRAY] = stray - (1 - aimed / density)

    # Student's t with four degrees of freedom.
    looseness = np.exp(np.minimum(heads[:, DURATION_SPREAD], 3))
    scale = looseness + LEAST_DURATION_SPREAD
    miss = (heads[:, DURATION] - truth.duration) / scale
    slopes[:, DURATION] = DURATION_WEIGHT * 5 * miss / (4 + miss**2) / scale
    slopes[:, DURATION_SPREAD] = looseness * (DURATION_WEIGHT / scale - miss * slopes[:, DURATION])
    lateness = DURATION_WEIGHT * (np.log(scale) + 2.5 * np.log1p(miss**2 / 4))

    loss = lateness - np.log(density) - (shares * logs).sum(axis=1)
    by_knot = (knots[..., None] * slopes[:, None]).reshape(len(heads), -1)
    return float(loss.mean()), np.hstack([np.exp(logs) - shares, by_knot])


def _start(examples: Examples, random: np.random.Generator) -> Network:
    """Random weights, behind a whitening: the distance shows in small differences of features."""
    features = examples.features[:: 1 + len(examples.features) // 50_000]
    variances, axes = np.linalg.eigh(np.corrcoef(features.T))
    whitening = axes / np.sqrt(variances + 3e-3) @ axes.T / features.std(axis=0)[:, None]
    layers: list[Any] = [
        random.normal(0, np.sqrt(1 / inputs), (inputs + 1, outputs)).astype(np.float32)
        for inputs, outputs in pairwise((len(variances), *HIDDEN, OUTPUTS))
    ]
    layers[-1] *= 0.1
    heads = layers[-1][-1, len(LOG_RATIOS) :].reshape(len(KNOTS), HEADS)
    heads[:, [0, SCATTER, STRAY]] = 2, -2, -2
    return Network(
        features.mean(axis=0),
        whitening.astype(np.float32),
        tuple(layers),
        _estimate_density(examples.log_distance, LOG_DISTANCES),
        _estimate_density(examples.slowness, SLOWNESSES),
    )


def _estimate_density(values: Array, grid: Array) -> Array:
    step = grid[1] - grid[0]
    counts, _ = np.histogram(values, np.append(grid, grid[-1] + step) - step / 2, density=True)
    return gaussian_filter1d(counts, 1.5) + 1e-3


def _orthogonalise(gradient: Array) -> Array:
    """About the same matrix with all singular values at 1, by Newton and Schulz's iteration."""
    if gradient.shape[0] > gradient.shape[1]:
        return _orthogonalise(gradient.T).T
    matrix = gradient / (np.linalg.norm(gradient) + 1e-12)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
