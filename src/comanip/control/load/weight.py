"""Between a load and the force and torque that it weighs on the hand with."""

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.messages import NO_WRENCH, Load
from comanip.model import GRAVITY


def compute_weight(load: Load, orientation: Array) -> Array:
    """The force, and the torque about the tip, at this orientation of the hand."""
    if not (load.mass or any(load.moment.tolist())):
        return NO_WRENCH
    x, y, _ = (pin.Quaternion(orientation).matrix() @ load.moment).tolist()
    return GRAVITY * np.array((0.0, 0.0, -load.mass, -y, x, 0.0))


def identify_load(weight: Array, orientation: Array) -> Load:
    """The load that has this weight. Its centre is taken to be level with the tip."""
    moment = np.array((weight[4], -weight[3], 0.0)) / GRAVITY
    return Load(-float(weight[2]) / GRAVITY, moment @ pin.Quaternion(orientation).matrix())


def blend(one: Load, other: Load, share: float) -> Load:
    """The load that lies this share of the way from one to the other."""
    mass = one.mass + share * (other.mass - one.mass)
    return Load(mass, one.moment + share * (other.moment - one.moment))
