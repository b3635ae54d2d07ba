"""The array types that every layer passes around, and the checks of a caller's arguments."""

import os
import reprlib
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from comanip.errors import InputError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Shape = tuple[int | None, ...]


def freeze(values: Array) -> Array:
    """The same array, made read-only."""
    values.setflags(write=False)
    return values


def check_array(name: str, values: ArrayLike, *shapes: Shape) -> Array:
    """An argument as finite floats in one of `shapes`, where None stands for any length.

    An array of floats is returned as it is, not copied.
    """
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiu":
            raise TypeError
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be {_describe(shapes)}, not {reprlib.repr(values)}."
        ) from None
    if array.shape not in shapes and not any(_fits(array.shape, shape) for shape in shapes):
        raise InputError(f"{name} must be {_describe(shapes)}, not {_describe((array.shape,))}.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds {array[~np.isfinite(array)][0]}. Give finite numbers.")
    return array.astype(float, copy=False)


def check_number(
    name: str, value: ArrayLike, *, above: float = -np.inf, at_least: float = -np.inf
) -> float:
    """An argument as one finite float within its bound."""
    number = float(check_array(name, value, ()))
    if number <= above or number < at_least:
        bound = f"over {above:g}" if number <= above else f"{at_least:g} or more"
        raise InputError(f"{name} is {number:g}, and must be {bound}.")
    return number


def check_path(path: object) -> Path:
    """An argument that names a file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the path of a file, not {reprlib.repr(path)}.")
    return Path(path)


def _fits(actual: tuple[int, ...], shape: Shape) -> bool:
    return len(actual) == len(shape) and all(
        wanted in (None, length) for length, wanted in zip(actual, shape, strict=True)
    )


def _describe(shapes: tuple[Shape, ...]) -> str:
    def describe(shape: Shape) -> str:
        lengths = " × ".join("n" if length is None else str(length) for length in shape)
        return f"{lengths} numbers" if shape else "one number"

    return " or ".join(map(describe, shapes))
