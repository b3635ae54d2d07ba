import sys

import numpy as np
from faulty import faulty
from live import EVENTS

from comanip.messages import Command, Goal, Path, Phase, Release
from comanip.ros.bringup.system import NodeSpec

# The real node, whose solves keep a core busy while the file in its first argument exists.
SLOW_PLANNER = """
import os, sys
from comanip.planning.planner import Planner
from comanip.ros.main import run_node

def plan_slowly(*arguments, plan=Planner.plan, **options):
    found = plan(*arguments, **options)
    while os.path.exists(sys.argv[1]):
        sum(range(1000))
    return found

Planner.plan = plan_slowly
sys.exit(run_node("trajectory_planner", sys.argv[2:]))
"""


def test_a_300_ms_solve_neither_delays_the_commands_nor_reaches_the_controller(
    tmp_path, monkeypatch
):
    flag, usual = tmp_path / "slow", NodeSpec.command.fget

    def command(spec):
        slow = [sys.executable, "-c", SLOW_PLANNER, str(flag), *spec.ros_arguments]
        return slow if spec.name == "trajectory_planner" else usual(spec)

    monkeypatch.setattr(NodeSpec, "command", property(command))
    with faulty(tmp_path, {"sim.speed": 1.0}, (*EVENTS, Command)) as rig:
        rig.begin(Phase.READY)
        flag.touch()
        rig.system.go_on_without("trajectory_planner")
        rig.reach()
        rig.system.wait(lambda: rig.of(Goal))
        fired = rig.of(Goal)[0].stamp
        rig.system.wait(lambda: rig.now > fired + 0.3)
        flag.unlink()
        rig.system.wait_again_for("trajectory_planner")
        rig.system.wait(lambda: rig.of(Path))
        rig.run_for(0.2)
    stamps = np.array([command.stamp for command in rig.of(Command)])
    assert ((fired < stamps) & (stamps < fired + 0.3)).sum() >= 0.3 * 200
    assert Phase.ASSISTING not in rig.of(Phase) and rig.of(Release)
    assert not rig.truth("stiffness", fired)[rig.truth("time", fired) < fired + 0.3].any()
