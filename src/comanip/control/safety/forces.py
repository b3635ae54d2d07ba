"""Forces on the hand, judged from its motion. The robot's own wrench is too unreliable."""

import numpy as np

from comanip.arrays import Array
from comanip.messages import State
from comanip.model.arm import Arm

GRAVITY = 9.81


def compute_hand_inertia(arm: Arm, q: Array) -> Array:
    """The 3×3 mass, in kg, that a person feels while the orientation is held."""
    jacobian = arm.jacobian(q)
    mobility = jacobian @ np.linalg.solve(arm.mass_matrix(q), jacobian.T)
    return np.linalg.pinv(mobility, rcond=1e-6, hermitian=True)[:3, :3]


def compute_mean_force(inertia: Array, damping: float, before: State, after: State) -> Array:
    """The mean force, in N, that explains the motion between two states. Friction hides in it."""
    momentum = inertia @ (after.velocity - before.velocity)
    drag = damping * (after.position - before.position)
    return (momentum + drag) / (after.stamp - before.stamp)


def explain_load(upward_force: float) -> str:
    """What to tell the operator about a limp arm that sinks or rises by itself."""
    motion, error = ("rises", "less") if upward_force > 0 else ("sinks", "more")
    mass = max(abs(upward_force) / GRAVITY, 0.1)
    return (
        f"The arm {motion} by itself, as if the payload weighed roughly {mass:.1f} kg {error} than "
        "declared. Make the load match robot.payload_mass, or correct that and restart; then arm "
        "again."
    )
