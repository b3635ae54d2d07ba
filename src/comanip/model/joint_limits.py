"""How fast each joint may move where it is. Past that, the robot stops in a reflex."""

from types import ModuleType
from typing import Any

import numpy as np

from comanip.model.arm import Arm
from comanip.model.description import parse_description

SUDDEN = 1e6  # rad/s², for a joint that may keep its full speed up to its stop
# libfranka's figures, for an FR3 whose description has none: each joint's lower and upper end in
# rad, speed offset in rad/s, and deceleration in rad/s².
FR3 = (
    (-2.7501, 2.7501, 0.30, 6.0),
    (-1.7918, 1.7918, 0.20, 2.585),
    (-2.9065, 2.9065, 0.20, 3.5),
    (-3.0481, -0.1458, 0.30, 4.0),
    (-2.8101, 2.8101, 0.35, 17.0),
    (0.54092, 4.5205, 0.35, 5.5),
    (-3.0196, 3.0196, 0.35, 17.0),
)


class JointLimits:
    """Towards an end, a joint may move at √(2 · deceleration · distance) − offset at most."""

    def __init__(self, arm: Arm) -> None:
        joints = {
            joint.get("name"): joint for joint in parse_description(arm.urdf).findall("joint")
        }
        is_fr3 = len(arm.joint_names) == len(FR3) and "fr3" in arm.joint_names[0]
        rows = []
        for index, name in enumerate(arm.joint_names):
            ends = arm.lower[index], arm.upper[index]
            if (stated := joints[name].find("position_based_velocity_limits")) is not None:
                offset = float(stated.get("velocity_offset", 0))
                rows.append((*ends, offset, float(stated.get("deceleration_limit", SUDDEN))))
            else:
                rows.append(FR3[index] if is_fr3 else (*ends, 0.0, SUDDEN))
        self.lower, self.upper, self.offset, self.deceleration = np.array(rows).T.copy()
        self.max_speed = arm.max_speed

    def compute_speed_range(self, q: Any, library: ModuleType = np) -> tuple[Any, Any]:
        """The lowest (≤ 0) and highest (≥ 0) speeds, in rad/s. For symbols, `library` is casadi."""

        def towards(distance: Any) -> Any:
            speed = library.sqrt(library.fmax(distance * (2 * self.deceleration), 1e-12))
            return library.fmin(library.fmax(speed - self.offset, 0.0), self.max_speed)

        return -towards(q - self.lower), towards(-q + self.upper)
