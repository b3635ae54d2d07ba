"""Whatever is published on a topic is either refused at the door, or harmless to every stage."""

import contextlib
import copy
import dataclasses
import enum
import json
import math
import typing
from types import SimpleNamespace, UnionType

import numpy as np
import pytest
from closed_loop import ClosedLoop

from comanip import messages as m
from comanip.config import Config
from comanip.errors import ComanipError, InputError
from comanip.messages.checks import list_fields
from comanip.messages.encoding import Encoder
from comanip.messages.layout import Layout, read_layout
from comanip.messages.state import compute_state
from comanip.messages.topics import JOINTS, TOPICS

ARM = Config().load_arm()
ENCODER = Encoder(ARM)
STATE = compute_state(ARM, 1.5, ARM.ready, np.zeros(7))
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
ROUNDS = 60  # for each topic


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
            return pick((value[:0], value[:1], value[:-1], value[::-1], np.tile(value, 2)))
        changed, index = copy.copy(value), random.integers(len(value))
        changed[index] = spoil(value[index], random)
        return changed
    if isinstance(value, str) and value.startswith("{") and random.random() < 0.8:
        fields = json.loads(value)
        return json.dumps(fields | {pick(list(fields)): pick(JSON)})
    return pick({str: TEXTS, int: INTEGERS}.get(type(value), NUMBERS))


def publish_nonsense(kind, state, random):
    """What gets past the door, or None."""
    topic = TOPICS[kind]
    ros = spoil(topic.encode(ENCODER, make_example(kind, state)), random)
    with contextlib.suppress(InputError):
        return topic.decode(ros, ARM)


@pytest.mark.parametrize("kind", TOPICS, ids=lambda kind: kind.__name__)
def test_a_sound_message_passes_and_what_else_passes_can_be_sent_on(kind):
    topic, random = TOPICS[kind], np.random.default_rng(0)
    assert type(topic.decode(topic.encode(ENCODER, make_example(kind, STATE)), ARM)) is kind
    for _ in range(ROUNDS):
        if (message := publish_nonsense(kind, STATE, random)) and kind is not m.JointSample:
            topic.decode(topic.encode(ENCODER, message), ARM)
            assert "nan" not in repr(message) or kind is m.KnownGoals  # NaN: it has no orientation


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["sync", "handover"])
def test_nothing_that_passes_in_a_trial_ends_a_stage_or_spoils_a_command(task):
    random = np.random.default_rng(1)
    loop = ClosedLoop({"task.name": task, "task.strategy": "adaptive", "sim.arm": "ideal"})
    loop.run_to(m.Phase.LEADING if task == "handover" else m.Phase.ASSISTING)
    # These come last, since they end the trial.
    last = (m.Phase, m.Rest, m.JointSample, m.State, m.Fault)
    kinds = [kind for kind in TOPICS if kind not in last] * ROUNDS
    random.shuffle(kinds)
    for kind in kinds + [kind for kind in last for _ in range(ROUNDS)]:
        state, said = loop.pipeline.authority.state, []
        with contextlib.suppress(ComanipError):  # A node logs these, and goes on.
            if message := publish_nonsense(kind, state, random):
                said += loop.pipeline.send(message)
            said += loop.step()
        for output in said:
            if isinstance(output, m.Command):
                assert np.isfinite(Layout.of(output).pack(output)).all()
                assert abs(output.stamp) < 2**31


@pytest.mark.parametrize(
    "text", ['{"stamp": null, "solve_ms": 1}', '{"stamp": NaN, "solve_ms": 1}', '{"stamp": 1}']
)
def test_a_refusal_names_the_topic(text):
    with pytest.raises(InputError, match="comanip/solve cannot be used"):
        TOPICS[m.Solve].decode(ENCODER.text(text))


def test_a_stream_is_checked_as_strictly_as_a_single_message():
    layout = Layout.of(STATE)
    for index, name in enumerate(layout.names):
        numbers = layout.pack(STATE)
        numbers[index] = math.nan
        with pytest.raises(ValueError, match=name.partition("[")[0]):
            layout.unpack(1.5, numbers)


def test_a_stored_state_that_lacks_later_fields_takes_their_defaults():
    layout = Layout.of(STATE)
    known = layout.names.index("force[0]")
    older = read_layout(m.State, tuple(layout.names[:known]))
    for state in (
        older.unpack(1.5, layout.pack(STATE)[:known]),
        JOINTS.decode(JOINTS.encode(ENCODER, STATE), ARM),
    ):
        np.testing.assert_equal(dataclasses.asdict(state), dataclasses.asdict(STATE))
