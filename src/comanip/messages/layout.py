"""A stamped message of numbers as one vector, in which form a stream is sent, read and checked."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from comanip.arrays import Array
from comanip.messages.checks import (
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
        limits, lengths = [], set[int]()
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
            limits += [field.limit] * size
        if len(lengths) > 1:
            raise ValueError(f"its lists need one length, not {sorted(lengths)}")
        self._limits = np.array(limits)

    @classmethod
    def of(cls, message: Any) -> "Layout":
        names = [name for name in list_fields(type(message)) if name != "stamp"]
        return cls(type(message), {name: np.size(getattr(message, name)) for name in names})

    def pack(self, message: Any) -> Array:
        numbers = np.empty(len(self.names))
        for name, place in self._places:
            numbers[place] = getattr(message, name)
        return numbers

    def split(self, numbers: Array) -> dict[str, Any]:
        return {name: numbers[place] for name, place in self._places}

    def build(self, stamp: float, numbers: Array) -> Any:
        values = self.split(numbers)
        for name, kind in self._scalars.items():
            values[name] = kind(values[name])
        return self.kind(stamp=stamp, **values)

    def unpack(self, stamp: float, numbers: Array) -> Any:
        """As `check(build(…))`, at a tenth of the cost for a sound message."""
        message = self.build(stamp, numbers)
        is_sane = abs(stamp) <= LARGEST_NUMBER and (np.abs(numbers) <= self._limits).all()
        return check_sense(message) if is_sane else check(message)


@functools.lru_cache(maxsize=4)
def read_layout(kind: type, names: tuple[str, ...]) -> Layout:
    """From each number's name, so that a field which an older bag lacks takes its default."""
    layout = Layout(kind, Counter(name.partition("[")[0] for name in names))
    if tuple(layout.names) != names:
        raise ValueError("its names are out of order")
    return layout
