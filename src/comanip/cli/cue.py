"""`comanip cue`."""

import contextlib
import shutil
import sys
from dataclasses import asdict

import click
import numpy as np

from comanip.cli.doctor import namespace_option
from comanip.cli.options import json_option, print_json
from comanip.cli.text_tables import make_printable
from comanip.config import Config
from comanip.messages import Cue
from comanip.ros.clients.session import join_system

REFRESH_PERIOD = 0.2  # s between looks at the terminal's size
BLOCKS = np.array(list(" ▀▄█"))  # A character is two pixels, one above the other.
WORDS = {"wait": "+", "rest": "Rest", "done": "Thank you"}
ADVICE = {
    "wait": "Let the arm go back to the start, and wait.",
    "reach": "Move to this goal, and hold still there.",
    "follow": "The robot sets off. Go along, and finish at this goal.",
}


@click.command()
@namespace_option
@json_option
def cue(namespace: str, as_json: bool) -> None:
    """Show the participant each trial's goal in large type, until Ctrl-C.

    Into a pipe it prints a line for each cue.
    """
    with join_system("cue", namespace, Config()) as node, contextlib.suppress(KeyboardInterrupt):
        if as_json or not sys.stdout.isatty():
            node.listen(Cue, lambda new: print_json(asdict(new)) if as_json else _print_line(new))
            node.spin()
            return
        heard: list[Cue | None] = [None]
        node.listen(Cue, lambda new: heard.__setitem__(0, new))
        shown = None
        while True:
            if (wanted := (heard[0], shutil.get_terminal_size())) != shown:
                shown = wanted
                click.clear()
                click.echo(draw_cue(heard[0], *wanted[1]), nl=False)
            node.loop.turn(REFRESH_PERIOD)


def _print_line(cue: Cue) -> None:
    click.echo(make_printable(f"{cue.prompt} {cue.goal}".rstrip()))


def draw_cue(cue: Cue | None, columns: int, lines: int) -> str:
    """A whole screen."""
    if cue is None:
        return "Waiting for `comanip operate --protocol`, in this ROS_DOMAIN_ID and namespace."
    goal = make_printable(cue.goal)
    notes = [goal, f"{1e3 * cue.width:g} mm", "practice" * cue.practice] if cue.has_goal else []
    footer = (" · ".join(filter(None, notes)), ADVICE.get(cue.prompt, ""))
    large = _enlarge(WORDS.get(cue.prompt, goal), columns, max(lines - len(footer) - 1, 1))
    coloured = click.style(large, fg="green" if cue.has_goal else None)
    return "\n".join((coloured, *(line[:columns].center(columns).rstrip() for line in footer)))


def _enlarge(text: str, columns: int, lines: int) -> str:
    from matplotlib import get_data_path
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans-Bold.ttf", 100)
    size = min(95 * columns / max(font.getlength(text), 1), 1.6 * lines)
    image = Image.new("1", (columns, 2 * lines))
    fitted = font.font_variant(size=max(int(size), 1))
    ImageDraw.Draw(image).text((columns / 2, lines), text, 1, fitted, anchor="mm")
    pixels = np.array(image, int)
    return "\n".join("".join(row).rstrip() for row in BLOCKS[pixels[::2] + 2 * pixels[1::2]])
