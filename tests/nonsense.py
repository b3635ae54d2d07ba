"""A sound message of any kind, and ways to spoil one."""

import copy
import dataclasses
import enum
import json
import math
import typing
from types import SimpleNamespace, UnionType

import numpy as np

from comanip import messages as m
from comanip.config import Config
from comanip.messages.checks import list_fields

ARM = Config().load_arm()
NUMBERS = (
    math.nan,
    math.inf,
    -math.inf,
    1e308,
    -1e300,
    1e12,
    998.0,
    -998.0,
    1e-320,
    0.0,
    -1.0,
    3.0,
)
INTEGERS = (0, -1, 2**31 - 1, -(2**31), 2**31 - 2 * 10**6)
TEXTS = ("", "?", "a:b", "x" * 200_000, "[" * 5000, "null", "{}", '{"self": 1}', '"\\ud800"')
JSON = (None, True, "text", "\0", "\ud800", [], [[]], [None] * 3, [1, [2]], {}, 10**400, *NUMBERS)


def make_value(hint):
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)[0]
    if isinstance(hint, UnionType):
        return make_value(typing.get_args(hint)[0])
    if typing.get_origin(hint) is tuple:
        return tuple(make_value(part) for part in typing.get_args(hint) if part is not ...)
    plain = {float: 0.02, int: 1, bool: False, str: "word"}
    return plain[hint] if hint in plain else next(iter(hint))


def make_example(kind, state):
    """A sound message of any kind, about the present moment."""
    if issubclass(kind, enum.Enum):
        return make_value(kind)
    rows = np.tile(state.position, (3, 1))
    special = {
        m.State: state,
        m.JointSample: m.JointSample(state.stamp + 0.004, ARM.joint_names, state.q, state.dq),
        m.Path: m.Path(state.stamp, np.array([0, 0.5, 1]), rows, 0 * rows, 0 * rows),
    }
    arrays = {(3,): state.position, (4,): state.orientation, (3, 3): 1e-4 * np.eye(3)}

    def fill(field):
        if field.shape is None:
            return state.stamp if field.name == "stamp" else make_value(field.hint)
        return arrays.get(field.shape, np.full([n or 2 for n in field.shape], 0.3))

    if kind in special:
        return special[kind]
    needed = [
        list_fields(kind)[field.name]
        for field in dataclasses.fields(kind)
        if field.default is field.default_factory is dataclasses.MISSING
    ]
    return kind(*map(fill, needed))


def spoil(value, random):
    """The same ROS message, but for one part, which holds anything that its ROS type allows."""

    def pick(options):
        return options[random.integers(len(options))]

    if isinstance(value, SimpleNamespace):
        name = pick(list(vars(value)))
        return SimpleNamespace(**vars(value) | {name: spoil(getattr(value, name), random)})
    if isinstance(value, (list, np.ndarray)):
        if not len(value) or (random.random() < 0.3 and len(value) != 36):  # 36 is a fixed size.
            return pick((value[:0], value[:1], value[:-1], value[::-1].copy(), np.tile(value, 2)))
        changed, index = copy.copy(value), random.integers(len(value))
        changed[index] = spoil(value[index], random)
        return changed
    if isinstance(value, str) and value.startswith('{"') and random.random() < 0.8:
        fields = json.loads(value)
        return json.dumps(fields | {pick(list(fields)): pick(JSON)})
    return pick({str: TEXTS, int: INTEGERS}.get(type(value), NUMBERS))
