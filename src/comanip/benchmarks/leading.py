"""Motions that the robot leads, on arms that it does not know: do they arrive, and yield?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np

from comanip.arrays import Array
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.control.safety.clearance import explain_unreachable
from comanip.control.safety.workspace import Workspace
from comanip.messages import Guess, Phase, Reason, Release, Request
from comanip.sim.disturbances import Disturbance
from comanip.sim.lockstep import Lockstep

PRESETS = ("ideal", "identified", "smooth", "heavy")
DISTANCES = (0.15, 0.3)  # m
ARRIVAL = 0.03  # m
RESISTING_FROM = 0.005  # m into the motion
LONGEST_MOTION = 15.0  # s


@dataclass(frozen=True)
class Outcome:
    """Distances are in m from the goal, once the arm is ready again."""

    handover_miss: float
    return_miss: float
    yield_time: float  # s from when a person begins to pull the hand back
    aborts: tuple[str, ...]  # of the motions that nobody resisted


def draw_settings(index: int, seed: int) -> dict[str, Any]:
    """The presets come first, then random arms. Each arm is tried as it is, then gently."""
    arm = index // 2
    random = np.random.default_rng([seed, index])
    return {
        "sim.trials": 0,
        "sim.arm": PRESETS[arm] if arm < len(PRESETS) else "random",
        "sim.seed": 1000 * seed + arm,
        "sim.delay": float(random.choice([0.008, 0.02, 0.03])),
        "task.name": "handover",
        "task.strategy": str(random.choice(["one_shot", "adaptive"])),
        "robot.payload_mass": float(random.choice([0.0, 1.5])),
        "limits.gentle": bool(index % 2),
    }


def play(config: Config, seed: int) -> Outcome:
    """A hand-over and a return with nobody at the hand, then a hand-over that is resisted."""
    with Lockstep(config, config.load_profile()) as lockstep:
        lockstep.arm()
        start = lockstep.rig.hand.position
        goal = _draw_goal(lockstep, config, np.random.default_rng(seed))
        heard = _hand_over(lockstep, goal) + _finish(lockstep)
        handover_miss = math.dist(lockstep.rig.hand.position, goal)
        heard += lockstep.send(Request.RETURN_TO_START) + _finish(lockstep)
        return_miss = math.dist(lockstep.rig.hand.position, start)
        aborts = tuple(m.cause for m in heard if isinstance(m, Release) and m.aborted)
        return Outcome(handover_miss, return_miss, _resist(lockstep, goal), aborts)


def measure(run: Run) -> Iterator[Row]:
    trials = (
        joblib.delayed(play)(run.config.with_values(draw_settings(index, run.seed)), index)
        for index in range(2 * (len(PRESETS) + run.count(50, 0)))
    )
    results = joblib.Parallel(1 if run.quick else -1, return_as="generator")(trials)
    outcomes = list(with_progress(results, "Led motions"))
    for title, group in (("defaults", outcomes[::2]), ("gentle", outcomes[1::2])):
        misses = [miss for each in group for miss in (each.handover_miss, each.return_miss)]
        share = 100 * float(np.mean(np.less(misses, ARRIVAL)))
        yield Row(f"Motions that arrive, {title}", "%", share, count=len(misses), at_least=99)
        yield Row.of(f"Hand-over's miss, {title}", "mm", (1e3 * miss for miss in misses[::2]))
        yield Row.of(f"Return's miss, {title}", "mm", (1e3 * miss for miss in misses[1::2]))
        times = [each.yield_time for each in group]
        yield Row.of(f"Time to yield, {title}", "s", times, p99_at_most=0.5)


def _draw_goal(lockstep: Lockstep, config: Config, random: np.random.Generator) -> Array:
    arm, hand = lockstep.rig.arm, lockstep.rig.hand
    workspace = Workspace(arm, config.limits)
    while True:
        heading = random.normal(size=3)
        goal = hand.position + random.uniform(*DISTANCES) * heading / np.linalg.norm(heading)
        is_free = np.allclose(workspace.pull_inside(goal), goal)
        if is_free and not explain_unreachable(arm, config.limits, hand.q, goal):
            return goal


def _hand_over(lockstep: Lockstep, goal: Array) -> list[object]:
    lockstep.send(Guess(goal, 1e-4 * np.eye(3)))
    return lockstep.send(Request.START_HANDOVER)


def _finish(lockstep: Lockstep) -> list[object]:
    return lockstep.run_until(lambda: lockstep.phase is Phase.READY, LONGEST_MOTION)


def _resist(lockstep: Lockstep, goal: Array) -> float:
    rig, start = lockstep.rig, lockstep.rig.hand.position
    _hand_over(lockstep, goal)
    lockstep.run_until(lambda: math.dist(rig.hand.position, start) > RESISTING_FROM)
    back = start - rig.hand.position - 0.3 * (goal - start)
    rig.disturb(Disturbance(guide=tuple(back)))
    began = rig.time
    heard = lockstep.run_until(lambda: lockstep.phase is not Phase.LEADING)
    yielded = any(isinstance(m, Release) and m.reason is Reason.YIELDED for m in heard)
    return rig.time - began if yielded else math.inf
