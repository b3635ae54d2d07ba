"""The table, the fixture and the box in MuJoCo, with real contacts."""

import math

import mujoco
import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.model.arm import Arm
from comanip.sim.arms.scene import LOAD_COLOUR
from comanip.sim.carry.layout import BOX_SIZE, HANDLE, PLAY, TABLE_HEIGHT, Contents, Layout
from comanip.sim.people.intent import STEP

BOX = "comanip_box"
TABLE_CENTRE, TABLE_SIZE = 0.55, (0.55, 0.9, TABLE_HEIGHT)  # m ahead of the base; m
WALL_HEIGHT, WALL_THICKNESS = 0.012, 0.012  # m
CHAMFER_LENGTH, CHAMFER_SLOPE = 0.012, math.radians(30)  # m; from the vertical
HANDLE_SIZE = (0.04, 0.02, 2 * (HANDLE[2] - BOX_SIZE[2]) - 0.02)  # m
FRICTION = 0.3
CONTACT_TIME, GRIP_TIME = 0.005, 2 * STEP  # s, of MuJoCo's soft constraints
TABLE_COLOUR, FIXTURE_COLOUR = (0.72, 0.62, 0.5, 1.0), (0.2, 0.35, 0.6, 1.0)


def add_fixture_scene(spec: "mujoco.MjSpec", arm: Arm) -> None:
    layout = Layout(arm)
    table = layout.base * _at(TABLE_CENTRE, 0, TABLE_HEIGHT / 2)
    _add_block(spec.worldbody, table, TABLE_SIZE, TABLE_COLOUR)
    for side in range(4):
        distance, length = np.roll(BOX_SIZE[:2] + PLAY, side) * (0.5, 1)
        face = layout.fixture * _turned(0, side * math.pi / 2) * _at(distance, 0, 0)
        wall = face * _at(WALL_THICKNESS / 2, 0, WALL_HEIGHT / 2)
        _add_block(spec.worldbody, wall, (WALL_THICKNESS, length, WALL_HEIGHT), FIXTURE_COLOUR)
        slope = face * _at(0, 0, WALL_HEIGHT) * _turned(CHAMFER_SLOPE, 0)
        chamfer = slope * _at(WALL_THICKNESS / 2, 0, CHAMFER_LENGTH / 2)
        _add_block(
            spec.worldbody, chamfer, (WALL_THICKNESS, length, CHAMFER_LENGTH), FIXTURE_COLOUR
        )

    # `place` gives it its true inertia.
    box = spec.worldbody.add_body(
        name=BOX, mass=1.0, ipos=[0.01] * 3, inertia=[0.01] * 3, explicitinertial=True
    )
    box.add_freejoint(name=BOX, align=False)
    _add_block(box, _at(0, 0, BOX_SIZE[2] / 2), tuple(BOX_SIZE), LOAD_COLOUR)
    _add_block(box, _at(0, 0, BOX_SIZE[2] + HANDLE_SIZE[2] / 2), HANDLE_SIZE, LOAD_COLOUR)
    spec.add_equality(
        type=mujoco.mjtEq.mjEQ_WELD,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        name1=arm.tip_frame,
        name2=BOX,
        active=False,
        solref=[GRIP_TIME, 1.0],
        solimp=[0.99, 0.99, 0.001, 0.5, 2.0],
    )


class MujocoBox:
    """The fingers' grip is a weld."""

    def __init__(self, model: "mujoco.MjModel", data: "mujoco.MjData") -> None:
        self._model, self._data = model, data
        self._place, self._twist = data.joint(BOX).qpos, data.joint(BOX).qvel
        self._axes = data.body(BOX).xmat.reshape(3, 3)
        self._pulls, self._lever = np.zeros(model.nv), np.zeros((3, 3))
        self._held = False

    @property
    def pose(self) -> pin.SE3:
        return pin.XYZQUATToSE3(self._place[[0, 1, 2, 4, 5, 6, 3]])

    def place(self, contents: Contents, pose: pin.SE3) -> None:
        self.detach()
        body = self._model.body(BOX)
        body.mass[:], body.ipos[:] = contents.mass, contents.centre
        body.inertia[:] = contents.mass * (BOX_SIZE @ BOX_SIZE - BOX_SIZE**2) / 12
        mujoco.mj_setConst(self._model, mujoco.MjData(self._model))
        self._place[:], self._twist[:] = (*pose.translation, *_to_quaternion(pose)), 0.0

    def attach(self, tip: pin.SE3) -> None:
        anchor, turn = self.pose.actInv(tip).translation, _to_quaternion(tip.actInv(self.pose))
        self._model.eq_data[0, :11] = (*anchor, 0, 0, 0, *turn, 1.0)
        self._lever = pin.skew(anchor)
        self._data.eq_active[0] = self._held = True

    def detach(self) -> None:
        self._data.eq_active[0] = self._held = False

    def measure(self, wrench: Array) -> None:
        """Write its force on the hand, and its torque about the tip, in the last step."""
        if not self._held:
            wrench[:] = 0.0
            return
        weld = self._data.efc_force.copy()
        weld[6:] = 0.0  # The weld's rows come first.
        mujoco.mj_mulJacTVec(self._model, self._data, self._pulls, weld)
        # On the box: a force on the world's axes, and a torque about its origin on its own.
        force, torque = self._pulls[-6:-3], self._pulls[-3:]
        wrench[:3] = -force
        wrench[3:] = self._axes @ (self._lever @ (force @ self._axes) - torque)


def _add_block(
    body: "mujoco.MjsBody", pose: pin.SE3, size: tuple[float, ...], colour: tuple[float, ...]
) -> None:
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=np.array(size) / 2,
        pos=pose.translation,
        quat=_to_quaternion(pose),
        rgba=colour,
        friction=[FRICTION, 0.0, 0.0],
        solref=[CONTACT_TIME, 1.0],
    )


def _at(x: float, y: float, z: float) -> pin.SE3:
    return pin.SE3(np.eye(3), np.array([x, y, z], dtype=float))


def _turned(pitch: float, yaw: float) -> pin.SE3:
    return pin.SE3(pin.rpy.rpyToMatrix(0.0, pitch, yaw), np.zeros(3))


def _to_quaternion(pose: pin.SE3) -> Array:
    """In MuJoCo's order: w, x, y, z."""
    return np.roll(pin.SE3ToXYZQUAT(pose)[3:], 1)
