"""The arm in MuJoCo."""

import threading
from xml.etree import ElementTree

import mujoco
import numpy as np
from numpy.typing import NDArray

from comanip.arrays import Array
from comanip.config import Config
from comanip.errors import InputError
from comanip.model.arm import Arm
from comanip.sim.arms.scene import (
    FLOOR_COLOUR,
    GOAL_COLOUR,
    GOAL_RADIUS,
    LEAST_MASS,
    LOAD_LINK,
    build_scene,
)
from comanip.sim.arms.true_arm import TrueArm
from comanip.sim.carry.mujoco_box import MujocoBox, add_fixture_scene
from comanip.sim.people.intent import STEP

FRAME_STEPS = 20  # between two frames of the window
CLOSING_TIME = 5.0  # s
# With MuJoCo's usual soft constraint, a joint creeps under a torque that is below its friction.
STICKING_REFERENCE, STICKING_IMPEDANCE = (2 * STEP, 1.0), 0.9999
SKY = (0.85, 0.88, 0.92)


class MujocoPhysics:
    def __init__(self, config: Config, arm: Arm, true_arm: TrueArm, load_mass: float) -> None:
        load_radius, view = config.robot.payload_radius, config.sim.view
        has_box = config.sim.scene == "fixture"
        self._model = _compile(arm, load_mass, load_radius, has_box)
        joints = slice(len(arm.ready))  # the box's come after the arm's
        self._model.dof_armature[joints] = true_arm.rotor_inertia
        self._model.dof_frictionloss[joints] = true_arm.joint_friction
        self._model.dof_damping[joints] = true_arm.joint_damping
        self._model.dof_solref[:] = STICKING_REFERENCE
        self._model.dof_solimp[:, :2] = STICKING_IMPEDANCE
        self._data = mujoco.MjData(self._model)
        self._data.qpos[joints] = arm.ready
        self._q, self._dq = self._data.qpos[joints], self._data.qvel[joints]
        self._torque = self._data.qfrc_applied[joints]
        self.box = MujocoBox(self._model, self._data) if has_box else None
        self.contact = np.zeros(6)
        self._load_radius = load_radius
        self._base = arm.base_placement[:3, 3]
        self.set_load(load_mass)
        self.show_goal(arm.hand_pose(arm.ready)[0])
        self._steps = 0
        self._window = self._open_window() if view else None

    def step(self, torque: Array) -> tuple[Array, Array]:
        self._torque[:] = torque
        mujoco.mj_step(self._model, self._data)
        if self.box:
            self.box.measure(self.contact)
        self._steps += 1
        if self._window and self._steps % FRAME_STEPS == 0 and self._window.is_running():
            self._window.sync()
        return self._q, self._dq

    def set_load(self, mass: float) -> None:
        load = self._model.body(LOAD_LINK)
        load.mass[:] = max(mass, LEAST_MASS)
        load.inertia[:] = 0.4 * load.mass * self._load_radius**2
        self._model.geom_rgba[load.geomadr, 3] = float(mass > 0)
        mujoco.mj_setConst(self._model, mujoco.MjData(self._model))

    def show_goal(self, position: Array) -> None:
        self._data.mocap_pos[0] = position

    def render(self, width: int = 960, height: int = 720) -> NDArray[np.uint8]:
        """An RGB still. Without a screen, set MUJOCO_GL=egl before Python starts."""
        self._model.vis.global_.offwidth, self._model.vis.global_.offheight = width, height
        mujoco.mj_forward(self._model, self._data)
        camera = mujoco.MjvCamera()
        self._aim(camera)
        with mujoco.Renderer(self._model, height, width) as renderer:
            renderer.update_scene(self._data, camera)
            return renderer.render()

    def close(self) -> None:
        if self._window:
            self._window.close()
            # At exit the viewer shuts GLFW down, which hangs if its thread is still drawing.
            for thread in self._window_threads:
                thread.join(CLOSING_TIME)

    def _open_window(self) -> "mujoco.viewer.Handle":
        import mujoco.viewer

        others = set(threading.enumerate())
        window = mujoco.viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._window_threads = set(threading.enumerate()) - others
        self._aim(window.cam)
        return window

    def _aim(self, camera: "mujoco.MjvCamera") -> None:
        camera.lookat[:] = self._base + np.array([0.25, 0.0, 0.42])
        camera.distance, camera.azimuth, camera.elevation = 1.4, 130.0, -18.0


def _compile(arm: Arm, load_mass: float, load_radius: float, has_box: bool) -> "mujoco.MjModel":
    robot = build_scene(arm, load_mass, load_radius)
    ElementTree.SubElement(
        ElementTree.SubElement(robot, "mujoco"),
        "compiler",
        fusestatic="false",
        discardvisual="false",
        balanceinertia="true",
        inertiafromgeom="false",
    )
    try:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
        spec.option.timestep = STEP
        if has_box:
            add_fixture_scene(spec, arm)
        else:
            spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
        spec.visual.headlight.ambient = [0.45] * 3
        world = spec.worldbody
        world.add_light(pos=[1, -1, 3], dir=[-0.3, 0.3, -1], diffuse=[0.4] * 3)
        sky = mujoco.mjtTexture.mjTEXTURE_SKYBOX, mujoco.mjtBuiltin.mjBUILTIN_FLAT
        spec.add_texture(
            name="sky", type=sky[0], builtin=sky[1], rgb1=SKY, rgb2=SKY, width=8, height=48
        )
        world.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], rgba=FLOOR_COLOUR)
        world.add_body(name="comanip_goal", mocap=True).add_geom(
            size=[GOAL_RADIUS, 0, 0], rgba=GOAL_COLOUR, contype=0, conaffinity=0
        )
        return spec.compile()
    except ValueError as error:
        raise InputError(
            f"MuJoCo cannot simulate the arm: {error}. Give every moving link of the URDF a mass "
            "and an inertia."
        ) from error
