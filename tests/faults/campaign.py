"""Trials with random faults, in lockstep: `make campaign`. Too long for CI, which runs a few."""

import sys

import click
import numpy as np
import pandas as pd
from closed_loop import ClosedLoop
from joblib import Parallel, delayed
from tqdm import tqdm

from comanip.control.safety.liveness import WATCHED_NODES
from comanip.control.strategies.registry import BUILT_IN
from comanip.messages import TRIAL_PHASES, Command, Heartbeat, Path, Phase, State
from comanip.settings.controller import CONTROLLERS

AFTERMATH = 10.0  # s at most, for the hand to come to rest
REST_SPEED = 0.02  # m/s
DEADLINE = 0.1  # s


def draw_direction(random):
    direction = random.normal(size=3)
    return direction / np.linalg.norm(direction)


# Each fault: whether it must disarm, and how it is played.
FAULTS = {
    "state lost for 0.1 to 2 s": (
        True,
        lambda loop, r: loop.disturb(state_lost=True, duration=r.uniform(0.1, 2)),
    ),
    "state lost for under 30 ms": (
        False,
        lambda loop, r: loop.disturb(state_lost=True, duration=r.uniform(0.005, 0.03)),
    ),
    "state not finite": (True, lambda loop, r: loop.disturb(state_nan=True, duration=0.05)),
    "stamps jump": (
        True,
        lambda loop, r: loop.disturb(stamp_offset=r.choice([-1.0, -0.3, 0.5, 1000.0])),
    ),
    "reflex": (True, lambda loop, r: loop.disturb(reflex=True)),
    "state_estimator silent": (True, lambda loop, r: loop.silence(State)),
    "another node silent": (
        True,
        lambda loop, r: loop.silence(Heartbeat, r.choice(WATCHED_NODES)),
    ),
    "plans lost": (False, lambda loop, r: loop.silence(Path)),
    "commands 10 to 30 ms late": (False, lambda loop, r: loop.disturb(delay=r.uniform(0.01, 0.03))),
    "stiffness service hangs": (False, lambda loop, r: loop.disturb(service_hangs=True)),
    "untidy joint names": (
        False,
        lambda loop, r: loop.disturb(shuffled_names=True, fingers=True, no_velocities=True),
    ),
    "person lets go": (False, lambda loop, r: loop.disturb(let_go=True)),
    "load set down": (False, lambda loop, r: loop.disturb(let_go=True, load_error=-1.5)),
    "load 0.5 kg off": (False, lambda loop, r: loop.disturb(load_error=r.choice([-0.5, 0.5]))),
    "25 N knock": (
        False,
        lambda loop, r: loop.disturb(push=tuple(25 * draw_direction(r)), duration=0.1),
    ),
}


def run_trial(seed):
    """One reach with one fault at a random moment. `broken` names the promises not kept."""
    random = np.random.default_rng(seed)
    fault = list(FAULTS)[seed % len(FAULTS)]
    must_disarm, play = FAULTS[fault]
    values = {
        "sim.seed": seed,
        "task.name": str(random.choice(["sync", "handover"])),
        "task.strategy": str(random.choice(list(BUILT_IN))),
        "controller.name": str(random.choice(list(CONTROLLERS))),
        "sim.handover_start": "push",
        "sim.behaviour": str(random.choice(["reach", "reach", "change_of_mind", "resist"])),
        "sim.person_stiffness": random.uniform(300, 1000),
    }
    if "service" in fault:
        values["controller.name"] = "franka_example"
    if values["task.strategy"] in ("one_shot", "adaptive"):
        values["sim.handover_start"] = str(random.choice(["push", "service"]))
    with ClosedLoop(values) as loop:
        loop.run_until(lambda: loop.phase in TRIAL_PHASES)
        loop.run_for(random.uniform(0, 0.5))
        began, was_pulling = loop.rig.time, loop.phase in (Phase.ASSISTING, Phase.LEADING)
        play(loop, random)
        loop.run_for(1.2)
        while loop.rig.time < began + AFTERMATH and loop.truth("speed", 300).max() > REST_SPEED:
            loop.run_for(0.3)

    time, phase, limits = loop.truth("time"), loop.truth("phase"), loop.config.limits
    pulling = np.isin(phase, ["assisting", "leading"]) & (time > began)
    position = loop.truth("position")
    beyond = abs(position - position.clip(limits.workspace_min, limits.workspace_max))
    result = {
        "seed": seed,
        "fault": fault,
        "disarmed": phase[-1] == "disarmed",
        "stop_ms": 1e3 * (time[pulling].max(initial=began) - began) if must_disarm else np.nan,
        "force": np.linalg.norm(loop.truth("spring"), axis=1).max(),
        "speed": loop.truth("speed").max(),
        "overshoot_mm": 1e3 * beyond.max(),
    }
    commands = [(*c.position, *c.orientation, *c.stiffness) for c in loop.of(Command)]
    promises = {
        "finite": np.isfinite(commands).all(),
        "force": result["force"] <= limits.max_force,
        "speed": result["speed"] <= limits.max_speed,
        "working space": not beyond[-1].any(),
        "rest": loop.truth("speed", 300).max() <= REST_SPEED,
        "stop": not (must_disarm and was_pulling) or result["stop_ms"] <= 1e3 * DEADLINE,
        "disarm": not must_disarm or result["disarmed"],
        "no resuming": Phase.DISARMED not in loop.of(Phase)[1:-1],
    }
    broken = ", ".join(name for name, kept in promises.items() if not kept)
    return result | {"broken": broken, "setting": values, "end": position[-1].round(2)}


@click.command(help=__doc__)
@click.option("--trials", default=1000, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
@click.option("--jobs", default=-1, help="Processes. Default: one per core.")
def main(trials, first_seed, jobs):
    seeds = range(first_seed, first_seed + trials)
    results = Parallel(jobs, return_as="generator")(map(delayed(run_trial), seeds))
    table = pd.DataFrame(tqdm(results, total=trials, disable=None))
    summary = table.groupby("fault", sort=False).agg(
        trials=("seed", "size"),
        disarmed=("disarmed", "sum"),
        stop_ms=("stop_ms", "max"),
        force=("force", "max"),
        speed=("speed", "max"),
        overshoot_mm=("overshoot_mm", "max"),
        broken=("broken", lambda names: (names != "").sum()),
    )
    click.echo(summary.round(2).to_string())
    for row in table[table.broken != ""].itertuples():
        click.echo(
            f"Seed {row.seed}, {row.fault}: broke {row.broken} "
            f"({row.force:.1f} N, {row.speed:.2f} m/s, ends at {row.end}). {row.setting}"
        )
    sys.exit(int((table.broken != "").any()))


if __name__ == "__main__":
    main()
