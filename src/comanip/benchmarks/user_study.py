"""`comanip replay` on a whole user study: 12 participants, 6 conditions and 2,160 trials."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from comanip import messages as m
from comanip.analysis.bags.bag import load_typestore
from comanip.benchmarks.replay import watch_command
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.control.run_record import RunRecord
from comanip.messages.encoding import Encoder
from comanip.messages.topics import (
    EXTERNAL_WRENCH,
    HAND,
    JOINTS,
    RUN_TOPIC,
    STRING,
    TOPICS,
    Delivery,
)
from comanip.ros.runtime.bag_writer import BagWriter
from comanip.sim.calibration import calibrate
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts

CONDITIONS = [
    *(f"sync {strategy}" for strategy in ("transparent", "easing", "one_shot", "adaptive")),
    *(f"handover {strategy}" for strategy in ("one_shot", "adaptive")),
]
SETTINGS = {
    "sim.person": "goal",
    "sim.trials": 1,
    "sim.known_goals": 3,
    "sim.handover_start": "choice",
    "sim.conditions": CONDITIONS,
}
ROBOT_RATE = 1000  # Hz

Record = tuple[str, str, float, Any]  # topic, type, time, and a serialised message or a Cue


def measure(run: Run) -> Iterator[Row]:
    participants, rounds = run.count(12, 2), run.count(30, 5)
    with TemporaryDirectory(prefix="comanip-") as scratch:
        data, out = Path(scratch, "data"), Path(scratch, "out")
        write_study(data, run.config, participants, rounds)
        command = [sys.executable, "-m", "comanip", "replay", data, "--out", out]
        began = monotonic()
        seconds, megabytes = watch_command([*command, "--series", "--plots", "pdf"])
        waited = monotonic() - began
        page = (out / "report.html").stat().st_size / 1e6
    name = f"Analysis of {participants * rounds * len(CONDITIONS):,} trials"
    yield Row(f"{name}, time waited", "s", waited, at_most=None if run.quick else 180)
    yield Row(f"{name}, processor time", "s", seconds)
    yield Row(f"{name}, peak memory", "MB", megabytes, at_most=1000)
    yield Row(f"{name}, size of the report", "MB", page)


def write_study(folder: Path, config: Config, participants: int, rounds: int) -> None:
    """One simulated trial of each condition is repeated, and every participant has the same bag."""
    records = list(_simulate(calibrate(config.with_values(SETTINGS))))
    length, store, encoder = records[-1][2], load_typestore(), Encoder(config.load_arm())
    writer, trials = BagWriter(folder / "1"), 0
    for name, ros_type, *_ in records:
        writer.declare(name, ros_type, Delivery.EVENT)
    for index in with_progress(range(rounds), "Writing a bag"):
        for name, ros_type, time, raw in records:
            if isinstance(raw, m.Cue):
                trials += 1
                cue = encoder.record(replace(raw, trial=trials))
                raw = bytes(store.serialize_cdr(cue, ros_type))
            writer.write(name, round(1e9 * (index * length + time)), raw)
    writer.close()
    for number in range(2, participants + 1):
        (folder / str(number)).mkdir()
        for file in (folder / "1").iterdir():
            (folder / str(number) / file.name).hardlink_to(file)


def _simulate(config: Config) -> Iterator[Record]:
    """The topics that the recorder would get, with the robot's own at their full rate."""
    profile, store = config.load_profile(), load_typestore()
    with Lockstep(config, profile, write_scripts(config)) as lockstep:
        encoder = Encoder(lockstep.rig.arm)

        def record(name: str, ros_type: str, ros: Any) -> Record:
            return (
                f"/{name}",
                ros_type,
                lockstep.rig.time,
                bytes(store.serialize_cdr(ros, ros_type)),
            )

        yield record(RUN_TOPIC, STRING, encoder.text(RunRecord.of(config, profile).to_json()))
        for message in lockstep.stream():
            said = [(TOPICS[type(message)], message)] if type(message) in TOPICS else []
            if isinstance(message, m.State):
                sample = m.JointSample(
                    message.stamp, encoder.arm.joint_names, message.q, message.dq
                )
                said += [(topic, message) for topic in (JOINTS, HAND, EXTERNAL_WRENCH)]
                said += [(TOPICS[m.JointSample], sample)] * round(ROBOT_RATE / config.task.rate)
            elif isinstance(message, m.PersonForce):
                said *= round(ROBOT_RATE / config.task.rate)
            elif isinstance(message, m.TrueGoal):
                x, y, z = message.position.tolist()
                cue = m.Cue("reach", "goal", (x, y, z), message.width, block=1, attempt=1)
                yield f"/{TOPICS[m.Cue].name}", STRING, lockstep.rig.time, cue
            for topic, content in said:
                yield record(topic.name, topic.ros_type, topic.encode(encoder, content))
