import re

import numpy as np
import pandas as pd
import pytest

from comanip.config import load_config
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import Fault, JointSample, Onset, Rest, State

CONFIG = load_config()
ARM = CONFIG.load_arm()


def estimate(samples, config=CONFIG):
    estimator = StateEstimator(config.load_arm(), config, config.load_profile())
    return [output for sample in samples for output in estimator.handle(sample)]


def of(kind, messages):
    return [message for message in messages if isinstance(message, kind)]


def reach(rate=1000, start=0.0):
    """Rest, a minimum-jerk turn of the first joint from 0.5 s to 1.3 s, and rest."""
    t = np.arange(0, 2, 1 / rate)
    s = np.clip((t - 0.5) / 0.8, 0, 1)
    q = ARM.ready + np.outer(0.6 * s**3 * (10 - 15 * s + 6 * s**2), np.eye(7)[0])
    return [JointSample(start + at, ARM.joint_names, row) for at, row in zip(t, q, strict=True)]


@pytest.mark.parametrize("rate", [30, 100, 1000])
def test_a_reach_gives_one_onset_and_its_speed_at_any_rate(rate):
    outputs = estimate(reach(rate, start=1.8e9))
    (onset,) = of(Onset, outputs)
    assert onset.stamp - 1.8e9 == pytest.approx(0.59, abs=0.04)
    assert of(Rest, outputs)[-1].stamp > onset.stamp
    assert max(state.dq[0] for state in of(State, outputs)) == pytest.approx(1.406, rel=0.02)
    assert not of(Fault, outputs)


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_prefixed_names_and_fingers_change_nothing(seed):
    names = [f"left_{name}" for name in (*ARM.joint_names, "fr3_finger_joint1")]
    order = np.random.default_rng(seed).permutation(8)
    untidy = [
        JointSample(s.stamp, tuple(names[i] for i in order), np.append(s.position, 0.02)[order])
        for s in reach()
    ]
    for clean, other in zip(of(State, estimate(reach())), of(State, estimate(untidy)), strict=True):
        assert np.array_equal([clean.position, clean.velocity], [other.position, other.velocity])


def test_a_gripper_on_the_same_topic_is_ignored():
    gripper = ("fr3_finger_joint1", "fr3_finger_joint2")
    mixed = []
    for sample in reach(250):
        mixed += [sample, JointSample(sample.stamp + 0.0039, gripper, np.zeros(2))]
    outputs = estimate(mixed)
    assert len(of(State, outputs)) == 500 and not of(Fault, outputs)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (tuple(f"ur_joint{i}" for i in range(7)), "no fr3_joint1.*robot.name"),
        (tuple(f"{s}_{n}" for s in "lr" for n in ARM.joint_names), "robot.joint_prefix"),
    ],
)
def test_wrong_names_are_reported_once(names, cause):
    (fault,) = estimate([JointSample(0.01 * i, names, np.zeros(len(names))) for i in range(9)])
    assert re.search(cause, fault.cause)


def test_jumping_stamps_give_a_reason_and_no_onset():
    stamps = [0, 0, *(1000 + np.arange(600) / 1000), *(990 + np.arange(600) / 1000)]
    poses = [ARM.ready] * 2 + [ARM.ready + 0.1] * 600 + [ARM.ready] * 600
    outputs = estimate(map(JointSample, stamps, [ARM.joint_names] * len(stamps), poses))
    ahead, back = of(Fault, outputs)
    assert "ahead" in ahead.cause and "back" in back.cause
    assert not of(Onset, outputs)
    assert max(abs(state.dq).max() for state in of(State, outputs)) < 1e-9


def test_a_position_that_is_not_finite_never_becomes_state():
    samples = reach(250)
    samples[200] = JointSample(samples[200].stamp, ARM.joint_names, np.full(7, np.nan))
    outputs = estimate(samples)
    assert len(of(Fault, outputs)) == 1
    assert all(np.isfinite(state.velocity).all() for state in of(State, outputs))


def test_a_real_pandas_log_gives_the_velocities_that_the_robot_reported(shared_data):
    log = pd.read_csv(shared_data / "panda_joints.csv")
    names = tuple(f"panda_joint{i}" for i in range(1, 8))
    q, dq = (log.filter(regex=pattern).to_numpy() for pattern in (r"^q\d", r"^dq\d"))
    samples = [JointSample(t, names, row) for t, row in zip(log.t, q, strict=True)]
    outputs = estimate(samples, CONFIG.with_values({"robot.name": "panda"}))
    states = of(State, outputs)
    rows = np.searchsorted(log.t, [state.stamp for state in states])
    error = np.array([state.dq for state in states]) - dq[rows]
    assert not of(Fault, outputs)
    assert np.sqrt(np.mean(error**2)) < 0.05 * np.sqrt(np.mean(dq**2))
