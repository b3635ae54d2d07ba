"""The one check of a message that comes from outside. Anyone can publish on our topics.

A field's annotation says what it may hold, so a new message needs nothing here unless its fields
depend on each other. Each refusal is a ValueError that says what is wrong.
"""

import dataclasses
import functools
import math
import typing
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from comanip import messages as m
from comanip.arrays import Array

LARGEST_ELEMENT = 999.0  # of an array: beyond any place, speed, force or stiffness
LARGEST_NUMBER = 2.0**31 - 1e6  # of the others: ROS cannot hold a stamp much beyond it
MOST_ROWS = 10_000  # of a path, or of a list of goals
LONGEST_TEXT = 100_000  # characters

Message = TypeVar("Message")


@dataclass(frozen=True)
class Field:
    """`shape` is None unless it is an array. None in a shape is a length that the fields share."""

    name: str
    hint: Any
    shape: tuple[int | None, ...] | None
    limit: float  # of its numbers' size
    may_be_nan: bool


def list_fields(kind: type) -> dict[str, Field]:
    return _list_fields(kind)  # mypy refuses most classes as a cached function's argument


@functools.cache
def _list_fields(kind: type) -> dict[str, Field]:
    hints, fields = typing.get_type_hints(kind, include_extras=True), {}
    for field in dataclasses.fields(kind):
        hint = hints[field.name]
        is_annotated = typing.get_origin(hint) is Annotated
        hint, shape, *marks = typing.get_args(hint) if is_annotated else (hint, None)
        limit = LARGEST_ELEMENT if hint == Array else LARGEST_NUMBER
        limit = math.inf if field.default == math.inf else limit
        fields[field.name] = Field(field.name, hint, shape, limit, m.MAY_BE_NAN in marks)
    return fields


def check(message: Message) -> Message:
    """The same message, if its numbers are finite, of sane size, and in the right shapes."""
    if isinstance(message, m.JointSample):
        # StateEstimator checks the rest, since a bad sample must end in a Fault that says so.
        if abs(message.stamp) > LARGEST_NUMBER:
            raise ValueError(f"its stamp is over {LARGEST_NUMBER:.3g}")
        return message
    if not dataclasses.is_dataclass(message):
        return message
    lengths: set[int] = set()
    for field in list_fields(type(message)).values():
        value = getattr(message, field.name)
        if field.shape is not None:
            lengths |= find_free_lengths(field, value.shape)
        _check_size(field, value)
    if len(lengths) > 1 or max(lengths, default=0) > MOST_ROWS:
        raise ValueError(f"its lists need one length, up to {MOST_ROWS:,}, not {sorted(lengths)}")
    return check_sense(message)


def find_free_lengths(field: Field, shape: tuple[int, ...]) -> set[int]:
    """The lengths in this shape that the field leaves open. The others must be the field's."""
    wanted = field.shape or ()
    pairs = list(zip(wanted, shape, strict=False))
    if len(shape) != len(wanted) or any(fixed not in (None, length) for fixed, length in pairs):
        raise ValueError(f"its {field.name} has the shape {shape}, not {wanted}")
    return {length for fixed, length in pairs if fixed is None}


def check_sense(message: Message) -> Message:
    """What the annotations cannot say."""
    match message:
        case m.State() | m.Command() if abs(math.hypot(*message.orientation.tolist()) - 1) > 1e-3:
            raise ValueError("its orientation is not a unit quaternion")
        case m.KnownGoals() if (message.widths <= 0).any():
            raise ValueError("each goal needs a width above zero")
        case m.Guess() | m.Goal() if np.linalg.eigvalsh(message.covariance)[0] < -1e-9:
            raise ValueError("its covariance has a negative variance")
        case m.Path() if len(message.t) < 2 or (np.diff(message.t) <= 0).any():
            raise ValueError("it needs two points or more, at rising times")
        case m.GoalLikelihoods() if (message.values < 0).any():
            raise ValueError("a likelihood is negative: give likelihoods, not their logarithms")
        case m.Pace() if message.value < 0:
            raise ValueError("its value is negative")
    return message


def read_record(kind: type[Message], text: str) -> Message:
    """A message from its fields as a JSON object."""
    given, fields = from_json(text), list_fields(kind)
    if not isinstance(given, dict) or not given.keys() <= fields.keys():
        raise ValueError(f"it must be a JSON object with the keys {', '.join(fields)}")
    return kind(**{name: _convert(fields[name], value) for name, value in given.items()})


def _convert(field: Field, value: Any) -> Any:
    if field.hint == Array:
        return np.array(value, float)
    try:
        return _adapt(field.hint).validate_python(value)
    except ValidationError as error:
        raise ValueError(f"{field.name}: {error.errors()[0]['msg']}") from None


@functools.cache
def _adapt(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint)


def _find_largest(values: Array | float, may_be_nan: bool) -> float:
    if not isinstance(values, np.ndarray):
        return abs(values)
    sizes = np.abs(values)
    return (np.fmax if may_be_nan else np.maximum).reduce(sizes, axis=None, initial=0.0)


def _check_size(field: Field, value: Any) -> None:
    if isinstance(value, (tuple, list)):
        for item in value:
            _check_size(field, item)
    elif isinstance(value, str):
        if len(value) > LONGEST_TEXT or b"\0" in value.encode():
            raise ValueError(f"its {field.name} is not text of up to {LONGEST_TEXT:,} characters")
    elif isinstance(value, (float, int, np.ndarray)):
        largest = _find_largest(value, field.may_be_nan)
        if not largest <= field.limit:
            raise ValueError(f"its {field.name} is not finite, or is over {field.limit:.3g}")
