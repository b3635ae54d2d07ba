"""Whatever is published on a topic is either refused at the door, or harmless to every stage."""

import contextlib
import dataclasses
import math

import numpy as np
import pytest
from closed_loop import ClosedLoop
from nonsense import ARM, make_example, spoil

from comanip import messages as m
from comanip.errors import ComanipError, InputError
from comanip.messages.encoding import Encoder
from comanip.messages.layout import Layout, read_layout
from comanip.messages.state import compute_state
from comanip.messages.topics import JOINTS, TOPICS

ENCODER = Encoder(ARM)
STATE = compute_state(ARM, 1.5, ARM.ready, np.zeros(7))
ROUNDS = 60  # for each topic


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
