"""The report's text and tables."""

import math
from pathlib import Path

from comanip.analysis.reports.page import (
    Block,
    Heading,
    Notice,
    Table,
    Text,
    format_number,
    write_page,
)
from comanip.analysis.reports.plots import Plot, PlotFiles
from comanip.analysis.reproduce import estimation, plots
from comanip.analysis.reproduce.likeness import FittsLaw, Likeness
from comanip.analysis.reproduce.people import People
from comanip.analysis.reproduce.studies import Results

_ERRORS = ("Fitts R²", "Time, %", "Peak time, s", "Worst, s", "Peak speed, %")
_ERRORS_MEANING = (
    "Errors against people's medians, averaged over the conditions: of movement time, of the speed "
    "peak's time (and in the worst condition), and of its height."
)


def write_report(path: Path, results: Results, plot_files: PlotFiles | None = None) -> None:
    """Write the page, which needs no network."""
    blocks = [
        Text(
            "The simulation studies of Haninger and Peternel, “Planning Human-Robot "
            "Co-manipulation with Human Motor Control Objectives and Multi-component Reaching "
            "Strategies” (arXiv 2412.13474), run on comanip's implementation, and the paper's "
            "motor model and ours against recorded people."
        ),
        Notice(
            "No match to a figure of the paper is claimed. We know neither its noise κ nor "
            "its planar arm's sizes. The arm here has links of 0.30 and 0.35 m, and 1.4 and "
            f"1.1 kg. κ is {results.kappa:g}, which suits these people's timing best."
        ),
        *_report_likeness(results),
        *_report_planar_arm(results),
        *_report_estimation(results),
        *_report_transition(results),
    ]
    subtitle = f"Profile: {results.profile.source}" if results.profile.source else ""
    write_page(
        path, "The paper's studies, and the likeness to people", blocks, subtitle, plot_files
    )


def describe_people(people: People) -> str:
    """Who the models are compared with."""
    who = f"{people.subjects} {'person' if people.subjects == 1 else 'people'}"
    text = f"The people are {people.reaches} reaches of {who}, from {people.source}."
    if people.left_out:
        text += f" Left out as no aimed reach: {people.left_out}."
    if people.without_width:
        text += f" For {people.without_width} with no width, inference.width stands in."
    if people.is_summary:
        text += (
            " No reach file was given, so only their shipped medians are used. Give a file to see "
            "whole speed profiles, or other people. The default profile is fitted to these people."
        )
    else:
        text += (
            " Our model is the profile's as it stands. To suit it to other people, run comanip fit "
            "and pass the result with --profile."
        )
    return text


def tabulate_likeness(results: Results) -> Table:
    """Each model's errors against the people."""
    names = {
        "paper": "The paper's model, planar arm",
        "planar": "Ours, planar arm",
        "point": "Ours, point mass",
        "robot": f"Ours, {results.robot_name}",
    }
    rows = [["People", _format_fitts(results.people_fitts), *["–"] * len(_ERRORS)]]
    for key, name in names.items():
        step_change = _format(results.step_change.get(key, math.nan), 1, 100)
        rows.append([*_format_row(name, results.likeness[key]), step_change])
    caption = f"{_ERRORS_MEANING} Last, the most that halving the step changes a movement time."
    return Table(("Reacher", *_ERRORS, "Half step, %"), rows, caption)


def tabulate_folds(results: Results) -> Table:
    """The errors on people that each fit has not seen."""
    rows = [_format_row(", ".join(fold.subjects), fold.likeness) for fold in results.folds]
    caption = "Our model on the point mass, fitted from scratch to all the other subjects."
    return Table(("Held-out subjects", *_ERRORS), rows, caption)


def _report_likeness(results: Results) -> list[Block]:
    people = results.people
    band = "" if people.is_summary else " People are the median and the quartiles."
    return [
        Heading("Likeness to people"),
        (Notice if people.is_summary else Text)(describe_people(people)),
        Text(
            "Times run from the onset: the first sample faster than 3 cm/s and over 2 mm from the "
            "start. Movement time ends when the hand enters the target."
        ),
        tabulate_likeness(results),
        *([tabulate_folds(results)] if results.folds else []),
        Plot(
            "overlay",
            lambda: plots.draw_overlay(results),
            f"Both models on the planar arm. A dot is where a plan enters the target.{band}",
        ),
        Plot(
            "landmarks",
            lambda: plots.draw_landmarks(results),
            "One mark for each distance and width.",
        ),
    ]


def _report_planar_arm(results: Results) -> list[Block]:
    rows = [_format_row(f"{kappa:g}", likeness) for kappa, likeness in results.by_kappa.items()]
    return [
        Heading("Fitts' law on the planar arm"),
        Text(
            "The paper's model has its γ = 0.97, ν = 1e-5 and D = 0.3, at the 50 steps of 0.035 s "
            "that it uses on a Franka. Its noise is open-loop. In ours, feedback shrinks old "
            "errors, force builds up, and the weights are the profile's. Both are asked to stop in "
            "the target, and reach straight ahead from 0.22 m in front of the shoulder."
        ),
        Plot(
            "fitts_law",
            lambda: plots.draw_fitts_law(results),
            "Three distances, and widths of 5 to 40 mm.",
        ),
        Table(("κ in the paper's model", *_ERRORS), rows, f"What κ changes. {_ERRORS_MEANING}"),
        Heading("Speed profiles over width and distance"),
        Plot(
            "speed_profiles",
            lambda: plots.draw_speed_profiles(results),
            "A dot is where the hand enters the target.",
        ),
    ]


def _report_estimation(results: Results) -> list[Block]:
    rows = [
        [
            plots.MODELS[name][0],
            plots.METHODS[method][0],
            *(_format(error, 1, 100) for error in study.compute_errors(method)),
            str(study.count_failures(method)),
        ]
        for name, study in results.estimation.items()
        for method in study.estimates
    ]
    columns = ("Watching", "Method", *(f"{t} s" for t in estimation.TIMES), "Failures")
    return [
        Heading("Goal estimation"),
        Text(
            "Each model reaches for nine goals, without noise. Both estimators are given a guess "
            f"that is {100 * estimation.GUESS_ERROR:.0f} cm off, in four directions in turn. The "
            "paper's knows the model that it watches; our posterior knows only the profile. "
            "The command comanip infer scores both on recorded people."
        ),
        Text(
            "The paper's estimator asks which goal is cheapest to reach from here. The paper's "
            "reward is a density that outweighs the guess, so that goal tends to lie near the "
            "hand. Our reward is at most 1, so with it the same estimator stays near the guess."
        ),
        Plot(
            "estimation",
            lambda: plots.draw_estimation(results),
            "Above, one guess per goal, with lines from goals to estimates. Below, all four.",
        ),
        Table(columns, rows, "The median miss in cm, by the time watched from the onset.", 2),
    ]


def _report_transition(results: Results) -> list[Block]:
    return [
        Heading("The transition surface"),
        Text(
            "Where transport gives way to correction, and the robot hands authority back: the "
            "profile's Gaussian process, fitted to where people's sideways spread peaks. Beyond "
            "its data the prediction keeps the edge's value, while its uncertainty grows. The "
            "default profile's points are derived from the recordings in "
            "github.com/osigaud/ArmModelPython, and are not the published figures of Peternel and "
            "Babič 2019."
        ),
        Plot(
            "transition",
            lambda: plots.draw_transition(results.profile.transition),
            "Dots are the observations. Bands and bars are 95 % intervals.",
        ),
    ]


def _format_row(name: str, likeness: Likeness) -> list[str]:
    if unplanned := likeness.timings.count(None):
        name += f" (no plan in {unplanned} of {len(likeness.timings)} conditions)"
    return [
        name,
        _format_fitts(likeness.fitts),
        _format(likeness.movement_time_error, 1, 100),
        _format(likeness.peak_time_error, 3),
        _format(likeness.worst_peak_time_error, 3),
        _format(likeness.peak_speed_error, 1, 100),
    ]


def _format_fitts(law: FittsLaw | None) -> str:
    return format_number(law.r_squared if law else None, 3)


def _format(value: float, digits: int, scale: float = 1.0) -> str:
    return format_number(value if math.isfinite(value) else None, digits, scale)
