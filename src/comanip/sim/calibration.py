"""Calibrating on the simulated arm, as `comanip calibrate` does on a real one."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from comanip import __version__
from comanip.config import Config, flatten, load_config
from comanip.control.calibration.fit import Calibration, fit_calibration
from comanip.control.phases.calibrating import DURATION
from comanip.folders import new_file
from comanip.messages import Phase, Request
from comanip.model.description import read_description
from comanip.planning.compiler import cache_folder
from comanip.sim.lockstep import Lockstep

CACHE_VERSION = 1
# What makes one simulated arm another. It is calibrated untouched, in free space, under CRISP.
ARM_PARAMETERS = (
    *("robot.name", "robot.tip_frame", "robot.joint_prefix", "robot.hand", "robot.ready"),
    *("sim.arm", "sim.rotor_inertia", "sim.joint_friction", "sim.joint_damping"),
    *("sim.torque_lag", "sim.delay", "sim.joint_noise"),
)


def run_calibration(config: Config) -> Calibration:
    """Arm, move and fit, with this configuration as it is."""
    with Lockstep(config, config.load_profile()) as lockstep:
        lockstep.arm()
        arm = lockstep.pipeline.authority.loaded_arm
        lockstep.send(Request.CALIBRATE)
        heard = lockstep.run_until(lambda: lockstep.phase is not Phase.CALIBRATING, 2 * DURATION)
    return fit_calibration(arm, config, heard)


def calibrate(config: Config) -> Config:
    """The configuration with its simulated arm's calibration, unless it has one already.

    The result is cached, so only an arm's first use takes a few seconds.
    """
    if config.robot.joint_friction:
        return config
    given = flatten(config)
    values = {name: given[name] for name in ARM_PARAMETERS}
    if config.sim.arm == "random":
        values["sim.seed"] = config.sim.seed
    return config.with_values(_find_parameters(values, read_description(config.robot)))


def _find_parameters(values: dict[str, Any], description: str) -> dict[str, Any]:
    key = json.dumps([CACHE_VERSION, __version__, values, description])
    path = cache_folder() / "calibrations" / f"{hashlib.sha256(key.encode()).hexdigest()[:20]}.json"
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    parameters = run_calibration(load_config(overrides=values)).parameters
    path.parent.mkdir(parents=True, exist_ok=True)
    with new_file(path, replace=True) as draft:
        draft.write_text(json.dumps(parameters))
    return parameters
