"""The arm in Gazebo Harmonic, which runs in a process of its own."""

import json
import logging
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.config import Config
from comanip.errors import SetupError
from comanip.model import GRAVITY
from comanip.model.arm import Arm
from comanip.sim.arms.gazebo_env import find_gazebo, make_environment
from comanip.sim.arms.hand import Hand
from comanip.sim.arms.true_arm import TrueArm
from comanip.sim.carry.plain_box import LEFT_OUT, PlainBox
from comanip.sim.gazebo_world import write_world
from comanip.sim.people.intent import STEP

log = logging.getLogger(__name__)

SERVER = Path(__file__).with_name("gazebo_server.py")
STICKING_RATE = 200.0  # rad/s: the frequency of a joint on the spring that makes it stick


class GazeboPhysics:
    """Gazebo's joints have no rotor inertia, so their implicit damping stands in for it.

    A damping of I/h gives the torque −I v'/h at the step's new speed v'. Adding I v/h at the old
    speed leaves −I a. Gazebo's own friction would act on the links alone, so it is a torque here:
    that of a stiff spring that slips.
    """

    def __init__(self, config: Config, arm: Arm, true_arm: TrueArm, load_mass: float) -> None:
        load_radius, view = config.robot.payload_radius, config.sim.view
        has_box = config.sim.scene == "fixture"
        prefix = find_gazebo()
        self._arm, self._built_mass = arm, load_mass
        self._hand = Hand(arm)
        self.box = PlainBox(self._hand) if has_box else None
        self.contact = np.zeros(6)
        if has_box:
            log.warning("Gazebo plays the weighing and the carrying, and leaves out %s.", LEFT_OUT)
        self._goal = self._hand.position
        self._rotor_gain = true_arm.rotor_inertia / STEP
        self._friction = true_arm.joint_friction
        inertia = true_arm.compute_mass_matrix(arm, arm.ready)
        self._sticking_damping = STICKING_RATE / np.diag(np.linalg.inv(inertia))
        self._sticking = np.zeros(len(arm.ready))  # N·m, of that spring
        self._extra_weight = 0.0
        self._folder = tempfile.TemporaryDirectory(prefix="comanip-gazebo-")
        folder = Path(self._folder.name)
        self._log = folder / "log"
        world, window = write_world(folder, arm, true_arm, load_mass, load_radius, view)
        holding = zip(arm.ready, self._hand.gravity, strict=True)
        self._answers, answering = os.pipe()
        setup = {
            "world": str(world),
            "window": str(window),
            "view": view,
            "joints": dict(zip(arm.joint_names, holding, strict=True)),
            "answers": answering,
        }
        with self._log.open("wb") as output:
            self._server = subprocess.Popen(
                [prefix / "bin" / "python3", "-I", SERVER, json.dumps(setup)],
                env=make_environment(prefix),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[answering],
                start_new_session=True,  # so that it ends when we do, and not at Ctrl-C
            )
        os.close(answering)
        self._read_joints()

    def step(self, torque: Array) -> tuple[Array, Array]:
        dq = self._dq
        most, drag = self._friction, self._sticking_damping * dq
        self._sticking = np.clip(self._sticking + STICKING_RATE * STEP * drag, -most, most)
        friction = np.clip(self._sticking + drag, -most, most)
        torque = torque + self._rotor_gain * dq - friction
        if self._extra_weight or self.box:
            self._hand.move(self._q, dq)
            if self.box:
                self.box.measure(self.contact)
            torque += (self._weigh_down() + self.contact) @ self._hand.jacobian
        assert self._server.stdin is not None
        try:
            self._server.stdin.write(torque.tobytes() + self._goal.tobytes())
        except BrokenPipeError:
            raise self._explain_end() from None
        self._read_joints()
        return self._q, self._dq

    def set_load(self, mass: float) -> None:
        """Only the weight changes: Gazebo cannot change a link's inertia while it runs."""
        self._extra_weight = GRAVITY * (mass - self._built_mass)

    def show_goal(self, position: Array) -> None:
        self._goal = position

    def close(self) -> None:
        if self._server.returncode is None:
            os.killpg(self._server.pid, signal.SIGKILL)
            self._server.communicate()
            os.close(self._answers)
            self._folder.cleanup()

    def _weigh_down(self) -> Array:
        weight = np.array([0.0, 0.0, -self._extra_weight])
        moment = pin.skew(self._hand.rotation @ self._arm.payload.centre) @ weight
        return np.concatenate([weight, moment])

    def _read_joints(self) -> None:
        count = len(self._arm.ready)
        answer = np.frombuffer(os.read(self._answers, 16 * count)).copy()
        if not len(answer):
            raise self._explain_end()
        self._q, self._dq = answer[:count], answer[count:]

    def _explain_end(self) -> SetupError:
        last_words = "\n".join(self._log.read_text(errors="replace").splitlines()[-8:])
        self.close()
        return SetupError(f"Gazebo ended unexpectedly.\n{last_words}".strip())
