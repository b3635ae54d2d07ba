"""Arms for the tests of the model and the planner."""

import numpy as np

from comanip.model.arm import load_arm
from comanip.model.joint_limits import JointLimits
from comanip.settings.robot import RobotSettings

# What ours lack: a raised base, a continuous joint, slanted axes, a slide, and a side branch.
OWN_URDF = """<?xml version="1.0"?>
<robot name="crane">
  <link name="floor"/> <link name="foot"/> <link name="hook"/>
  {links}
  <joint name="mount" type="fixed">
    <parent link="floor"/><child link="foot"/><origin xyz="0.1 0.2 0.3" rpy="0 0 0.5"/>
  </joint>
  <joint name="slew" type="continuous">
    <parent link="foot"/><child link="tower"/><axis xyz="0 0 -1"/>
  </joint>
  <joint name="luff" type="revolute">
    <parent link="tower"/><child link="boom"/><origin xyz="0 0.05 0.4" rpy="0.1 0.2 0.3"/>
    <axis xyz="0 0.8 0.6"/><limit lower="-1.5" upper="1.5" velocity="3" effort="80"/>
  </joint>
  <joint name="extend" type="prismatic">
    <parent link="boom"/><child link="jib"/><origin xyz="0.3 0 0"/>
    <axis xyz="0.8 0 0.6"/><limit lower="-0.2" upper="0.4" velocity="2" effort="200"/>
  </joint>
  <joint name="hang" type="fixed">
    <parent link="jib"/><child link="hook"/><origin xyz="0.2 0 -0.1" rpy="0 0.4 0"/>
  </joint>
  <joint name="pan" type="revolute">
    <parent link="boom"/><child link="camera"/><origin xyz="0.1 0 0.1"/>
    <limit lower="-1" upper="1" velocity="1" effort="1"/>
  </joint>
</robot>
""".format(
    links="".join(
        f'<link name="{name}"><inertial><origin xyz="0.1 0.02 0" rpy="0.3 0 0"/><mass value="2"/>'
        '<inertia ixx="0.02" ixy="0.001" ixz="0.002" iyy="0.03" iyz="0.003" izz="0.04"/>'
        "</inertial></link>"
        for name in ("tower", "boom", "jib", "camera")
    )
)


def load(name, **settings):
    """A built-in arm, or `own`."""
    if name == "own":
        return load_arm(RobotSettings(tip_frame="hook", **settings), OWN_URDF)
    return load_arm(RobotSettings(name=name, **settings))


def assert_arrives(plan, arm, goal, width, max_speed=1.0):
    """At rest inside the target and within the limits, by Pinocchio and the plan's joints."""
    hand = np.array([arm.hand_pose(q)[0] for q in plan.q])
    h = plan.t[1]
    np.testing.assert_allclose(plan.position, hand, atol=1e-9)
    assert np.linalg.norm((hand[-1] - goal) / (np.asarray(width) / 2)) < 1
    assert abs(plan.dq[-1]).max() < 0.01
    assert (arm.lower <= plan.q).all() and (plan.q <= arm.upper).all()
    assert (abs(np.diff(plan.q, axis=0)) / h <= arm.max_speed).all()
    lowest, highest = JointLimits(arm).compute_speed_range(plan.q)
    assert (lowest - 1e-3 <= plan.dq).all() and (plan.dq <= highest + 1e-3).all()
    assert (abs(plan.tau) <= arm.max_torque).all()
    settled = plan.t[:-1] >= 0.2  # a start near the limit has until then
    assert np.linalg.norm(np.diff(hand, axis=0), axis=1)[settled].max() / h <= max_speed
