"""What no strategy may do, on any arm: run off after a nudge, feed an oscillation, or buzz."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import joblib
import numpy as np
from scipy.signal import savgol_filter

from comanip.arrays import Array
from comanip.benchmarks.leading import PRESETS
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.control.strategies.registry import BUILT_IN
from comanip.messages import Command, KnownGoals, Phase, StrategyChoice
from comanip.model.minimum_jerk import minimum_jerk_progress
from comanip.sim.calibration import calibrate
from comanip.sim.disturbances import Disturbance
from comanip.sim.lockstep import Lockstep
from comanip.sim.people.intent import STEP, Intent
from comanip.sim.people.path_person import Person

HELPERS = tuple(name for name in BUILT_IN if name != "transparent")
GOALS = 0.22 * np.array([[0.0, 1.0, 0.0], [0.7, 0.7, 0.0], [0.0, -1.0, 0.0]])  # m from the start
GOAL_WIDTH = 0.02  # m
SPARE_TRAVEL, RESTING_TIME = 0.03, 2.0  # m beyond twice the limp hand's, and s
REST_SPEED = 0.02  # m/s
STRIDE = 4  # steps between samples


@dataclass(frozen=True)
class Nudge:
    """Where the hand went, as a share of what is allowed, and how long it took to rest."""

    travel: float
    lateness: float  # s beyond what is allowed


def draw_config(config: Config, index: int, seed: int) -> Config:
    """The presets come first, then random arms. Each is tried calibrated, then not."""
    arm, random = index // 2, np.random.default_rng([seed, index])
    values = {
        "sim.trials": 0,
        "sim.arm": PRESETS[arm] if arm < len(PRESETS) else "random",
        "sim.seed": 1000 * seed + arm,
        "robot.payload_mass": float(random.choice([0.0, 1.5])),
        "task.name": "sync",
    }
    config = config.with_values(values)
    config = config if index % 2 else calibrate(config)
    # After the calibration, so that the robot does not know of it.
    delay, has_wrench = float(random.choice([0.008, 0.03])), bool(random.uniform() < 0.75)
    return config.with_values({"sim.delay": delay, "sim.wrench": has_wrench})


def begin(lockstep: Lockstep, strategy: str, knows_goals: bool) -> Array:
    """Ready at the start, with this strategy. Returns the goals that it knows."""
    lockstep.start_over([])
    lockstep.run_for(0.3)
    lockstep.arm()
    goals = lockstep.rig.hand.position + GOALS[: len(GOALS) * knows_goals]
    lockstep.send(StrategyChoice(strategy))
    lockstep.send(KnownGoals(goals, np.full(len(goals), GOAL_WIDTH)))
    return goals


def nudge(
    lockstep: Lockstep, strategies: list[str], force: Array, duration: float, knows_goals: bool
) -> list[Nudge]:
    """The same push, then hands off, with each strategy."""
    found: list[Nudge] = []
    allowed = allowed_time = math.nan
    for strategy in ("transparent", *strategies):
        goals = begin(lockstep, strategy, knows_goals)
        hand, start = lockstep.rig.hand, lockstep.rig.hand.position
        lockstep.rig.disturb(Disturbance(push=tuple(force), duration=duration))
        lockstep.run_for(duration)
        farthest = waited = moved = 0.0
        while waited < min(moved + 0.4, 3 * RESTING_TIME):
            lockstep.run_for(0.02)
            waited, farthest = waited + 0.02, max(farthest, math.dist(hand.position, start))
            moved = waited if math.hypot(*hand.velocity) > REST_SPEED else moved
        if strategy == "transparent":
            allowed, allowed_time = 2 * farthest + SPARE_TRAVEL, max(moved, RESTING_TIME)
            continue
        is_at_goal = any(math.dist(hand.position, goal) < GOAL_WIDTH for goal in goals)
        found.append(Nudge(0.0 if is_at_goal else farthest / allowed, moved - allowed_time))
    return found


def shake(
    lockstep: Lockstep, strategy: str, grip: float, frequency: float, knows_goals: bool
) -> tuple[float, float]:
    """Move the hand by 5 cm, shake it for 2 s (not at 0 Hz), then hold it still.

    Returns the robot's net work (J) after the first 1.5 s, and the last RMS speed (m/s).
    """
    begin(lockstep, strategy, knows_goals)
    rig, t = lockstep.rig, np.arange(0.0, 2.5, STEP)
    swing = 0.02 / max(frequency / 2, 1) * np.sin(2 * np.pi * frequency * np.maximum(t - 0.5, 0))
    offsets = 0.05 * minimum_jerk_progress(np.minimum(t / 0.5, 1)) + swing
    rig.person = Person(grip, min(math.sqrt(grip), 60.0))
    rig.person.follow(Intent(np.outer(offsets, [0.0, 1.0, 0.0])), rig.hand.position)
    lockstep.run_for(1.5)
    work, speeds = 0.0, []
    for _ in range(round(2.0 / STEP / STRIDE)):
        lockstep.run_for(STRIDE * STEP)
        work += float(rig.spring_force @ rig.hand.velocity) * STRIDE * STEP
        speeds.append(math.hypot(*rig.hand.velocity))
    return work, float(np.sqrt(np.mean(np.square(speeds[-50:]))))


def measure_ripple(lockstep: Lockstep, strategy: str) -> float:
    """Of the commanded force, in N RMS, while a person moves the hand at 0.3 m/s."""
    begin(lockstep, strategy, knows_goals=False)
    rig, t = lockstep.rig, np.arange(0.0, 1.4, STEP)
    offsets = STEP * np.cumsum(0.3 * minimum_jerk_progress(np.minimum(t / 0.4, 1)))
    rig.person.follow(Intent(np.outer(offsets, [0.0, -1.0, 0.0])), rig.hand.position)
    lockstep.run_for(0.6)
    forces: list[Array] = []
    while len(forces) < 160:
        for command in lockstep.step():
            if isinstance(command, Command) and (state := lockstep.pipeline.authority.state):
                forces.append(command.stiffness[:3] * (command.position - state.position))
    ripple = forces - savgol_filter(forces, 31, 2, axis=0)
    return float(np.sqrt((ripple**2).sum(axis=1).mean()))


def lift(lockstep: Lockstep, strategy: str, height: float) -> float:
    """The person's work, in J, to lift or lower the hand in 1.5 s."""
    begin(lockstep, strategy, knows_goals=False)
    rig, share = lockstep.rig, np.linspace(0.0, 1.0, round(1.5 / STEP))
    offsets = np.outer(minimum_jerk_progress(share), [0.0, 0.0, height])
    rig.person.follow(Intent(offsets), rig.hand.position)
    work = 0.0
    while not rig.person.arrived:
        lockstep.run_for(STRIDE * STEP)
        work += abs(float(rig.force @ rig.hand.velocity)) * STRIDE * STEP
    return work if lockstep.phase is not Phase.DISARMED else math.inf


def try_arm(config: Config, index: int, seed: int) -> dict[str, list[float]]:
    """A nudge, a grip and a steady move with `adaptive` and with one other, and a lift."""
    config, random = draw_config(config, index, seed), np.random.default_rng([seed, index, 1])
    others = [name for name in HELPERS if name != "adaptive"]
    strategies = ["adaptive", *islice(cycle(others), index, index + 1)]
    heading = random.normal(size=3) * [1.0, 1.5, 0.5]
    force = random.choice([3.0, 6.0, 6.0]) * heading / np.linalg.norm(heading)
    grip, frequency = 100 * 50 ** random.uniform(), float(random.choice([0, 0, 1, 2, 3, 5]))
    knows = bool(random.integers(2))
    with Lockstep(config, config.load_profile()) as lockstep:
        lockstep.arm()
        nudges = nudge(lockstep, strategies, force, float(random.choice([0.3, 0.5, 0.5])), knows)
        works = [shake(lockstep, name, grip, frequency, knows)[0] for name in strategies]
        found = {"travel": [each.travel for each in nudges], "work": works}
        found["lateness"] = [each.lateness for each in nudges]
        found["ripple"] = [measure_ripple(lockstep, name) for name in strategies]
        if index % 2 == 0:
            height = 0.2 if index % 4 else -0.2
            helped, limp = (lift(lockstep, name, height) for name in ("adaptive", "transparent"))
            found["lift"] = [100 * (1 - helped / limp)]
    return found


def measure(run: Run) -> Iterator[Row]:
    arms = range(2 * (len(PRESETS) + run.count(50, 0)))
    tasks = (joblib.delayed(try_arm)(run.config, index, run.seed) for index in arms)
    played = joblib.Parallel(1 if run.quick else -1, return_as="generator")(tasks)
    results = list(with_progress(played, "Arms"))

    def pool(key: str) -> list[float]:
        return [value for found in results for value in found.get(key, [])]

    yield Row.of("Travel after a nudge, of what is allowed", "×", pool("travel"), p99_at_most=1)
    yield Row.of("Time to rest, beyond what is allowed", "s", pool("lateness"), p99_at_most=0)
    yield Row.of("Robot's work on a gripped hand", "J", pool("work"), p99_at_most=0.05)
    yield Row.of("Ripple of the force at 0.3 m/s", "N", pool("ripple"), p99_at_most=0.5)
    yield Row.of("Work that adaptive saves on a lift or lowering", "%", pool("lift"), at_least=30)
