"""Between a load and the force and torque that it weighs on the hand with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pinocchio as pin

from comanip.arrays import Array
from comanip.messages import NO_WRENCH, Load
from comanip.model import GRAVITY


def compute_weight(load: Load, orientation: Array) -> Array:
    """The force, and the torque about the tip, at this orientation of the hand."""
    if not (load.mass or any(load.moment.tolist())):
        return NO_WRENCH
    return np.array(express_weight(load.mass, load.moment.tolist(), orientation.tolist()))


def express_weight(mass: Any, moment: Sequence[Any], orientation: Sequence[Any]) -> list[Any]:
    """The same, from numbers or from symbols."""
    (a, b, c), (x, y, z, w) = moment, orientation
    along_x = a * (1 - 2 * (y * y + z * z)) + 2 * (b * (x * y - z * w) + c * (x * z + y * w))
    along_y = b * (1 - 2 * (x * x + z * z)) + 2 * (a * (x * y + z * w) + c * (y * z - x * w))
    return [0.0, 0.0, -GRAVITY * mass, -GRAVITY * along_y, GRAVITY * along_x, 0.0]


def identify_load(weight: Array, orientation: Array) -> Load:
    """The load that has this weight. Its centre is taken to be level with the tip."""
    moment = np.array((weight[4], -weight[3], 0.0)) / GRAVITY
    return Load(-float(weight[2]) / GRAVITY, moment @ pin.Quaternion(orientation).matrix())


def blend(one: Load, other: Load, share: float) -> Load:
    """The load that lies this share of the way from one to the other."""
    mass = one.mass + share * (other.mass - one.mass)
    return Load(mass, one.moment + share * (other.moment - one.moment))
