"""No strategy runs off or feeds an oscillation: a sample of `comanip bench restraint`."""

import numpy as np
import pytest

from comanip.benchmarks.restraint import HELPERS, lift, measure_ripple, nudge, shake
from comanip.config import load_config
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.sim.calibration import calibrate
from comanip.sim.lockstep import Lockstep


class Runaway(Strategy):
    """Pushes the hand on, however it came to move."""

    def assist(self, trial, state):
        return Spring(state.position + 0.5 * state.velocity, self.stiffness)


def stand(config):
    with Lockstep(config, config.load_profile()) as lockstep:
        lockstep.arm()
        yield lockstep


@pytest.fixture(scope="module")
def slippery():
    """No friction, not calibrated, and 30 ms late."""
    yield from stand(load_config(overrides={"sim.arm": "smooth", "sim.delay": 0.03}))


@pytest.fixture(scope="module")
def calibrated():
    yield from stand(calibrate(load_config(overrides={"robot.payload_mass": 1.5})))


def test_a_nudge_stays_a_nudge_with_any_strategy(slippery):
    strategies = [*HELPERS, f"{__name__}:Runaway"]
    for found in nudge(slippery, strategies, np.array([0.0, 3.0, 0.0]), 0.3, knows_goals=False):
        assert found.travel < 1
        assert found.lateness <= 0


def test_a_nudge_towards_a_known_goal_ends_there_or_soon(calibrated):
    push = np.array([1.0, 5.9, 0.0])
    for found in nudge(calibrated, ["one_shot", "adaptive"], push, 0.5, knows_goals=True):
        assert found.travel < 1
        assert found.lateness <= 0


@pytest.mark.parametrize(("grip", "frequency"), [(100, 0), (5000, 0), (1000, 3)])
def test_no_oscillation_is_fed(slippery, grip, frequency):
    work, last_speed = shake(slippery, "adaptive", grip, frequency, knows_goals=True)
    assert work < 0.05
    assert last_speed < 0.02


@pytest.mark.parametrize("strategy", ["adaptive", "easing"])
def test_the_force_is_smooth_on_untidy_samples(calibrated, strategy):
    assert measure_ripple(calibrated, strategy) < 0.5


@pytest.mark.parametrize("height", [0.2, -0.2])
def test_lifting_and_lowering_are_helped_like_any_reach(calibrated, height):
    assert lift(calibrated, "adaptive", height) < 0.7 * lift(calibrated, "transparent", height)
