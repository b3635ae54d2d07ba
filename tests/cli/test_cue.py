"""The participant's screen."""

import click
import pytest

from comanip.cli.cue import draw_cue
from comanip.messages import Cue


@pytest.mark.parametrize("size", [(80, 24), (200, 50), (10, 4)])
@pytest.mark.parametrize("goal", ["2", "left", "Zoë's far bin " * 8, "\x1b[2J"])
def test_a_cue_fits_the_terminal_and_cannot_steer_it(size, goal):
    lines = draw_cue(Cue("reach", goal, width=0.02), *size).replace("\x1b[32m", "").split("\n")
    assert "\x1b[2J" not in "".join(lines)
    assert len(lines) <= size[1] and max(len(click.unstyle(line)) for line in lines) <= size[0]


def test_a_short_name_fills_the_screen():
    lines = draw_cue(Cue("reach", "left", width=0.02), 80, 24).split("\n")
    assert sum("█" in line for line in lines) >= 10 and "left · 20 mm" in lines[-2]
