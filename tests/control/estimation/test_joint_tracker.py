import numpy as np
import pytest

from comanip.config import load_config
from comanip.control.stages.state_estimator import StateEstimator
from comanip.messages import Fault, JointSample, State

CONFIG = load_config()
ARM, PROFILE = CONFIG.load_arm(), CONFIG.load_profile()
PEAK = 0.66  # rad/s
JOINT = np.eye(7)[0]


def move(t):
    """The first joint's angle and speed: rest, a minimum-jerk turn of one second, and rest."""
    s = np.clip(t - 0.3, 0, 1)
    return PEAK / 1.875 * s**3 * (10 - 15 * s + 6 * s**2), PEAK * 16 * s**2 * (1 - s) ** 2


def follow(stamps, taken, speed_scale=None):
    """The worst error of the speed, and the faults, of samples `taken` at other times."""
    estimator, heard = StateEstimator(ARM, CONFIG, PROFILE), []
    for stamp, angle, speed in zip(stamps, *move(taken), strict=True):
        reported = () if speed_scale is None else (speed_scale * speed * JOINT,)
        heard += estimator.handle(
            JointSample(stamp, ARM.joint_names, ARM.ready + angle * JOINT, *reported)
        )
    errors = [abs(m.dq[0] - move(m.stamp)[1]) for m in heard if isinstance(m, State)]
    return max(errors), [m.cause for m in heard if isinstance(m, Fault)]


def jitter(seed):
    random, t = np.random.default_rng(seed), np.arange(1600) / 1000
    return np.sort(t + random.normal(0, 2e-4, len(t))), t - 0.001 * (random.random(len(t)) < 0.12)


@pytest.mark.parametrize("seed", range(3))
def test_sound_speeds_are_used_through_jitter_and_repeats(seed):
    error, faults = follow(*jitter(seed), speed_scale=1.0)
    assert error < 0.03 * PEAK and not faults


@pytest.mark.parametrize("speed_scale", [None, 0.0, -1.0, 57.3, np.nan])
def test_missing_and_unsound_speeds_are_done_without(speed_scale):
    error, faults = follow(*jitter(0), speed_scale)
    assert error < 0.2 * PEAK and not faults


def test_held_samples_give_the_true_speed():
    t = np.arange(400) / 250
    error, faults = follow(t, np.floor(30 * t) / 30)
    assert error < 0.1 * PEAK and not faults


@pytest.mark.parametrize("speed_scale", [None, 1.0])
def test_samples_that_are_held_too_long_are_named(speed_scale):
    t = np.arange(400) / 250
    assert "repeat old positions" in follow(t, np.floor(10 * t) / 10, speed_scale)[1][0]


@pytest.mark.parametrize(("lag", "restamped"), [(0.02, True), (0.1, True), (0.03, False)])
def test_a_lagging_second_publisher_is_ignored(lag, restamped):
    first, second = np.arange(1600) / 1000, np.arange(48) / 30 + 1e-4
    order = np.argsort(np.r_[first, second])
    taken = np.r_[first, second - lag][order]
    error, faults = follow(np.r_[first, second][order] if restamped else taken, taken)
    assert error < 0.05 * PEAK and not faults
