import pytest

from comanip.messages import Grip
from comanip.ros.hardware.franka_hand import FrankaHand
from comanip.settings.gripper import GripperSettings


def grasp():
    hand = FrankaHand(GripperSettings())
    hand.begin(True, 0.0)
    assert hand.finish(True) == Grip(True)
    return hand


@pytest.mark.parametrize(("gap", "grasped"), [(0.0, False), (0.003, True), (0.079, True)])
def test_a_grasp_succeeds_on_any_width_but_none(gap, grasped):
    goal = FrankaHand(GripperSettings()).begin(True, 0.0)
    width, epsilon = goal["width"], goal["epsilon"]
    assert (width - epsilon["inner"] < gap < width + epsilon["outer"]) == grasped


@pytest.mark.parametrize(("width", "words"), [(0.0005, "slipped"), (0.06, "opened")])
def test_a_lost_load_is_announced_once(width, words):
    hand = grasp()
    assert [hand.note_width(width) for width in (0.05, 0.03, 0.0305)] == [None] * 3
    assert words in hand.note_width(width).problem
    assert hand.note_width(width) is None


def test_a_gripper_that_fails_to_open_still_holds():
    hand = grasp()
    hand.note_width(0.03)
    hand.begin(False, 0.0)
    assert hand.note_width(0.05) is None
    assert hand.finish(False, "No link.") == Grip(True, "The gripper did not open. No link.")
