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


@functools.cache
def row_layout(joints: int) -> np.dtype:
    """What one step depends on."""
    return np.dtype(
        # `before` and `after` are the times to the neighbouring knots. `strain` multiplies effort
        # and noise while force builds up. `grace` falls from 1 to 0 while a start that is too fast
        # comes back within the limits. `last` and `observed` are 1 at the end, and at the state
        # that the paper's estimator has measured.
        _fields("t before after kept strain grace reward_weight last observed")
        # The rest is the same in every step.
        + _fields("damping noise sideways_noise feedback_rate discount_time rise_time")
        + _fields("density_reward scale resting observed_t max_hand_speed hand_overspeed")
        + _fields("effort_weight smooth_weight posture_weight tilt_weight limit_weight")
        + _fields("origin goal start_velocity earlier_travel earlier_velocity", 3)
        + _fields("target axes held_axes", 3, 3)
        + _fields("start_q start_dq lower upper range_margin max_speed overspeed", joints)
        + _fields("max_torque observed_q observed_dq", joints)
        + _fields("inertias", joints * INERTIAS_PER_JOINT)
    )


class Given(SimpleNamespace):
    """One symbol per field of the layout. `row` is the whole vector."""

    def __init__(self, joints: int) -> None:
        layout = row_layout(joints)
        self.row = ca.SX.sym("row", layout.itemsize // 8)
        places = by_name(np.arange(self.row.numel(), dtype=float), layout)
        self._places = {name: x.astype(int).T.ravel().tolist() for name, x in vars(places).items()}
        for name, place in vars(places).items():
            entries = self.row[self._places[name]]
            setattr(self, name, entries.reshape((3, 3)) if place.ndim == 2 else entries)

    def replace(self, **fields: ca.SX) -> ca.SX:
        """The whole vector, with other values in some fields."""
        row = ca.SX(self.row)
        for name, value in fields.items():
            row[self._places[name]] = ca.vec(ca.densify(value))
        return row

    def function(self, name: str, inputs: list[ca.SX], outputs: list[ca.SX]) -> ca.Function:
        """A function of the inputs and, last, the row."""
        return ca.Function(name, [*inputs, self.row], outputs, {"cse": True})


def by_name(values: np.ndarray, layout: np.dtype) -> SimpleNamespace:
    """Views into an array of floats whose last axis has the layout. Write with `[...] =`."""
    records = values.view(layout)[..., 0]
    return SimpleNamespace(**{name: records[name] for name in layout.names or ()})
