"""`comanip infer`."""

import contextlib
import math
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np
from tqdm import tqdm

from comanip.cli.options import EXISTING_FILE, config_options, json_option, print_json
from comanip.cli.reach_options import reach_options
from comanip.cli.text_tables import make_printable
from comanip.config import Config
from comanip.errors import InputError
from comanip.inference.goal.methods import METHODS, Answer, infer_goals
from comanip.inference.goal.scoring import choose_goal, score
from comanip.settings.inference import PriorKind
from comanip.tables.goal_files import GoalTable, read_goal_file
from comanip.tables.reach import Reach
from comanip.tables.reach_files import MAX_REACH

MAX_ELAPSED = 60  # s
MAX_LISTED = 20  # trials that are printed for people
NO_GUESS = (
    "The paper's estimator needs a guess. Where there is none, it gets the profile's usual "
    "distance along the hand's heading. Give your own with --guess or --goals."
)


def _parse_time(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if text.lower() == "end":
        return math.inf
    with contextlib.suppress(ValueError):
        if 0 < (seconds := float(text)) <= MAX_ELAPSED:
            return seconds
    raise click.BadParameter(f"give over 0 and up to {MAX_ELAPSED} seconds, or end, not {text!r}.")


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--at",
    callback=_parse_time,
    metavar="SECONDS|end",
    help="Estimate this long after onset, or from the whole path. Default: t_o, 0.2 s.",
)
@click.option(
    "--method",
    metavar="NAME",
    help=f"{', '.join(METHODS)}, or your own estimator as module:Class. Default: posterior.",
)
@click.option("--goals", type=EXISTING_FILE, help="Known goals, in FILE's frame: x, y, z, width.")
@click.option(
    "--guess", type=float, nargs=3, metavar="DX DY DZ", help="A rough goal, in m from each start."
)
@click.option(
    "--prior",
    type=click.Choice(get_args(PriorKind)),
    help="`learned`, the default, follows each subject's earlier reaches. `none` does not.",
)
@reach_options
@json_option
@config_options
def infer(
    file: Path,
    at: float | None,
    method: str | None,
    goals: Path | None,
    guess: tuple[float, ...] | None,
    prior: str | None,
    as_json: bool,
    config: Config,
) -> None:
    """Estimate the goal of each reach in FILE, and score the estimates if it holds the goals.

    FILE is a table with the columns t, x, y and, optionally, z, subject, trial, goal_x, goal_y and
    goal_z. The goal columns serve the score alone. Results are in metres, in FILE's frame.
    """
    chosen = {"goals_file": goals and str(goals), "guess": guess, "prior": prior}
    given = {f"inference.{name}": value for name, value in chosen.items() if value}
    settings = config.with_values(given).inference
    method, at = method or settings.method, at or settings.observation_time
    reaches = config.read_reaches(file)
    if all(reach.onset is None for reach in reaches):
        raise InputError(f"In {file} no hand sets off at 3 cm/s. Check the columns' units.")
    known = _read_known_goals(settings.goals_file, reaches) if settings.goals_file else None
    if method == "paper" and not (settings.goals_file or any(settings.guess)):
        click.echo(NO_GUESS, err=True)

    estimates = infer_goals(reaches, at, config.load_profile(), settings, method)
    answers = list(
        tqdm(estimates, total=len(reaches), unit="reach", delay=2, leave=False, disable=None)
    )
    scores = score(reaches, answers, known.positions if known else None)
    trials = [_describe(*pair, known) for pair in zip(reaches, answers, strict=True)]
    if as_json:
        moment = "end" if math.isinf(at) else at
        print_json({"method": method, "at": moment, "trials": trials, "scores": scores or None})
    else:
        moment = "at the end" if math.isinf(at) else f"{at:g} s after onset"
        click.echo(f"{len(trials)} reaches, method {method}, {moment}\n")
        _print_trials(trials)
        _print_scores(scores)
    if failed := [trial for trial in trials if trial["goal"] is None]:
        first = failed[0]
        click.echo(
            f"No estimate for {len(failed)} of {len(trials)} reaches. The first is subject "
            f"{first['subject']}, trial {first['trial']}: {first['problem']}",
            err=True,
        )


def _read_known_goals(path: str, reaches: list[Reach]) -> GoalTable:
    known = read_goal_file(path)
    starts = np.array([reach.start for reach in reaches])
    if min(np.linalg.norm(starts - goal, axis=1).min() for goal in known.positions) > MAX_REACH:
        raise InputError(
            f"Every goal in {path} is over {MAX_REACH:g} m from the reaches. Give the goals in "
            "the reaches' frame, and put any unit but metres in the header, as in x_cm."
        )
    return known


def _describe(reach: Reach, answer: Answer, known: GoalTable | None) -> dict[str, Any]:
    trial: dict[str, Any] = {
        "subject": _as_number(reach.subject),
        "trial": _as_number(reach.trial),
        "goal": answer.goal,
        "covariance": answer.covariance,
    }
    if answer.goal is None:
        return trial | {"problem": answer.problem}
    if known is not None:
        index = choose_goal(answer, known.positions)
        listed = index < len(known.names)
        trial["known_goal"] = index if listed else None
        trial["known_goal_name"] = known.names[index] if listed else None
    if answer.probabilities is not None:
        trial |= {"probabilities": answer.probabilities[:-1], "unlisted": answer.probabilities[-1]}
    if reach.goal is not None:
        trial["error"] = math.dist(reach.goal, answer.goal)
    return trial


def _as_number(label: str) -> int | str:
    """A plain whole number stays one in JSON, as it would in any table library. 007 is text."""
    is_whole = label.isascii() and label.isdecimal() and len(label) < 16
    return int(label) if is_whole and str(int(label)) == label else label


def _print_trials(trials: list[dict[str, Any]]) -> None:
    click.echo(f"{'subject':10}{'trial':10}{'goal (m)':26}{'σ (cm)':>7}{'error (cm)':>12}")
    for trial in trials[:MAX_LISTED]:
        line = make_printable(f"{trial['subject']!s:9} {trial['trial']!s:9} ")
        if trial["goal"] is None:
            click.echo(line + trial["problem"])
            continue
        covariance = trial["covariance"]
        spread = "" if covariance is None else f"{100 * np.sqrt(np.trace(covariance)):.1f}"
        error = f"{100 * trial['error']:.1f}" if "error" in trial else ""
        line += f"{' '.join(f'{x:7.3f}' for x in trial['goal']):26}{spread:>7}{error:>12}"
        if "probabilities" in trial:
            name = trial["known_goal_name"]
            name = make_printable(f"goal {name}") if name else "not listed"
            line += f"  {name}, {max(*trial['probabilities'], trial['unlisted']):.0%}"
        click.echo(line.rstrip())
    if len(trials) > MAX_LISTED:
        click.echo(f"… and {len(trials) - MAX_LISTED} more, which --json prints.")


def _print_scores(scores: dict[str, float]) -> None:
    if not scores:
        return
    click.echo(
        f"\nError over {scores['scored']} reaches: median {100 * scores['median_error']:.1f} cm, "
        f"90th percentile {100 * scores['p90_error']:.1f} cm"
    )
    if "coverage" in scores:
        click.echo(f"True goal inside the 90 % region: {scores['coverage']:.0%}")
    if "right_goal" in scores:
        click.echo(f"Right known goal: {scores['right_goal']:.0%}")
