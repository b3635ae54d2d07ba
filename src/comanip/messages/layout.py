"""A stamped message of numbers as one vector, in which form a stream is sent, read and checked."""

import functools
import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.messages.checks import (
    LARGEST_ELEMENT,
    LARGEST_NUMBER,
    check,
    check_sense,
    find_free_lengths,
    list_fields,
)


class Layout:
    """Where each field but the stamp lies in the vector. `sizes` says how many numbers each has."""

    def __init__(self, kind: type, sizes: Mapping[str, int]) -> None:
        fields = list_fields(kind)
        self.kind = kind
        self.names: list[str] = []
        self._places: list[tuple[str, slice | int]] = []
        self._scalars: dict[str, type] = {}
        self._unbounded: list[int] = []  # numbers that may be infinite
        lengths: set[int] = set()
        for name, size in sizes.items():
            field, first = fields.get(name), len(self.names)
            if field is None:
                raise ValueError(f"there is no field {name!r}")
            if field.shape is None and size == 1:
                self.names.append(name)
                self._places.append((name, first))
                self._scalars[name] = field.hint
            else:
                lengths |= find_free_lengths(field, (size,))
                self.names += [f"{name}[{index}]" for index in range(size)]
                self._places.append((name, slice(first, first + size)))
            if field.limit == math.inf:
                self._unbounded += range(first, first + size)
        if len(lengths) > 1:
            raise ValueError(f"its lists need one length, not {sorted(lengths)}")

    @classmethod
    def of(cls, message: Any) -> "Layout":
        names = [name for name in list_fields(type(message)) if name != "stamp"]
        return cls(type(message), {name: np.size(getattr(message, name)) for name in names})

    def pack(self, message: Any) -> list[float]:
        values: list[float] = []
        for name, _ in self._places:
            value = getattr(message, name)
            values += [float(value)] if name in self._scalars else value.tolist()
        return values

    def mark(self, stamp: float, numbers: Array) -> Any:
        """A message that holds just these numbers, whatever types its fields should have."""
        return self.kind(stamp=stamp, **{name: numbers[place] for name, place in self._places})

    def build(self, stamp: float, values: list[float]) -> Any:
        numbers, scalars = np.array(values), self._scalars
        fields = {
            name: scalars[name](values[place]) if name in scalars else numbers[place]
            for name, place in self._places
        }
        return self.kind(stamp=stamp, **fields)

    def unpack(self, stamp: float, values: list[float]) -> Any:
        """As `check(build(…))`, at a tenth of the cost for a sound message."""
        message, bounded = self.build(stamp, values), values.copy()
        for index in self._unbounded:
            bounded[index] = min(abs(values[index]), 1.0)  # NaN stays
        is_sane = abs(stamp) <= LARGEST_NUMBER and math.hypot(*bounded) <= LARGEST_ELEMENT
        return check_sense(message) if is_sane else check(message)


@functools.lru_cache(maxsize=4)
def read_layout(kind: type, names: tuple[str, ...]) -> Layout:
    """From each number's name, so that a field which an older bag lacks takes its default."""
    layout = Layout(kind, Counter(name.partition("[")[0] for name in names))
    if tuple(layout.names) != names:
        raise ValueError("its names are out of order")
    return layout
