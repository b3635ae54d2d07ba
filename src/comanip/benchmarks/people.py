"""Whether the simulated person who aims moves as people do, with next to nothing in the hand."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from comanip.arrays import Array
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.sim.experimenter import DWELL, LONGEST_TRIAL
from comanip.sim.people.goal_person import GoalPerson
from comanip.sim.people.intent import STEP
from comanip.tables.reach import Reach

HANDLE_MASS = 0.3  # kg
PRACTICE = 5  # reaches
DISTANCES, WIDTHS = (0.088, 0.219, 0.35), (0.005, 0.01, 0.02, 0.04)  # m


def reach_freely(person: GoalPerson, goal: Array, width: float, duration: float) -> Reach:
    """The hand's path from the origin, until it enters the target to stay."""
    position, velocity, outside = np.zeros(3), np.zeros(3), 0
    path: list[Array] = []
    person.begin(position, goal, width, duration)
    while len(path) < min(outside + DWELL / STEP, LONGEST_TRIAL / STEP):
        velocity = velocity + STEP / HANDLE_MASS * person.step(position, velocity)
        path.append(position := position + STEP * velocity)
        outside = len(path) if math.dist(position, goal) > width / 2 else outside
    t = STEP * np.arange(outside, dtype=np.float64)
    return Reach("", "", t, np.array(path[:outside]), goal, width)


def train(seed: int) -> GoalPerson:
    person = GoalPerson(seed)
    for _ in range(PRACTICE):
        reach_freely(person, np.array([0.2, 0.0, 0.0]), 0.04, 0.7)
    return person


def fit_fitts_law(people: list[GoalPerson], repeats: int) -> tuple[float, float]:
    """The slope (s/bit) and R². The person is given no hint of the width's effect on the time."""
    difficulties, times = [], []
    for distance in DISTANCES:
        goal, duration = np.array([0.0, distance, 0.0]), 0.35 + math.sqrt(distance) / 1.4
        for width in WIDTHS:
            reaches = [reach_freely(each, goal, width, duration) for each in people * repeats]
            difficulties.append(math.log2(2 * distance / width))
            times.append(np.median([reach.t[-1] for reach in reaches]))
    return np.polyfit(difficulties, times, 1)[0], np.corrcoef(difficulties, times)[0, 1] ** 2


def describe(reach: Reach) -> Array:
    """The time to 80 % of the way and to the peak of speed, from the onset, and that speed."""
    speed = np.linalg.norm(np.gradient(reach.position, reach.t, axis=0), axis=1)
    travelled = np.linalg.norm(reach.position - reach.start, axis=1)
    nearly = np.argmax(travelled >= min(0.8 * reach.distance, travelled.max()))
    return np.array([*(reach.t[[nearly, speed.argmax()]] - reach.onset_time), speed.max()])


def compare_timing(recorded: list[Reach]) -> Array:
    """The median of the simulated figures of `describe` over the recorded ones."""
    by_subject, ratios = defaultdict(list), []
    for reach in recorded:
        by_subject[reach.subject].append(reach)
    for seed, reaches in enumerate(with_progress(by_subject.values(), "Subjects")):
        person = train(seed)
        for reach in reaches:
            duration = reach.t[-1] - reach.onset_time
            simulated = reach_freely(person, reach.end - reach.start, reach.width or 0.02, duration)
            ratios.append(describe(simulated) / describe(reach))
    return np.median(ratios, axis=0)


def measure(run: Run) -> Iterator[Row]:
    people, repeats = [train(run.seed + n) for n in range(run.count(6, 1))], run.count(2, 1)
    count = len(people) * repeats * len(DISTANCES) * len(WIDTHS)
    slope, fit = fit_fitts_law(people, repeats)
    yield Row("Fitts' law: slope", "s/bit", slope, count=count)
    yield Row("Fitts' law: R² of the conditions' medians", "", fit, count=count, at_least=0.85)
    if run.reaches:
        recorded = [each for each in run.config.read_reaches(run.reaches) if each.onset is not None]
        recorded = recorded[:: math.ceil(len(recorded) / run.count(100, 10))]
        names = "Time to 80 % of the way", "Time to the peak of speed", "Peak speed"
        for name, ratio in zip(names, compare_timing(recorded), strict=True):
            title = f"{name}, over the recording's"
            yield Row(title, "×", ratio, count=len(recorded), at_least=0.85, at_most=1.15)
