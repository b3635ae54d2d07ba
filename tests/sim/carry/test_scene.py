"""The box, the gripper and the fixture, under a plain stiff controller."""

import numpy as np
import pinocchio as pin
import pytest

from comanip.config import load_config
from comanip.messages import Grip, GripRequest
from comanip.sim.carry.layout import Layout, pack_boxes
from comanip.sim.disturbances import Disturbance
from comanip.sim.rig import Rig

UP = np.array([0.0, 0, 1])


class Scene:
    def __init__(self, **values):
        base = {"sim.scene": "fixture", "sim.arm": "ideal", "sim.loads": [2.0], "sim.reflex": False}
        config = load_config(overrides=base | values)
        self.rig, self.contents = Rig(config), pack_boxes(config.sim)[0]
        self.layout, self.box, self.said = Layout(self.rig.arm), self.rig.physics.box, []
        self.rig.law.configure(
            {"variable_max_stiffness.translational": 3000.0, "limit_error": False}
        )
        self.rig.law.configure({f"task.d_pos_{axis}": 200.0 for axis in "xyz"})
        self.rig.send_stiffness(np.repeat([3000.0, 60.0], 3))

    def run(self, seconds):
        for _ in range(round(1000 * seconds)):
            self.rig.step()
            self.said += self.rig.read_gripper()

    def move(self, place, offset=(0, 0, 0)):
        start, end = (
            self.rig.hand.pose,
            pin.SE3(np.eye(3), np.array(offset, float)) * place * self.layout.grip,
        )
        for share in np.linspace(0, 1, 70):
            pose = pin.SE3ToXYZQUAT(pin.SE3.Interpolate(start, end, share))
            self.rig.send_pose(pose[:3], pose[3:])
            self.run(0.01)
        self.run(0.6)

    def grip(self, close):
        self.rig.grip(GripRequest(close))
        self.run(0.7)
        return self.said[-1]

    def pick_up(self):
        self.move(self.layout.pick)
        assert self.grip(True) == Grip(True)
        weight = 9.81 * self.contents.mass * UP
        self.rig.send_support(np.r_[weight, np.cross(self.contents.centre, weight)])
        self.move(self.layout.pick, 0.08 * UP)
        return self


def test_the_wrench_has_the_weight_of_a_box_that_is_lifted_and_of_none_that_has_slipped():
    scene = Scene().pick_up()
    wrench, weight = scene.rig.read_wrench(), -9.81 * 2.0 * UP
    assert wrench.force == pytest.approx(weight, abs=0.05)
    centre = scene.box.pose.act(scene.contents.centre)
    assert wrench.torque == pytest.approx(np.cross(centre, weight), abs=0.02)
    scene.rig.disturb(Disturbance(slip=True))
    scene.run(0.6)
    assert scene.rig.read_wrench().force == pytest.approx(np.zeros(3), abs=0.01)
    assert "slipped" in scene.said[-1].problem
    assert scene.layout.is_down(scene.box.pose)


@pytest.mark.parametrize(("aside", "seated"), [(0.003, True), (0.02, False)])
def test_the_chamfer_guides_a_box_in_and_the_rim_keeps_one_out(aside, seated):
    scene = Scene().pick_up()
    scene.rig.send_support(np.r_[9.81 * 2.0 * UP, 0, 0, 0])
    scene.move(scene.layout.fixture, (aside, 0, 0.08))
    scene.move(scene.layout.fixture, (aside, 0, -0.005))
    assert scene.grip(False) == Grip(False)
    assert scene.layout.is_seated(scene.box.pose) == seated
    assert not seated or scene.layout.measure_turn_error(scene.box.pose) < 0.02


def test_a_grasp_beside_the_box_fails_and_says_so():
    grip = Scene().grip(True)
    assert not grip.holding
    assert "nothing" in grip.problem
