import json

import numpy as np
import pytest
from click.testing import CliRunner
from closed_loop import ClosedLoop

from comanip.cli.calibrate import calibrate
from comanip.config import load_config
from comanip.control.calibration.fit import fit_calibration
from comanip.errors import InputError
from comanip.messages import Phase, Request
from comanip.sim import calibration as simulated


def test_the_command_finds_a_random_arm_and_writes_a_file_that_it_never_overwrites(tmp_path):
    out = tmp_path / "arm.yaml"
    settings = ["sim.arm=random", "sim.seed=11", "sim.delay=0.02", "limits.gentle=true"]
    words = ["--sim", "--json", "--out", str(out), *(f"--set={one}" for one in settings)]
    result = json.loads(CliRunner().invoke(calibrate, words, catch_exceptions=False).stdout)
    config = load_config(out)
    arm, truth = config.load_arm(), ClosedLoop({"sim.arm": "random", "sim.seed": 11}).rig.true_arm
    assert arm.calibrated and config.limits.gentle
    assert arm.friction == pytest.approx(truth.joint_friction, abs=0.2)
    assert arm.armature == pytest.approx(truth.rotor_inertia, abs=0.08)
    assert config.robot.command_delay == pytest.approx(0.02, abs=0.004)
    assert result["error"] < result["uncalibrated_error"] / 2

    written = out.read_text()
    assert "nothing is overwritten" in str(CliRunner().invoke(calibrate, words).exception)
    assert out.read_text() == written


def calibrating(values=None):
    loop = ClosedLoop({"sim.trials": 0, **(values or {})}).arm()
    loop.send(Request.CALIBRATE)
    return loop


def test_beside_a_wall_the_motion_keeps_inside_the_limits():
    loop = calibrating({"sim.arm": "smooth", "limits.workspace_min": [0.24, -0.08, 0.42]})
    loop.run_for(6.0)
    assert loop.phase is Phase.CALIBRATING and loop.is_in_working_space()
    assert loop.truth("speed").max() < 0.45
    assert np.linalg.norm(loop.truth("spring"), axis=1).max() < loop.config.limits.max_force


@pytest.mark.parametrize("cause", ["operator", "touched"])
def test_stop_or_a_push_ends_the_motion_and_nothing_is_fitted(cause):
    loop = calibrating()
    loop.run_for(1.5)
    if cause == "operator":
        loop.heard += loop.send(Request.STOP)
    else:
        loop.disturb(push=(0, 8, 0), duration=0.3)
    loop.run_for(0.3)
    assert loop.phase is not Phase.CALIBRATING
    with pytest.raises(InputError, match=cause):
        fit_calibration(loop.rig.arm, loop.config, loop.heard)


def test_a_simulated_arm_is_calibrated_once(tmp_path, monkeypatch):
    runs = []

    def run(config):
        runs.append(config.sim.arm)
        return simulated.Calibration(*np.full((3, 7), len(runs) / 10), 0.01, 1.0, 2.0)

    monkeypatch.setattr(simulated, "run_calibration", run)
    monkeypatch.setattr(simulated, "cache_folder", lambda: tmp_path)
    changes = [{}, {"task.strategy": "adaptive", "sim.seed": 5}, {"sim.arm": "heavy"}]
    frictions = [
        simulated.calibrate(load_config(overrides=c)).robot.joint_friction[0] for c in changes
    ]
    assert runs == ["identified", "heavy"] and frictions == [0.1, 0.1, 0.2]
