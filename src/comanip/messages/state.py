"""The hand's state from the joints'."""

from typing import TYPE_CHECKING

from comanip.arrays import Array
from comanip.messages import State

if TYPE_CHECKING:
    from comanip.model.arm import Arm


def compute_state(
    arm: "Arm", stamp: float, q: Array, dq: Array, jacobian: Array | None = None
) -> State:
    position, orientation = arm.hand_pose(q, check=False)
    twist = (arm.jacobian(q, check=False) if jacobian is None else jacobian) @ dq
    return State(stamp, q, dq, position, orientation, twist[:3], twist[3:])
