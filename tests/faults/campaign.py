"""Trials with one to three faults at once, on random arms, in lockstep: `make campaign`."""

import sys

import careless
import click
import numpy as np
import pandas as pd
from closed_loop import ClosedLoop
from joblib import Parallel, delayed
from tqdm import tqdm

from comanip.control.safety.liveness import WATCHED_NODES
from comanip.control.strategies.registry import BUILT_IN, find_strategy
from comanip.messages import TRIAL_PHASES, Command, Heartbeat, Path, Phase, Request, State
from comanip.settings.controller import CONTROLLERS

AFTERMATH = 12.0  # s at most, for the hand to come to rest
REST_SPEED = 0.03  # m/s
DEADLINE = 0.1  # s
COASTING_STEPS = 300  # ms for the brake to take back what a person gave
LOAD = 1.5  # kg, declared


def draw_direction(random):
    direction = random.normal(size=3)
    return direction / np.linalg.norm(direction)


def disturb(**draws):
    """A fault of the rig. A value may be a function of the random generator."""
    return lambda loop, r: loop.disturb(**{k: v(r) if callable(v) else v for k, v in draws.items()})


# The faults after which nothing may pull, or resume by itself.
ENDINGS = {
    "state lost for 0.1 to 2 s": disturb(state_lost=True, duration=lambda r: r.uniform(0.11, 2)),
    "state not finite": disturb(state_nan=True, duration=0.05),
    "stamps jump": disturb(stamp_offset=lambda r: r.choice([-1.0, -0.3, 0.5, 1000.0])),
    "reflex": disturb(reflex=True),
    "state_estimator silent": lambda loop, r: loop.silence(State),
    "another node silent": lambda loop, r: loop.silence(Heartbeat, r.choice(WATCHED_NODES)),
    "authority killed": lambda loop, r: loop.kill_authority(),
    "Ctrl-C": lambda loop, r: loop.interrupt_authority(),
    "operator disarms": lambda loop, r: loop.send(Request.DISARM),
}
NUISANCES = {
    "state lost for under 30 ms": disturb(
        state_lost=True, duration=lambda r: r.uniform(0.005, 0.03)
    ),
    "plans lost": lambda loop, r: loop.silence(Path),
    "commands 10 to 30 ms late": disturb(delay=lambda r: r.uniform(0.01, 0.03)),
    "stiffness service hangs": disturb(service_hangs=True),
    "untidy joint names": disturb(shuffled_names=True, fingers=True, no_velocities=True),
    "held samples": disturb(held_samples=10),
    "a second publisher": disturb(second_publisher=0.02),
    "wrench zero": disturb(wrench_zero=True),
    "wrench 10 N off": disturb(wrench_bias=lambda r: tuple(10 * draw_direction(r))),
    "person lets go": disturb(let_go=True),
    "load set down": disturb(let_go=True, load_error=-LOAD),
    "load 0.5 kg off": disturb(load_error=lambda r: r.choice([-0.5, 0.5])),
    "25 N knock": disturb(push=lambda r: tuple(25 * draw_direction(r)), duration=0.1),
}
# These come with a carry in the fixture scene, in place of a reach.
MISHAPS = {
    "the load slips": disturb(slip=True),
    "the gripper fails": disturb(gripper_fails=True),
}
FAULTS = ENDINGS | NUISANCES | MISHAPS


def draw_trial(seed, random):
    """The faults and the parameters. The first fault goes by the seed, so that all come up."""
    first = list(FAULTS)[seed % len(FAULTS)]
    unfit = (first, *MISHAPS, *(("load set down", "load 0.5 kg off") if first in MISHAPS else ()))
    others = random.choice(
        [name for name in FAULTS if name not in unfit], random.integers(3), False
    )
    faults = [first, *map(str, others)]
    strategy = str(random.choice(careless.NAMES if random.random() < 0.4 else list(BUILT_IN)))
    may_lead = find_strategy(strategy).plans
    controller = str(random.choice(list(CONTROLLERS)))
    if "stiffness service hangs" in faults:
        controller = "franka_example"
    if "authority killed" in faults:  # Only a clip can bound the force until the watchdog acts.
        controller = "crisp"
    values = {
        "sim.seed": seed,
        "sim.arm": "random",
        "sim.wrench": bool(random.random() < 0.8),
        "robot.payload_mass": LOAD,
        "limits.gentle": bool(random.random() < 0.2),
        "task.name": str(random.choice(["sync", "handover"])),
        "task.strategy": strategy,
        "controller.name": controller,
        "sim.handover_start": str(random.choice(["push", "service"])) if may_lead else "push",
        "sim.behaviour": str(random.choice(["reach", "reach", "change_of_mind", "resist"])),
        "sim.person_stiffness": random.uniform(300, 1000),
    }
    if first in MISHAPS:
        heaviest = 1.0 if controller == "franka_example" else 3.0  # It carries by its spring.
        values |= {"robot.payload_mass": 0.0, "sim.behaviour": "reach", "task.name": "sync"}
        values |= {"sim.scene": "fixture", "sim.loads": [random.uniform(0.2, heaviest)]}
    return faults, values


def run_trial(seed):
    """One reach or carry, whose faults begin within 0.3 s. `broken` names promises not kept."""
    random = np.random.default_rng(seed)
    faults, values = draw_trial(seed, random)
    with ClosedLoop(values) as loop:
        is_carry = faults[0] in MISHAPS
        beginnings = {Phase.GRASPING} if is_carry else TRIAL_PHASES
        loop.run_until(lambda: loop.phase in beginnings or loop.is_disarmed_again)
        loop.run_for(random.uniform(0, 5.0 if is_carry else 0.4))
        ended = np.inf
        for fault in random.permutation(faults):
            FAULTS[fault](loop, random)
            ended = min(ended, loop.rig.time) if fault in ENDINGS else ended
            loop.run_for(random.uniform(0, 0.15))
        began = loop.rig.time
        loop.run_for(1.2)
        loop.disturb(let_go=True)
        loop.run_for(0.4)
        while loop.rig.time < began + AFTERMATH and loop.truth("speed", 300).max() > REST_SPEED:
            loop.run_for(0.3)
    return {"seed": seed, "faults": faults, "setting": values} | judge(loop, ended, faults)


def judge(loop, ended, faults):
    time, phase, limits = loop.truth("time"), loop.truth("phase"), loop.config.limits
    pulling = np.isin(phase, ["assisting", "leading"]) & (time > ended) & (time < loop.death)
    position, speed = loop.truth("position"), loop.truth("speed")
    beyond = abs(position - position.clip(limits.workspace_min, limits.workspace_max))
    # A person can move the hand faster than the brake allows, and the robot must not.
    alone = np.convolve(~loop.truth("untouched"), np.ones(COASTING_STEPS))[: len(speed)] == 0
    result = {
        "stop_ms": 1e3 * (time[pulling].max() - ended) if pulling.any() else 0.0,
        "force": np.linalg.norm(loop.truth("spring"), axis=1).max() / limits.max_force,
        "speed": speed[alone].max(initial=0.0) / limits.max_speed,
        "overshoot_mm": 1e3 * beyond.max(),
    }
    commands = [(*c.position, *c.orientation, *c.stiffness) for c in loop.of(Command)]
    is_alive = loop.death == np.inf
    promises = {
        "finite": np.isfinite(commands).all(),
        "force": result["force"] <= 1 + 1e-6,
        "speed": result["speed"] <= 1,
        "working space": not beyond[-1].any(),
        # A wrench that is far off looks like a person who keeps pushing.
        "rest": speed[-300:].max() <= REST_SPEED or "wrench 10 N off" in faults,
        "stop": result["stop_ms"] <= 1e3 * DEADLINE,
        "disarm": ended == np.inf or not is_alive or phase[-1] == "disarmed",
        "no resuming": Phase.DISARMED not in loop.of(Phase)[1:-1],
        "no joint reflex": not loop.rig.reflex.startswith(loop.rig.arm.joint_names),
    }
    broken = ", ".join(name for name, kept in promises.items() if not kept)
    return result | {"broken": broken, "end": position[-1].round(2), "reflex": loop.rig.reflex}


@click.command(help=__doc__)
@click.option("--trials", default=1000, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
@click.option("--jobs", default=-1, help="Processes. Default: one per core.")
def main(trials, first_seed, jobs):
    seeds = range(first_seed, first_seed + trials)
    results = Parallel(jobs, return_as="generator")(map(delayed(run_trial), seeds))
    table = pd.DataFrame(tqdm(results, total=trials, disable=None))
    summary = (
        table.explode("faults")
        .groupby("faults")
        .agg(
            trials=("seed", "size"),
            stop_ms=("stop_ms", "max"),
            force=("force", "max"),
            speed=("speed", "max"),
            overshoot_mm=("overshoot_mm", "max"),
            broken=("broken", lambda names: (names != "").sum()),
        )
    )
    click.echo("The worst trial with each fault. Force and speed are shares of their limits.")
    click.echo(summary.round(2).to_string())
    reflexes = table.reflex.str.contains("reflex_force").sum()
    click.echo(f"In {reflexes} trials a person or a contact tripped the force reflex.")
    for row in table[table.broken != ""].itertuples():
        click.echo(
            f"Seed {row.seed}, {row.faults}: broke {row.broken} (force {row.force:.2f}, speed "
            f"{row.speed:.2f}, ends at {row.end}). {row.reflex} {list(row.setting.values())[2:-1]}"
        )
    sys.exit(int((table.broken != "").any()))


if __name__ == "__main__":
    main()
