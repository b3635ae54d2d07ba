"""Runs a one-step function along a whole plan, in place."""

from collections.abc import Sequence
from typing import Any

import casadi as ca

from comanip.arrays import Array


class Sweep:
    """Binds arrays to a mapped function, which `run` calls without any copy and without the GIL.

    CasADi's serial map works through the arrays' rows in order. So a recursion is an output array
    that is an input array moved on by one row.
    """

    def __init__(
        self, function: ca.Function, inputs: Sequence[Array], outputs: Sequence[Array]
    ) -> None:
        self._arrays = (inputs, outputs)  # the buffer holds bare pointers into these
        self._buffer: Any  # CasADi's type stubs ask for sizes, which its buffers find themselves
        self._buffer, self.run = function.buffer()
        for index, array in enumerate(inputs):
            self._buffer.set_arg(index, array.data)
        for index, array in enumerate(outputs):
            self._buffer.set_res(index, array.data)

    def get_statistics(self) -> dict[str, Any]:
        """What a solver says about its last run."""
        return self._buffer.stats()
