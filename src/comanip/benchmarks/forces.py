"""The force estimate, the weighing and the calibration, against the simulator's own truth."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.signal import savgol_filter

from comanip.arrays import Array
from comanip.benchmarks.rows import Row, Run, with_progress
from comanip.config import Config
from comanip.messages import Load, Request, State
from comanip.model.minimum_jerk import PEAK_SPEED, minimum_jerk_progress
from comanip.sim.calibration import run_calibration
from comanip.sim.disturbances import Disturbance
from comanip.sim.lockstep import Lockstep
from comanip.sim.people.intent import STEP, Intent

PRESETS = ("identified", "smooth", "heavy", "ideal")
WAY, SPEED = np.array([0.2, 0.3, -0.05]), 0.3  # m, and m/s at the peak
SMOOTHING = 25  # commands; what a parabola over these does not follow is ripple
MOST_LOAD, MOST_DELAY = 2.0, 0.03  # kg, s
FIGURES: dict[str, tuple[str, dict[str, float]]] = {
    "Force error, with a wrench": ("N", {"p99_at_most": 1.5}),
    "Force error, no wrench, calibrated": ("N", {"p99_at_most": 4}),
    "Force error, no wrench, uncalibrated": ("N", {"p99_at_most": 4}),
    "Ripple of the commanded force": ("N", {"p99_at_most": 0.5}),
    "Ripple, with no reported speeds": ("N", {"p99_at_most": 0.5}),
    "Weighing at arming: error": ("kg", {"p99_at_most": 0.1}),
    "Weighing at arming: time": ("s", {"p99_at_most": 2}),
    "Calibration: worst joint's friction error": ("N·m", {}),
    "Calibration: held-out error": ("N", {}),
    "The same, uncalibrated": ("N", {}),
}


def measure(run: Run) -> Iterator[Row]:
    """On the four preset arms, and then on random ones with a random delay."""
    random = np.random.default_rng(run.seed)
    samples: dict[str, list[float]] = defaultdict(list)
    for index in with_progress(range(run.count(12, 1)), "arms"):
        values: dict[str, object] = {"sim.seed": run.seed + index, "task.strategy": "adaptive"}
        if index < len(PRESETS):
            values["sim.arm"] = PRESETS[index]
        else:
            values |= {"sim.arm": "random", "sim.delay": round(random.uniform(0, MOST_DELAY), 3)}
        figures = _measure_arm(run.config.with_values(values), random.uniform(0, MOST_LOAD))
        for name, figure in zip(FIGURES, figures, strict=True):
            samples[name].append(figure)
    for name, (unit, target) in FIGURES.items():
        yield Row.of(name, unit, samples[name], **target)


def _measure_arm(config: Config, load: float) -> list[float]:
    """In the order of FIGURES."""
    calibration = run_calibration(config)
    calibrated, no_wrench = config.with_values(calibration.parameters), {"sim.wrench": False}
    error, ripple = _reach(calibrated)
    with Lockstep(config.with_values({"sim.load_error": load}), config.load_profile()) as lockstep:
        lockstep.run_for(1.0)
        began = lockstep.rig.stamp
        lockstep.send(Request.ARM)
        heard = lockstep.arm()
        weighed = next(message for message in heard if isinstance(message, Load))
        friction = lockstep.rig.true_arm.joint_friction
    return [
        error,
        _reach(calibrated.with_values(no_wrench))[0],
        _reach(config.with_values(no_wrench))[0],
        ripple,
        _reach(calibrated, Disturbance(no_velocities=True))[1],
        abs(weighed.mass - load),
        weighed.weighed_at - began,
        float(np.abs(calibration.friction - friction).max()),
        calibration.error,
        calibration.uncalibrated_error,
    ]


def _reach(config: Config, *disturbances: Disturbance) -> tuple[float, float]:
    """The estimate's error over a helped reach, and the ripple near its peak speed, in N RMS."""
    steps = round(PEAK_SPEED * math.hypot(*WAY) / SPEED / STEP)
    errors, springs, speeds = [], [], []
    with Lockstep(config, config.load_profile()) as lockstep:
        rig = lockstep.rig
        for disturbance in disturbances:
            rig.disturb(disturbance)
        lockstep.arm()
        way = np.outer(minimum_jerk_progress(np.linspace(0, 1, steps)), WAY)
        rig.person.follow(Intent(way), rig.hand.position)
        for _ in range(steps):
            for state in (message for message in lockstep.step() if isinstance(message, State)):
                errors.append(state.force - rig.force)
                springs.append(rig.spring_force)
                speeds.append(math.hypot(*rig.hand.velocity))
    ripple = np.array(springs) - savgol_filter(springs, SMOOTHING, 2, axis=0)
    return _rms(np.array(errors)), _rms(ripple[np.array(speeds) > 0.8 * SPEED])


def _rms(vectors: Array) -> float:
    return math.sqrt(np.sum(vectors**2) / len(vectors))
