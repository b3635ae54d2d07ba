"""What a physics engine does for the rig: it turns joint torques into joint motion."""

import os
import sys
from typing import Protocol

from comanip.arrays import Array
from comanip.config import Config
from comanip.errors import SetupError
from comanip.model.arm import Arm
from comanip.sim.arms.true_arm import TrueArm
from comanip.sim.carry.layout import Box


class Physics(Protocol):
    """An arm under gravity, with joint friction, rotor inertia and its true load."""

    contact: Array  # the box's force on the hand, and its torque about the tip; changes in place

    @property
    def box(self) -> Box | None:
        """None in the empty scene."""

    def step(self, torque: Array) -> tuple[Array, Array]:
        """Advance by one step, and return the joints' positions and speeds, until the next."""

    def set_load(self, mass: float) -> None:
        """Change the true load, in kg."""

    def show_goal(self, position: Array) -> None: ...

    def close(self) -> None: ...


def check_screen(config: Config) -> None:
    screen = sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    if config.sim.view and not screen:
        raise SetupError("There is no screen for the window: set DISPLAY, or leave out --view.")


def start_physics(config: Config, arm: Arm, true_arm: TrueArm, load_mass: float) -> Physics:
    """The engine that `sim.physics` names, with the arm at rest in its ready pose."""
    check_screen(config)
    if config.sim.physics == "gazebo":
        from comanip.sim.arms.gazebo_physics import GazeboPhysics

        return GazeboPhysics(config, arm, true_arm, load_mass)
    from comanip.sim.arms.mujoco_physics import MujocoPhysics

    return MujocoPhysics(config, arm, true_arm, load_mass)
