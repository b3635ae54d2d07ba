"""Made-up reaches for the tests of inference. None comes from the motor model."""

from dataclasses import replace

import numpy as np

from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.sim.people.intent import STEP, draw_reach
from comanip.tables.reach import Reach

REST = 0.4  # s before each reach


def make_stroke(goal, duration=0.8, bow=0.0, rate=100):
    """One minimum-jerk stroke from the origin, which bows to the left by this share of its way."""
    goal = np.array(goal, float)
    t = np.arange(round((REST + duration + 0.1) * rate)) / rate
    done = minimum_jerk_progress(np.clip((t - REST) / duration, 0, 1))
    left = np.cross([0, 0, 1], goal)
    path = np.outer(done, goal) + bow * np.outer(np.sin(np.pi * done), left)
    return Reach("1", "1", t, path, goal, 0.02)


def make_operator(count, seed=0, distances=(0.15, 0.35), slowness=1.0):
    """Reaches of two noisy sub-movements, in any direction, at 100 Hz."""
    random, reaches = np.random.default_rng(seed), []
    for trial in range(1, count + 1):
        direction = random.normal(size=3) * (1, 1, 0.4)
        goal = random.uniform(*distances) * direction / np.linalg.norm(direction)
        path = draw_reach(goal, 0.02, random).position[:: round(0.01 / STEP / slowness)]
        path = np.vstack([np.zeros((round(REST / 0.01), 3)), path])
        reaches.append(Reach("1", str(trial), 0.01 * np.arange(len(path)), path, goal, 0.02))
    return reaches


def add_noise(reach, size, random):
    return replace(reach, position=reach.position + random.normal(0, size, reach.position.shape))
