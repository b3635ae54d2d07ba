"""Runs a one-step function along a whole plan, in place."""

from collections.abc import Sequence

import casadi as ca
import numpy as np

from comanip.arrays import Array


class Sweep:
    """Calls `function` on row 0 of each array, then on row 1, and so on, without any copy.

    CasADi's serial map works through the rows in order. So a recursion is an output array that is
    an input array moved on by one row, and the number of steps needs no code of its own.
    """

    def __init__(
        self, function: ca.Function, inputs: Sequence[np.ndarray], outputs: Sequence[Array]
    ) -> None:
        self._arrays = (inputs, outputs)  # the buffer holds bare pointers into these
        self._buffer, self.run = function.map(len(inputs[0]), "serial").buffer()
        for index, array in enumerate(inputs):
            self._buffer.set_arg(index, array.view(float).data)
        for index, array in enumerate(outputs):
            self._buffer.set_res(index, array.data)
