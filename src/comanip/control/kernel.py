"""A part of a control cycle, or of the simulation's step, as one compiled function on named values.

A few dozen small NumPy operations would take ten times as long, and more in a node that has slept.
"""

import functools
import hashlib
from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import casadi as ca
import numpy as np

from comanip.arrays import Array
from comanip.planning.compiler import load_functions

_SOURCES = (
    "control/kernel.py",
    "control/estimation/*.py",
    "control/load/weight.py",
    "sim/arms/*.py",
    "sim/laws/*.py",
)
_functions: dict[str, ca.Function] = {}


class Kernel:
    """`step` turns symbols for the values before a run into expressions for those after it.

    It can also read `given`, arrays that others keep up to date in place. `constants` must differ
    wherever the expressions of one name do.
    """

    def __init__(
        self,
        name: str,
        constants: str,
        step: Callable[[SimpleNamespace], None],
        sizes: Mapping[str, int],
        **given: Array,
    ) -> None:
        ends = list(accumulate(sizes.values(), initial=0))
        self.places = {key: slice(*span) for key, span in zip(sizes, pairwise(ends), strict=True)}
        self.vector, self._next = np.zeros((2, ends[-1]))
        self.values = SimpleNamespace(**{k: self.vector[place] for k, place in self.places.items()})
        self._given = given
        all_sizes = {**sizes, **{key: len(array) for key, array in given.items()}}

        def build() -> ca.Function:
            before = {key: ca.SX.sym(key, size) for key, size in all_sizes.items()}
            v = SimpleNamespace(**before)
            step(v)
            inputs = [ca.vertcat(*(before[key] for key in sizes)), *(before[key] for key in given)]
            after = ca.densify(ca.vertcat(*(getattr(v, key) for key in sizes)))
            return ca.Function(name, inputs, [after], {"cse": True})

        identity = f"{name}{constants}{all_sizes}{_digest_sources()}"
        if identity not in _functions:
            _functions[identity] = load_functions({name: build}, identity, f"a step ({name})")[name]
        self._buffer: Any  # its stubs declare other arguments than it takes
        self._buffer, self._run = _functions[identity].buffer()
        for index, array in enumerate((self.vector, *given.values())):
            self._buffer.set_arg(index, array.data)
        self._buffer.set_res(0, self._next.data)

    def run(self) -> None:
        self._run()
        self.vector[:] = self._next

    def set(self, **values: Any) -> None:
        for name, value in values.items():
            getattr(self.values, name)[:] = value


@functools.cache
def _digest_sources() -> str:
    files = sorted(file for pattern in _SOURCES for file in Path(__file__).parents[1].glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
