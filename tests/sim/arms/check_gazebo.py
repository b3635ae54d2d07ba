"""Gazebo against MuJoCo. `make gazebo-check` runs this, and `make test` does not."""

import json
import subprocess
import sys

import numpy as np
import pytest
from closed_loop import ClosedLoop
from played import measure_gap, measure_miss, play

from comanip.analysis.carries import cut_carries
from comanip.config import load_config
from comanip.control.strategies.registry import BUILT_IN
from comanip.errors import SetupError
from comanip.sim.disturbances import Disturbance
from comanip.sim.rig import Rig

GAZEBO = {"sim.physics": "gazebo"}
CASES = [("handover", "one_shot"), *(("sync", strategy) for strategy in BUILT_IN)]


@pytest.mark.parametrize(("task", "strategy"), CASES)
def test_the_hands_path_is_mujocos_to_within_a_centimetre(task, strategy):
    values = {"task.name": task, "task.strategy": strategy, "sim.person_stiffness": 1500.0}
    in_gazebo, in_mujoco = play(values | GAZEBO)[0], play(values)[0]
    assert 0 < measure_gap(in_gazebo, in_mujoco) < 0.01
    assert measure_miss(in_gazebo) < 0.01


def test_a_load_that_is_set_down_lifts_a_raised_arm_as_in_mujoco():
    ends = []
    for physics in ({}, GAZEBO):
        values = {"sim.trials": 0, "sim.base_height": 0.8, "robot.payload_mass": 1.5, **physics}
        with ClosedLoop(values, {"load_error": -1.5, "after": 0.3}) as loop:
            loop.run_for(0.7)
        ends.append(loop.truth("position")[-1] - loop.truth("position")[0])
    assert ends[1][2] > 0.01
    assert ends[1] == pytest.approx(ends[0], abs=0.003)


@pytest.mark.parametrize("arm", ["ideal", "smooth", "heavy", "random"])
def test_each_arm_sticks_and_slides_as_in_mujoco(arm):
    paths = []
    for physics in ({}, GAZEBO):
        rig = Rig(load_config(overrides={"sim.arm": arm, **physics}))
        rig.send_stiffness(np.array([0.0, 0, 0, 30, 30, 30]))
        rig.disturb(Disturbance(push=(0, 1, 0), after=0.1))
        rig.disturb(Disturbance(push=(6, 6, 0), after=0.6, duration=0.4))
        paths.append([rig.step() or rig.hand.position for _ in range(1200)])
        rig.close()
    assert paths[1][599] == pytest.approx(paths[0][599], abs=0.0003)
    assert paths[1][-1] == pytest.approx(paths[0][-1], abs=0.003)


def test_a_box_is_weighed_carried_and_set_down_and_the_log_says_what_is_left_out(caplog):
    scene = {"sim.scene": "fixture", "task.strategy": "adaptive", "sim.loads": [2.0]}
    with ClosedLoop(GAZEBO | scene) as loop:
        (carry,) = cut_carries(loop.run())
    assert loop.experimenter.status.finished
    assert carry.figures["weighed_mass"] == pytest.approx(2.0, abs=0.1)
    assert carry.figures["turn_error"] < 0.05
    assert carry.figures["seated"] is None
    assert "leaves out the fixture's walls" in caplog.text


def test_a_server_that_dies_is_reported():
    with ClosedLoop(GAZEBO) as loop:
        loop.rig.physics._server.kill()
        with pytest.raises(SetupError, match="Gazebo ended"):
            loop.run_for(0.1)


def test_the_demo_plays_both_tasks_through_the_live_nodes(tmp_path):
    command = ["demo", "--sim", "gazebo", "--trials", "1", "--json", "--out", tmp_path / "run"]
    output = subprocess.check_output([sys.executable, "-m", "comanip", *command], timeout=600)
    trials = json.loads(output)["trials"]
    assert [trial["task"] for trial in trials] == ["sync", "handover"]
    assert np.max([trial["final_error"] for trial in trials]) < 0.02
