"""The likeness targets, with the default profile."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from comanip.analysis.reproduce.likeness import cross_validate, fit_fitts_law
from comanip.analysis.reproduce.people import load_shipped_people, summarise_people
from comanip.cli.main import main
from comanip.settings.planner import PlannerSettings
from comanip.tables.reach_files import read_reaches

DISTANCES, WIDTHS = np.repeat([0.088, 0.219, 0.35], 4), np.tile([0.005, 0.01, 0.02, 0.04], 3)
PEOPLE = load_shipped_people()
PEOPLE_TIMES, PEOPLE_PEAKS, _ = np.array([each.landmarks for each in PEOPLE.conditions]).T


def time_by_command(robot, heading, *options):
    """Movement and peak times, straight from the samples that `comanip plan` prints."""
    rows = []
    for distance, width in zip(DISTANCES, WIDTHS, strict=True):
        by = distance * np.array(heading)
        arguments = ["--robot", robot, "--by", *by, "--width", width, "--json", *options]
        plan = json.loads(CliRunner().invoke(main, ["plan", *map(str, arguments)]).stdout)
        t, position = np.array(plan["t"]), np.array(plan["position"]) - plan["position"][0]
        speed = np.linalg.norm(np.gradient(position, t, axis=0), axis=1)
        onset = np.argmax((speed > 0.03) & (np.linalg.norm(position, axis=1) > 0.002))
        entry = np.argmax(np.linalg.norm(position - by, axis=1) < width / 2)
        rows.append(t[[entry, speed.argmax()]] - t[onset])
    return np.array(rows).T


@pytest.mark.parametrize(
    ("robot", "heading"),
    [("point", (1, 0, 0)), ("fr3", (1, 0, 0)), ("fr3", (0, 1, 0)), ("fr3", (0.48, -0.64, -0.6))],
)
def test_plans_follow_fitts_law_with_peoples_timing(robot, heading):
    times, peaks = time_by_command(robot, heading)
    assert np.corrcoef(np.log2(1 + DISTANCES / WIDTHS), times)[0, 1] ** 2 >= 0.97
    assert np.abs(times / PEOPLE_TIMES - 1).mean() < 0.15
    assert np.abs(peaks - PEOPLE_PEAKS).max() < 0.08


@pytest.fixture(scope="module")
def recordings(shared_data):
    return read_reaches(shared_data / "reaches" / "planar.csv.gz")


def test_the_shipped_medians_are_those_of_the_recordings(recordings):
    measured = summarise_people(recordings, 0.02, "")
    assert (measured.subjects, measured.reaches) == (PEOPLE.subjects, PEOPLE.reaches)
    for fresh, shipped in zip(measured.conditions, PEOPLE.conditions, strict=True):
        assert (fresh.distance, fresh.width, *fresh.landmarks) == pytest.approx(
            (shipped.distance, shipped.width, *shipped.landmarks), abs=6e-4
        )


def test_a_fit_to_three_people_is_like_the_other_three(recordings):
    folds = list(cross_validate(recordings, 0.02, 2, PlannerSettings()))
    assert [fold.subjects for fold in folds] == [["1", "3", "5"], ["2", "4", "6"]]
    for fold in folds:
        assert fold.likeness.fitts.r_squared >= 0.97
        assert fold.likeness.movement_time_error < 0.15
        assert fold.likeness.peak_time_error < 0.045
        assert fold.likeness.worst_peak_time_error < 0.085


def test_fitts_line_is_recovered_and_not_drawn_through_too_little():
    conditions = PEOPLE.conditions
    times = 0.1 + 0.2 * np.log2([1 + each.distance / each.width for each in conditions])
    times[3] = np.nan
    law = fit_fitts_law(conditions, times)
    assert (law.intercept, law.slope, law.r_squared) == pytest.approx((0.1, 0.2, 1.0))
    assert fit_fitts_law(conditions[:2], times[:2]) is None
