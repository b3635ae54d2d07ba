"""Decoding in bulk, and thinning, change no result."""

import numpy as np
import pytest
from analysis.bag_making import JOINTS, START, in_order, load_encoder, move, wrenches, write_bag

from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags import sieve
from comanip.analysis.bags.recording import open_recording
from comanip.messages.topics import JOINT_STATE, WRENCH_TOPIC


def record_with_pauses():
    """Two reaches at 1 kHz, 3 s apart, with a gripper on the same topic and one bad sample."""
    encoder, noise, entries = load_encoder(), np.random.default_rng(0), []
    for t in np.arange(9000) / 1000:
        q = move(np.interp(t, (2, 3.6, 6, 7.5), (0, 1.6, 1.6, 3.1))) + noise.normal(0, 3e-6, 7)
        names, q = (["finger"], [0.04]) if t % 0.5 == 0.25 else (encoder.arm.joint_names, q)
        message = encoder.joint_state(START + t, names, np.where(t == 4.8, np.nan, q))
        entries.append((JOINTS, JOINT_STATE, START + t, message))
    return in_order(entries, wrenches(f"/{WRENCH_TOPIC}", [1.0, 2.0, 3.0], reaches=5))


@pytest.mark.parametrize("storage", ["mcap", "ros1"])
def test_trials_and_faults_are_those_of_decoding_every_message(tmp_path, monkeypatch, storage):
    def read():
        with open_recording(bag, ReplayOptions()) as recording:
            return list(recording.read_trials()), recording

    bag = write_bag(tmp_path / "a.bag", record_with_pauses(), storage)
    trials, sifted = read()
    monkeypatch.setattr(sieve, "decode_run", lambda *_: None)
    wanted, plain = read()
    assert sifted.samples == plain.samples == 9000 and len(trials) == len(wanted) == 2
    assert sifted.faults == plain.faults and "not finite" in "".join(sifted.faults)
    for ours, theirs in zip(trials, wanted, strict=True):
        assert len(ours.states) < len(theirs.states)
        assert (ours.stamp, ours.end) == pytest.approx((theirs.stamp, theirs.end), abs=0.0041)
        assert np.abs(ours.velocity).max() == pytest.approx(np.abs(theirs.velocity).max(), rel=5e-3)
        np.testing.assert_array_equal(ours.forces[-1].force, theirs.forces[-1].force)
