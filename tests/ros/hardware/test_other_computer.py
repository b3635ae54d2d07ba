"""The nodes on their own clock, as on hardware, with the robot's clock seconds off."""

import time

import pytest
from live import live

from comanip import messages as m
from comanip.config import Config
from comanip.ros.bringup.system import describe_nodes
from comanip.ros.runtime.options import NodeOptions


@pytest.mark.parametrize("offset", [-7.0, 7.0])
def test_the_arm_is_held_and_commands_bear_the_robots_stamps(tmp_path, offset):
    specs = describe_nodes(Config(), NodeOptions(command_controller=False), sim_time=False)
    absent = ("goal_inference", "trajectory_planner")
    with live(tmp_path, specs=specs, without=absent, kinds=(m.Command,)) as system:
        node, arm = system.node, system.node.arm
        node.offer(m.JointSample)
        node.create_timer(
            0.004, lambda: node.say(m.JointSample(time.time() + offset, arm.joint_names, arm.ready))
        )
        # Stale state would leave no stiffness.
        system.wait(lambda: system.heard and system.heard[-1].stiffness[0] == 400)
        assert system.heard[-1].stamp - time.time() == pytest.approx(offset, abs=3)
