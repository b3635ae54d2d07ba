import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from comanip.cli.main import main
from comanip.inference.motor.reacher import Reacher, load_point_mass
from comanip.inference.profile import load_profile
from comanip.tables.reach_files import write_reaches


def run(*arguments):
    return CliRunner().invoke(main, ["reproduce", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return json.loads(run("--json", "--out", tmp_path_factory.mktemp("report")).stdout)


@pytest.fixture
def reach_file(tmp_path):
    """One person's reach that is longer than either arm can follow."""
    reach = Reacher(load_point_mass(), load_profile().motor).reach((0.9, 0, 0), 0.03)[1]
    path = tmp_path / "<b>long.csv"
    write_reaches(path, [reach])
    return path


def test_the_page_holds_every_study_and_says_what_it_lacks(result):
    page = Path(result["report"]).read_text(encoding="utf-8")
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 6
    assert "No match to a figure of the paper is claimed" in page
    assert "No reach file was given" in page


def test_halving_the_step_leaves_every_movement_time(result):
    assert result["robot"] == "fr3"
    for name in ("point", "robot"):
        assert result["likeness"][name]["unplanned"] == 0
        assert 0 < result["likeness"][name]["step_change"] < 0.05


def test_the_papers_model_gets_its_best_noise_and_still_misses_the_peak(result):
    paper, ours = result["likeness"]["paper"], result["likeness"]["planar"]
    assert 0.01 < result["kappa"] < 1 and paper["unplanned"] == 0
    assert paper["movement_time_error"] < 0.2 and paper["peak_speed_error"] < 0.15
    assert paper["peak_time_error"] > 2 * ours["peak_time_error"]


def test_on_the_planar_arm_narrower_and_farther_targets_take_longer(result):
    times = np.reshape(result["planar_study"]["ours"]["movement_time"], (3, 4))
    assert (np.diff(times, axis=0) > 0).all() and (np.diff(times, axis=1) < 0).all()


def test_watching_improves_on_the_guess(result):
    study = result["goal_estimation"]
    assert max(study["on_ours"]["posterior"]["error"]) < study["guess_error"]
    assert study["on_ours"]["paper"]["failures"] == 0


def test_conditions_out_of_reach_are_reported_and_a_files_name_stays_text(reach_file, tmp_path):
    printed = run(reach_file, "--out", tmp_path / "out").stdout
    assert "Ours, fr3 (no plan in 1 of 1 conditions)" in printed
    assert "&lt;b&gt;long.csv" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_folds_without_subjects_are_refused_before_anything_is_written(reach_file, tmp_path):
    for files, cause in [([], "needs recordings"), ([reach_file], "the reaches name 1")]:
        outcome = run(*files, "--folds", 2, "--out", tmp_path / "out")
        assert outcome.exit_code == 1 and cause in outcome.output
    assert not (tmp_path / "out").exists()
