"""`comanip replay` on an hour of joint states and wrenches at 1 kHz, with a reach every 4 s."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import numpy as np
import psutil
from rosbags.rosbag2 import StoragePlugin, Writer

from comanip.analysis.bags.bag import load_typestore
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.errors import ComanipError
from comanip.messages import JointSample, PersonForce
from comanip.messages.encoding import Encoder
from comanip.messages.topics import TOPICS
from comanip.model.minimum_jerk import minimum_jerk_progress

RATE = 1000  # Hz
ROUND_TRIP = 8  # s
TURN = np.array([0.35, 0.25, 0.0, 0.3, 0.0, -0.05, 0.35])  # rad: a level reach of about 17 cm


def measure(run: Run) -> Iterator[Row]:
    minutes = run.count(60, 1)
    with TemporaryDirectory(prefix="comanip-") as scratch:
        bag = Path(scratch, "bag")
        _write_bag(bag, 60 * minutes // ROUND_TRIP, run.seed)
        command = [sys.executable, "-m", "comanip", "replay", bag, "--out", Path(scratch, "out")]
        seconds, megabytes = watch_command(command)
    name = f"Replay of {minutes} min at 1 kHz"
    yield Row(f"{name}, processor time", "s", seconds, at_most=None if run.quick else 28)
    yield Row(f"{name}, peak memory", "MB", megabytes, at_most=500)


def watch_command(command: Sequence[object]) -> tuple[float, float]:
    """A command's processor time, and the peak memory of all its processes together."""
    before, peak = os.times(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            sleep(0.1)
    if process.returncode:
        raise ComanipError("`comanip replay` failed: its message is above.")
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, peak / 1e6


def _write_bag(path: Path, round_trips: int, seed: int) -> None:
    """One noisy round trip is serialised, and written again and again under later stamps."""
    store, arm, noise = load_typestore(), Config().load_arm(), np.random.default_rng(seed).normal
    encoder = Encoder(arm)
    t = np.arange(ROUND_TRIP * RATE) / RATE
    out, back = (minimum_jerk_progress(np.clip(t - begin, 0, 1)) for begin in (1, 5))
    q = arm.ready + np.outer(out - back, TURN) + noise(0, 1e-5, (len(t), len(TURN)))
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        topics = (TOPICS[JointSample], TOPICS[PersonForce])
        links = [writer.add_connection(f"/{x.name}", x.ros_type, typestore=store) for x in topics]
        records = []
        for step, stamp in enumerate(t):
            samples = (
                JointSample(stamp, arm.joint_names, q[step]),
                PersonForce(stamp, noise(size=3)),
            )
            for topic, link, sample in zip(topics, links, samples, strict=True):
                raw = bytes(store.serialize_cdr(topic.encode(encoder, sample), topic.ros_type))
                records.append((link, step, raw))
        for trip in with_progress(range(round_trips), "Writing a bag"):
            for link, step, raw in records:
                time = (trip * ROUND_TRIP * RATE + step) * 10**9 // RATE
                stamped = raw[:4] + (time // 10**9).to_bytes(4, "little") + raw[8:]
                writer.write(link, time, stamped)
