"""Between a load and the force and torque that it weighs on the hand with."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.messages import NO_WRENCH, Load

GRAVITY = 9.81  # m/s²


def compute_weight(load: Load, orientation: Array) -> Array:
    """The force, and the torque about the tip, at this orientation of the hand."""
    if not (load.mass or any(load.moment.tolist())):
        return NO_WRENCH
    x, y, _ = (pin.Quaternion(orientation).matrix() @ load.moment).tolist()
    return GRAVITY * np.array((0.0, 0.0, -load.mass, -y, x, 0.0))


def identify_load(support: Array, orientation: Array, stamp: float) -> Load:
    """The load that this force and torque hold up. Its centre is taken to be level with the tip."""
    moment = np.array((support[4], -support[3], 0.0)) / -GRAVITY
    return Load(float(support[2]) / GRAVITY, moment @ pin.Quaternion(orientation).matrix(), stamp)
