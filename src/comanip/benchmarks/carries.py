"""Whole carries on random arms with random loads, against a limp arm that only holds the weight."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from comanip.analysis.carries import CarryCutter
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.messages import PersonForce, Phase, TrueCarry
from comanip.sim.calibration import calibrate
from comanip.sim.carry.layout import Layout, pack_boxes
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts

MASSES = (0.2, 3.0)  # kg
SCENE = {"sim.scene": "fixture", "sim.arm": "random", "task.turning": "vertical"}


@dataclass(frozen=True)
class Played:
    """What became of one box. `broken` names the limit that was passed, if one was."""

    truth: TrueCarry | None
    broken: str
    mass_error: float
    centre_error: float
    weighing_time: float
    pressing: float  # N, the most that the spring pushed the box down while it touched

    @property
    def succeeded(self) -> bool:
        return bool(self.truth and self.truth.seated and not self.broken)


def play_carry(config: Config) -> Played:
    """The first of `sim.loads`, in lockstep, watching the simulator's own truth."""
    cutter, contents = CarryCutter(), pack_boxes(config.sim)[0]
    limits, broken, pressing = config.limits, "", 0.0
    with Lockstep(config, config.load_profile(), write_scripts(config)[:1]) as lockstep:
        rig, layout = lockstep.rig, Layout(lockstep.rig.arm)
        assert rig.physics.box and rig.gripper
        in_tip = contents.centre
        for message in lockstep.stream():
            cutter.add(message)
            if not isinstance(message, PersonForce):
                continue
            place, spring = layout.base.actInv(rig.hand.position), rig.spring_force
            if math.hypot(*spring) > limits.max_force:
                broken = "limits.max_force"
            elif (place < limits.workspace_min).any() or (place > limits.workspace_max).any():
                broken = "the working space"
            if rig.gripper.holding and lockstep.phase not in (Phase.WEIGHING, Phase.LOWERING):
                box = rig.physics.box.pose
                in_tip = rig.hand.pose.actInv(box.act(contents.centre))
                if cutter.carries and cutter.carries[0].weighing and layout.is_down(box):
                    pressing = max(pressing, -spring[2])
        broken = broken or lockstep.experimenter.status.problem
    carry = cutter.carries[0] if cutter.carries else None
    if not (carry and (load := carry.weighing) and load.mass):
        return Played(
            carry.truth if carry else None, broken, math.nan, math.nan, math.nan, pressing
        )
    centre_error = math.dist((load.moment / load.mass)[:2], in_tip[:2])
    weighing_time = load.weighed_at - carry.grasped
    return Played(
        carry.truth, broken, abs(load.mass - contents.mass), centre_error, weighing_time, pressing
    )


def draw_carry(config: Config, seed: int) -> Config:
    mass = np.random.default_rng(seed).uniform(*MASSES)
    return config.with_values(SCENE | {"sim.seed": seed, "sim.loads": [mass]})


def measure(run: Run) -> Iterator[Row]:
    seeds = range(1000 * run.seed, 1000 * run.seed + run.count(100, 16))
    helped, limp = [], []
    for seed in with_progress(seeds, "carries"):
        config = calibrate(draw_carry(run.config, seed))
        helped.append(play_carry(config.with_values({"task.strategy": "adaptive"})))
        limp.append(play_carry(config.with_values({"task.strategy": "transparent"})))

    def share(name: str, played: list[Played], **target: float) -> Row:
        percent = 100 * float(np.mean([carry.succeeded for carry in played]))
        return Row(name, "%", percent, None, len(played), **target)

    yield share("Seated with no help and no limit passed: adaptive", helped, at_least=95)
    yield share("The same on the limp arm", limp)
    pairs = [
        (a.truth, b.truth) for a, b in zip(helped, limp, strict=True) if a.succeeded and b.succeeded
    ]
    savings = [100 * (1 - a.impulse / b.impulse) for a, b in pairs if a and b]
    yield Row.of("Impulse saved against the limp arm", "%", savings, at_least=40)
    yield Row.of(
        "Time from lift to seat, over the limp arm's",
        "×",
        [a.duration / b.duration for a, b in pairs if a and b],
    )
    weighed = [carry for carry in helped if not math.isnan(carry.mass_error)]
    yield Row.of("Error of the mass", "kg", [c.mass_error for c in weighed], p99_at_most=0.1)
    yield Row.of(
        "Error of the centre", "cm", [100 * c.centre_error for c in weighed], p99_at_most=2
    )
    yield Row.of("Weighing", "s", [c.weighing_time for c in weighed], p99_at_most=2)
    truths = [carry.truth for carry in helped if carry.truth]
    yield Row.of("Jump at grasp or release", "cm", [100 * t.jump for t in truths], p99_at_most=2)
    yield Row.of("Turn error", "°", [math.degrees(t.turn_error) for t in truths])
    yield Row.of(
        "The robot's press on a contact", "N", [c.pressing for c in helped], p99_at_most=10
    )
