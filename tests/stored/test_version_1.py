"""What users stored with format version 1 opens whole. Never edit the files in v1/."""

from pathlib import Path

import pytest

from comanip.analysis.replay import replay_bags
from comanip.config import flatten, load_config, read_parameter_file

STORED = Path(__file__).parent / "v1"


def test_a_file_that_sets_every_parameter():
    file = STORED / "parameters.yaml"
    assert read_parameter_file(file).items() <= flatten(load_config(file)).items()


def test_a_thinned_bag_of_a_live_hand_over():
    replay = replay_bags([STORED / "run.mcap"])
    (bag,), (trial,) = replay.bags, replay.select("ok")
    assert not bag.losses and bag.settings["inference.observation_time"] == 0.25
    assert (trial["task"], trial["strategy"], trial["width"]) == ("handover", "one_shot", 0.02)
    assert trial["live"]["transition"] == pytest.approx([0.3097, -0.1372, 0.4833], abs=1e-4)
    assert trial["goal_estimate"] == pytest.approx(trial["target"], abs=0.01)
    assert trial["peak_force"] == pytest.approx(10.44, abs=0.01)
