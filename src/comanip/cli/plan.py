"""`comanip plan`."""

import math

import click
import numpy as np

from comanip.arrays import Array
from comanip.cli.options import config_options, json_option, print_json
from comanip.config import Config
from comanip.errors import InputError
from comanip.planning.planner import SOLVERS, Plan, Planner
from comanip.settings.planner import paper_motor_model
from comanip.settings.robot import BUILT_IN_ARMS

MAX_REACH = 5.0  # m
LISTED_ROWS = 10


def _parse_width(context: click.Context, option: click.Parameter, text: str) -> Array:
    widths = [click.FLOAT(part, option, context) for part in text.replace("x", " ").split()]
    if len(widths) not in (1, 3):
        raise click.BadParameter("Give one width, or three as in 0.02x0.02x0.04.")
    return np.array(widths).squeeze()


@click.command()
@click.option(
    "--robot", metavar="NAME|URDF", help="fr3 (default), panda, planar, point, or a file."
)
@click.option(
    "--by", type=float, nargs=3, required=True, metavar="DX DY DZ", help="The reach, in metres."
)
@click.option(
    "--width",
    default="0.02",
    show_default=True,
    callback=_parse_width,
    metavar="W|WXxWYxWZ",
    help="The target's full width in metres: one number, or one for each axis.",
)
@click.option(
    "--solver",
    type=click.Choice(SOLVERS, case_sensitive=False),
    default="fast",
    show_default=True,
    help="`reference` solves the same problem on IPOPT.",
)
@click.option("--paper", is_flag=True, help="The paper's motor model, in place of the profile's.")
@click.option(
    "--clearance",
    type=float,
    default=0.0,
    metavar="METRES",
    help="Lift this far above the goal, carry, and come down.",
)
@json_option
@config_options
def plan(
    robot: str | None,
    by: tuple[float, float, float],
    width: Array,
    solver: str,
    paper: bool,
    clearance: float,
    as_json: bool,
    config: Config,
) -> None:
    """Plan one reach from rest at the arm's ready pose."""
    if not math.hypot(*by) <= MAX_REACH:
        raise InputError(f"--by is {list(by)}. Give a reach of up to {MAX_REACH:g}, in metres.")
    if robot:
        name = robot.lower() if robot.lower() in BUILT_IN_ARMS else robot
        config = config.with_values({"robot.name": name})
    arm = config.load_arm()
    motor = paper_motor_model() if paper else config.load_profile().motor
    goal = arm.hand_pose(arm.ready)[0] + by
    planner = Planner(arm, motor, config.planner, solver)
    result = planner.plan(arm.ready, np.zeros_like(arm.ready), goal, width, clearance=clearance)
    if as_json:
        print_json({"robot": arm.name, "solver": solver, "goal": goal, **vars(result)})
    else:
        click.echo(f"{arm.name}, to {_format(goal)} m")
        _print_plan(result, goal, width)


def _print_plan(result: Plan, goal: Array, width: Array) -> None:
    speeds = np.linalg.norm(result.velocity, axis=1)
    inside = np.linalg.norm((result.position - goal) / (width / 2), axis=1) < 1
    torque = "" if result.tau is None else f", peak torque {np.abs(result.tau).max():.1f} N·m"
    click.echo(
        f"Enters the target at {result.t[inside.argmax()]:.2f} s, and ends at rest "
        f"{1e3 * math.dist(result.position[-1], goal):.2f} mm from its centre.\n"
        f"Peak speed {speeds.max():.3f} m/s at {result.t[speeds.argmax()]:.2f} s{torque}.\n"
        f"Objective {result.objective:.5g}, after {result.iterations} iterations in "
        f"{result.solve_ms:.2f} ms.\n\n t (s)  {'position (m)':21} speed (m/s)"
    )
    for k in np.linspace(0, len(speeds) - 1, LISTED_ROWS + 1).astype(int):
        click.echo(f"{result.t[k]:6.2f}  {_format(result.position[k]):21} {speeds[k]:.3f}")


def _format(point: Array) -> str:
    return " ".join(f"{x:6.3f}" for x in point.round(3) + 0.0)
