"""Whole carries in lockstep, from fetching the hand to letting go."""

import pytest
from closed_loop import ClosedLoop, find_joints_at_the_box

from comanip.analysis.carries import cut_carries
from comanip.analysis.reports.carries import show_carries
from comanip.analysis.reports.page import write_page
from comanip.benchmarks.carries import draw_carry, play_carry
from comanip.config import load_config
from comanip.errors import ConfigError
from comanip.messages import TrueCarry

SCENE = {"sim.scene": "fixture", "task.strategy": "adaptive"}


def test_two_boxes_in_a_row_are_weighed_seated_and_reported(tmp_path):
    loop = ClosedLoop(SCENE | {"sim.loads": [0.7, 2.6], "robot.ready": find_joints_at_the_box()})
    carries = cut_carries(loop.run())
    assert loop.experimenter.status.finished
    for carry, mass in zip(carries, (0.7, 2.6), strict=True):
        figures = carry.figures
        assert figures["seated"]
        assert figures["weighed_mass"] == pytest.approx(mass, abs=0.1)
        assert figures["turn"] == pytest.approx(1.047, abs=0.05)
        assert max(figures["jump"], figures["turn_error"]) < 0.02
        assert figures["contact_force"] < 10
    write_page(tmp_path / "report.html", "Run", show_carries(carries), "")
    assert (tmp_path / "report.html").read_text().count(">seated<") == 2


def test_a_random_load_on_a_random_arm_is_seated_uncalibrated():
    played = play_carry(draw_carry(load_config(overrides=SCENE), seed=3))
    assert played.succeeded
    assert played.centre_error < 0.02


def test_a_box_that_slips_ends_its_carry_and_says_so():
    loop = ClosedLoop(SCENE | {"robot.ready": find_joints_at_the_box()})
    loop.run_until(lambda: loop.experimenter.reaching)
    loop.disturb(slip=True, after=0.5)
    loop.run_until(lambda: not loop.experimenter.reaching, timeout=2.0)
    loop.run()
    (carry,) = cut_carries(loop.heard)
    assert "slipped" in carry.problem
    assert not loop.of(TrueCarry)[0].seated


def test_the_fixture_cannot_be_reached_with_a_held_orientation():
    with pytest.raises(ConfigError, match="vertical or free"):
        ClosedLoop(SCENE | {"task.turning": "held"})
