from dataclasses import replace

import numpy as np
import pytest

from comanip.config import load_config
from comanip.control.safety.wrist_probe import WristProbe
from comanip.messages import Command
from comanip.messages.state import compute_state
from comanip.settings.controller import CONTROLLERS
from comanip.sim.disturbances import Disturbance
from comanip.sim.rig import Rig


def try_controller(name, **disturbance):
    """Whether the probe saw the hand follow, how far the hand moved, and how far it turned."""
    config = load_config(overrides={"controller.name": name})
    rig = Rig(config)
    rig.disturb(Disturbance(**disturbance))
    start = compute_state(rig.arm, 0.0, rig.hand.q, rig.hand.dq)
    probe, moved, turned = WristProbe(config, start), 0.0, 0.0
    while probe.followed is None:
        state = compute_state(rig.arm, rig.time, rig.hand.q, rig.hand.dq)
        hold = Command(rig.time, start.position, start.orientation, np.repeat([400.0, 30.0], 3))
        rig.send(probe.turn(hold, state))
        for _ in range(4):
            rig.step()
        moved = max(moved, np.linalg.norm(state.position - start.position))
        turned = max(turned, 2 * np.arccos(min(abs(state.orientation @ start.orientation), 1)))
    rig.close()
    return probe.followed, moved, np.degrees(turned)


@pytest.mark.parametrize("name", CONTROLLERS)
def test_a_working_controller_passes_with_the_hand_in_its_place(name):
    followed, moved, turned = try_controller(name)
    assert followed
    assert moved < 0.005
    assert turned < 3


def test_a_deaf_controller_fails():
    assert try_controller("crisp", ignores_targets=True)[0] is False


@pytest.mark.parametrize(
    "touch",
    [{"force": [0.0, 8.0, 0.0]}, {"torque": [0.0, 0.0, 2.0]}, {"position": [0.3, 0.0, 0.3]}],
    ids=["pulled", "held", "dragged"],
)
def test_it_lets_go_at_once_when_somebody_touches_the_hand(touch):
    config = load_config()
    arm = config.load_arm()
    still = replace(compute_state(arm, 0.0, arm.ready, 0 * arm.ready), force_spread=0.5)
    hold = Command(0.02, still.position, still.orientation, np.repeat([400.0, 30.0], 3))
    probe = WristProbe(config, still)
    assert not np.allclose(probe.turn(hold, still).orientation, hold.orientation)
    touched = replace(still, **{name: np.array(value) for name, value in touch.items()})
    assert probe.turn(hold, touched) is hold
    assert probe.turn(hold, still) is hold
    assert probe.is_touched
