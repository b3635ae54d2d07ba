"""The numbers that make one problem differ from another, as arrays and as CasADi symbols.

None of them is compiled in, so a new motor model, payload or limit needs no new code. Cartesian
values are in the reach's frame: from `origin`, along the rows of `axes`.
"""

import functools
from types import SimpleNamespace

import casadi as ca
import numpy as np

from comanip.model.symbolic import INERTIAS_PER_JOINT


def _fields(names: str, *shape: int) -> list[tuple[str, type, tuple[int, ...]]]:
    return [(name, float, shape) for name in names.split()]


# What differs from step to step. `before` is the time since the last knot. `strain` multiplies
# effort and noise while force builds up. `grace` falls from 1 to 0 while a start that is too fast
# comes back within the limits. `last` and `observed` are 1 at the end, and at the state that the
# paper's estimator has measured.
ROW_LAYOUT = np.dtype(_fields("t before kept strain grace reward_weight last observed"))


@functools.cache
def shared_layout(joints: int) -> np.dtype:
    """What is the same in every step. `after` is the time to the next knot."""
    return np.dtype(
        _fields("after damping noise sideways_noise feedback_rate discount_time rise_time")
        + _fields("density_reward scale resting observed_t max_hand_speed hand_overspeed outside")
        + _fields("effort_weight smooth_weight posture_weight tilt_weight limit_weight")
        + _fields("origin goal start_velocity earlier_travel earlier_velocity", 3)
        + _fields("target axes held_axes", 3, 3)
        + _fields("start_q start_dq lower upper range_margin max_speed overspeed", joints)
        + _fields("braking speed_offset max_torque observed_q observed_dq", joints)
        + _fields("inertias", joints * INERTIAS_PER_JOINT)
    )


class Given(SimpleNamespace):
    """One symbol per field of the two layouts. `row` and `shared` are the whole vectors."""

    def __init__(self, joints: int) -> None:
        self._places: dict[str, list[int]] = {}
        self.row = self._declare("row", ROW_LAYOUT)
        self.shared = self._declare("shared", shared_layout(joints))

    def replace(self, vector: ca.SX, **fields: ca.SX) -> ca.SX:
        """`row` or `shared`, with other values in some of its fields."""
        vector = ca.SX(vector)
        for name, value in fields.items():
            vector[self._places[name]] = ca.vec(ca.densify(value))
        return vector

    def function(self, name: str, inputs: list[ca.SX], outputs: list[ca.SX]) -> ca.Function:
        """A function of the inputs and, last, the row and the shared numbers."""
        return ca.Function(name, [*inputs, self.row, self.shared], outputs, {"cse": True})

    def _declare(self, title: str, layout: np.dtype) -> ca.SX:
        vector = ca.SX.sym(title, layout.itemsize // 8)
        for name, place in vars(by_name(np.arange(vector.numel(), dtype=float), layout)).items():
            self._places[name] = place.astype(int).T.ravel().tolist()
            entries = vector[self._places[name]]
            setattr(self, name, entries.reshape((3, 3)) if place.ndim == 2 else entries)
        return vector


def repeat(function: ca.Function, count: int) -> ca.Function:
    """A step's function along a whole plan. Every step gets the same shared numbers."""
    is_shared = [False] * (function.n_in() - 1) + [True]
    mapped = function.map(count, is_shared, [False] * function.n_out())
    # CasADi may wrap the map in a function that copies the outputs, which breaks a recursion.
    return mapped if mapped.class_name() == "MapSum" else mapped.find_functions(0)[0]


def by_name(values: np.ndarray, layout: np.dtype) -> SimpleNamespace:
    """Views into an array of floats whose last axis has the layout. Write with `[...] =`."""
    records = values.view(layout)[..., 0]
    return SimpleNamespace(**{name: records[name] for name in layout.names or ()})
