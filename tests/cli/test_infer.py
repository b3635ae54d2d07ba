import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from made_reaches import make_operator

from comanip.cli.main import main
from comanip.inference.goal.methods import METHODS
from comanip.tables.reach_files import write_reaches

START = np.array([0.4, -0.2, 0.5])
REACHES = [replace(r, position=r.position + START, goal=r.goal + START) for r in make_operator(6)]


@pytest.fixture
def run(tmp_path):
    def run(*options, reaches=REACHES):
        (path := tmp_path / "reaches.csv").unlink(missing_ok=True)
        write_reaches(path, reaches)
        arguments = ["infer", *map(str, (path, *options))]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def read_goals(outcome):
    return [trial["goal"] for trial in json.loads(outcome.stdout)["trials"]]


def test_json_has_each_trials_goal_in_the_files_frame_and_the_scores(run):
    result = json.loads(run("--json", "--at", "end").stdout)
    for trial, reach in zip(result["trials"], REACHES, strict=True):
        assert (trial["subject"], trial["trial"]) == (1, int(reach.trial))
        assert trial["goal"] == pytest.approx(reach.goal, abs=0.015)
        assert np.shape(trial["covariance"]) == (3, 3)
    errors = [trial["error"] for trial in result["trials"]]
    assert result["scores"]["median_error"] == pytest.approx(np.median(errors))


@pytest.mark.parametrize("method", METHODS)
def test_neither_the_goal_columns_nor_the_future_are_used(run, method):
    def cut(reach):
        t, position = reach.observe(0.2)
        return replace(reach, t=t, position=position, goal=None, width=None)

    wrong = [replace(reach, goal=-reach.goal, width=0.1) for reach in REACHES]
    options = ("--json", "--method", method)
    goals = read_goals(run(*options))
    assert np.shape(goals) == (len(REACHES), 3)
    assert read_goals(run(*options, reaches=wrong)) == goals
    blind = run(*options, "--at", "end", reaches=list(map(cut, REACHES)))
    assert read_goals(blind) == read_goals(run(*options, "--prior", "none"))
    assert json.loads(blind.stdout)["scores"] is None


def test_known_goals_get_probabilities_and_one_that_is_missing_is_noticed(run, tmp_path):
    goals = tmp_path / "goals.csv"
    np.savetxt(goals, [reach.goal for reach in REACHES[:-1]], header="x y z")
    result = json.loads(run("--json", "--goals", goals, "--at", 0.5).stdout)
    assert [trial["known_goal"] for trial in result["trials"]] == [0, 1, 2, 3, 4, None]
    for trial in result["trials"]:
        assert sum(trial["probabilities"]) + trial["unlisted"] == pytest.approx(1)
    assert "Right known goal: 100%" in run("--goals", goals, "--at", 0.5).stdout


def test_a_trial_without_motion_is_reported_and_the_others_go_on(run):
    outcome = run("--json", reaches=[REACHES[0].stretch(size=0), *REACHES[1:]])
    assert [goal is None for goal in read_goals(outcome)] == [True] + 5 * [False]
    assert "No estimate for 1 of 6" in outcome.stderr


def test_the_papers_method_says_when_it_makes_up_its_guess(run):
    assert "needs a guess" in run("--method", "paper").stderr
    assert not run("--method", "paper", "--guess", 0.2, 0, 0).stderr


def test_millimetres_are_refused_until_they_are_named(run):
    large = [replace(reach.stretch(size=1000), width=20) for reach in REACHES]
    refused = run(reaches=[replace(reach, width=None) for reach in large])
    assert refused.exit_code == 1 and "--length-unit" in refused.stderr
    found = read_goals(run("--json", "--length-unit", "mm", reaches=large))
    np.testing.assert_allclose(found + START, read_goals(run("--json")), atol=1e-3)


@pytest.mark.parametrize(
    "options", ["--at 0", "--at 200", "--at nan", "--at soon", "--prior psychic"]
)
def test_bad_options_are_refused(run, options):
    outcome = run(*options.split())
    assert outcome.exit_code == 2 and not outcome.stdout


def test_a_labs_own_estimator_is_scored_like_ours(run, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    result = json.loads(run("--json", "--method", "write_an_estimator:SameAgain").stdout)
    distances = [np.linalg.norm(trial["goal"] - START) for trial in result["trials"]]
    assert distances == pytest.approx([0.25, *(reach.distance for reach in REACHES[:-1])], abs=1e-3)
    assert "coverage" in result["scores"]
    assert "Choose from posterior" in run("--method", "oracle").stderr
