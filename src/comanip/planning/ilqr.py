"""The fast solver: iterative LQR on the mean, with the covariance handled by its adjoint."""

import math
import time
from collections.abc import Mapping

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.errors import PlanningError
from comanip.planning.sweep import Sweep


class Ilqr:
    """Improves `states` and `controls` in place. Every array is allocated once."""

    def __init__(self, kernels: Mapping[str, ca.Function], steps: int, inertias: Array) -> None:
        rollout, backward = kernels["rollout"], kernels["backward"]
        count = steps + 1

        def rows(width: int, extra: int = 0) -> Array:
            return np.zeros((count + extra, width))

        def rows_like(name: str, index: int, extra: int = 0) -> Array:
            return rows(kernels[name].nnz_in(index), extra)

        self._states, self._covariances = rows_like("rollout", 0, 1), rows_like("rollout", 1, 1)
        self.states, self.covariances = self._states[:-1], self._covariances[:-1]
        self.controls, self.hand = rows_like("rollout", 3), rows(rollout.nnz_out(4))
        self._old_states, self._old_controls = rows_like("rollout", 2), rows_like("rollout", 3)
        self._gains, self._stride, self._costs = rows_like("rollout", 4), rows(1), rows(2)
        self._parameters = rows_like("rollout", 6)
        bodies = np.tile(inertias, (count, 1))
        law = [self._old_states, self._old_controls, self._gains, self._stride]
        self._rollout = Sweep(
            rollout,
            [self.states, self.covariances, *law, self._parameters, bodies],
            [self._states[1:], self._covariances[1:], self.controls, self._costs, self.hand],
        )

        # A sweep only runs forwards, so the backward one works on reversed copies.
        self._values, adjoints = rows_like("backward", 0, 1), rows_like("backward", 1, 1)
        self._reversed = [rows_like("backward", index) for index in (2, 3, 4)]
        self._damping, self._reversed_gains = rows(1), rows_like("rollout", 4)
        self._reversed_parameters = rows_like("rollout", 6)
        self._backward = Sweep(
            backward,
            [
                self._values[:-1],
                adjoints[:-1],
                *self._reversed,
                self._damping,
                self._reversed_parameters,
                bodies,
            ],
            [self._values[1:], adjoints[1:], self._reversed_gains],
        )
        self.iterations = 0

    def _roll(self, stride: float) -> float:
        self._stride.fill(stride)
        self._rollout.run()
        return float(self._costs[:, 0].sum())

    def solve(self, rows: np.ndarray, state: Array, controls: Array, until: float) -> float:
        self._parameters.reshape(-1)[:] = rows.view(float)
        self._reversed_parameters[:] = self._parameters[::-1]
        self._states[0] = state
        self._old_controls[:] = controls
        self._gains.fill(0.0)
        self._old_states.fill(0.0)
        cost, mu = self._roll(0.0), 0.0
        for self.iterations in range(1, 100):
            if time.perf_counter() > until:
                raise PlanningError("The solve passed its deadline.")
            self._old_states[:], self._old_controls[:] = self.states, self.controls
            for copy, array in zip(self._reversed, (self.states, self.covariances, self.controls)):
                copy[:] = array[::-1]
            self._damping[:] = mu
            self._backward.run()
            self._gains[:] = self._reversed_gains[::-1]
            expected = -self._values[-1, -1] / 2
            stride = 1.0
            for _ in range(8):
                new = self._roll(stride)
                if new < cost:
                    break
                stride *= 0.4
            else:
                new = self._roll(0.0)
            cost = new
            if expected < 1e-4 and mu < 1:
                break
            mu = max(mu * 5, 1e-3) if stride < 0.3 else mu / 5
        return cost
