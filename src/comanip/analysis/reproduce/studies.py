"""Runs every study, and gives the results as plain data."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from comanip.analysis.reproduce import estimation, planar
from comanip.analysis.reproduce.estimation import Estimation, study_estimation
from comanip.analysis.reproduce.likeness import (
    FittsLaw,
    Fold,
    Likeness,
    fit_fitts_law,
    measure_likeness,
    measure_step_change,
)
from comanip.analysis.reproduce.people import People
from comanip.config import Config
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.inference.motor.timing import Condition
from comanip.inference.profile import Profile
from comanip.model.arm import load_arm

STAGES = 5  # the calls to `advance`, without those for folds
LANDMARKS = ("movement_time", "peak_time", "peak_speed")
GRID = [
    Condition(distance, width, np.ones(3), ())
    for distance in planar.DISTANCES
    for width in planar.WIDTHS
]


@dataclass(frozen=True)
class Results:
    """`grid` and `estimation` have the keys `paper` and `ours`, and are on the planar arm.

    `likeness` has `paper` and `planar` there too, and ours on `point` and on the `robot`.
    """

    profile: Profile
    people: People
    robot_name: str
    kappa: float
    by_kappa: dict[float, Likeness]
    grid: dict[str, Likeness]
    estimation: dict[str, Estimation]
    likeness: dict[str, Likeness]
    step_change: dict[str, float]
    folds: Sequence[Fold]

    @property
    def people_fitts(self) -> FittsLaw | None:
        conditions = self.people.conditions
        return fit_fitts_law(conditions, np.array([each.landmarks[0] for each in conditions]))


def run_studies(
    config: Config, people: People, folds: Iterable[Fold], advance: Callable[[], object]
) -> Results:
    """`advance` is called after each of the `STAGES`, and after each fold."""
    profile, conditions = config.load_profile(), people.conditions
    ours = {
        "planar": Reacher(planar.load_planar_arm(), profile.motor),
        "point": Reacher(load_point_mass(), profile.motor, config.planner),
        "robot": Reacher(load_arm(config.robot), profile.motor, config.planner),
    }
    likeness = {name: measure_likeness(reacher, conditions) for name, reacher in ours.items()}
    step_change = {name: measure_step_change(ours[name], conditions) for name in ("point", "robot")}
    advance()
    by_kappa = planar.try_kappas(conditions)
    kappa = planar.choose_kappa(by_kappa, conditions)
    advance()
    on_planar = {"paper": planar.build_paper_reacher(kappa), "ours": ours["planar"]}
    grid = {name: measure_likeness(reacher, GRID) for name, reacher in on_planar.items()}
    advance()
    estimated, held_out = {}, []
    for name, reacher in on_planar.items():
        estimated[name] = study_estimation(reacher, profile)
        advance()
    for fold in folds:
        held_out.append(fold)
        advance()
    return Results(
        profile=profile,
        people=people,
        robot_name=ours["robot"].arm.name,
        kappa=kappa,
        by_kappa=by_kappa,
        grid=grid,
        estimation=estimated,
        likeness={"paper": by_kappa[kappa]} | likeness,
        step_change=step_change,
        folds=held_out,
    )


def describe_results(results: Results) -> dict[str, Any]:
    """The figures, for JSON. Each list of landmarks follows the `conditions` beside it."""
    people, fitts = results.people, results.people_fitts
    medians = np.array([condition.landmarks for condition in people.conditions])
    transition = results.profile.transition
    return {
        "people": {
            "source": people.source,
            "is_summary": people.is_summary,
            "subjects": people.subjects,
            "reaches": people.reaches,
            "left_out": people.left_out,
            "without_width": people.without_width,
            "conditions": _describe_conditions(people.conditions),
            **dict(zip(LANDMARKS, medians.T, strict=True)),
            "fitts": asdict(fitts) if fitts else None,
        },
        "robot": results.robot_name,
        "likeness": {
            name: _describe(likeness) | {"step_change": results.step_change.get(name)}
            for name, likeness in results.likeness.items()
        },
        "held_out": [
            {"subjects": fold.subjects} | _describe_errors(fold.likeness) for fold in results.folds
        ],
        "kappa": results.kappa,
        "by_kappa": [
            {"kappa": kappa} | _describe_errors(likeness)
            for kappa, likeness in results.by_kappa.items()
        ],
        "planar_study": {"conditions": _describe_conditions(GRID)}
        | {name: _describe_timing(likeness) for name, likeness in results.grid.items()},
        "goal_estimation": {"times": estimation.TIMES, "guess_error": estimation.GUESS_ERROR}
        | {
            f"on_{name}": {
                method: {
                    "error": study.compute_errors(method),
                    "failures": study.count_failures(method),
                }
                for method in study.estimates
            }
            for name, study in results.estimation.items()
        },
        "transition": [
            place | dict(zip(("fraction", "std"), transition.predict(**place), strict=True))
            for place in _describe_conditions(GRID)
        ],
    }


def _describe_conditions(conditions: Sequence[Condition]) -> list[dict[str, float]]:
    return [{"distance": each.distance, "width": each.width} for each in conditions]


def _describe(likeness: Likeness) -> dict[str, Any]:
    return _describe_timing(likeness) | _describe_errors(likeness)


def _describe_timing(likeness: Likeness) -> dict[str, Any]:
    return dict(zip(LANDMARKS, likeness.landmarks.T, strict=True)) | _describe_fitts(likeness)


def _describe_errors(likeness: Likeness) -> dict[str, Any]:
    errors = {f"{name}_error": getattr(likeness, f"{name}_error") for name in LANDMARKS}
    errors["worst_peak_time_error"] = likeness.worst_peak_time_error
    return errors | _describe_fitts(likeness) | {"unplanned": likeness.timings.count(None)}


def _describe_fitts(likeness: Likeness) -> dict[str, Any]:
    return {"fitts": asdict(likeness.fitts) if likeness.fitts else None}
