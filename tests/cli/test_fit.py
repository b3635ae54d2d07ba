import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from made_reaches import make_operator

from comanip.cli.main import main
from comanip.inference.profile import load_profile
from comanip.tables.reach_files import read_reaches, write_reaches

HABITS = {"distances": (0.4, 0.5), "slowness": 2.5}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twenty reaches of a slow operator, without goals, and more of them with."""
    folder = tmp_path_factory.mktemp("fit")
    taught = [replace(reach, goal=None, width=None) for reach in make_operator(20, **HABITS)]
    write_reaches(folder / "taught.csv", taught)
    write_reaches(folder / "later.csv", make_operator(40, seed=1, **HABITS))
    return folder


@pytest.fixture(scope="module")
def fitted(folder):
    return run("fit", folder / "taught.csv", "--out", folder / "slow.yaml")


def test_twenty_reaches_give_a_profile_a_progress_bar_and_a_verdict(folder, fitted):
    assert "Held-out reaches got better." in fitted.stdout
    assert "Fitting" in fitted.stderr
    assert load_profile(folder / "slow.yaml").source == "20 reaches of 1 person in taught.csv"


def test_it_judges_at_the_configured_time_and_names_a_better_one(folder, tmp_path):
    late = ["--set", "inference.observation_time=1.5", "--out", tmp_path / "profile.yaml"]
    printed = run("fit", folder / "taught.csv", *late).stdout
    assert "goal error at 1.5 s" in printed and "leave more to help with" in printed


def test_infer_reads_that_operators_later_reaches_better(folder, fitted):
    before, after = (
        json.loads(run("infer", folder / "later.csv", "--prior", "none", "--json", *options).stdout)
        for options in ([], ["--profile", folder / "slow.yaml"])
    )
    assert after["scores"]["median_error"] < before["scores"]["median_error"] / 2
    assert after["scores"]["coverage"] >= 0.8


def test_plan_slows_to_that_operators_pace(folder, fitted):
    def time_half_way(*options):
        reach = ["--robot", "point", "--by", 0.4, 0, 0, "--width", 0.02, "--json"]
        plan = json.loads(run("plan", *reach, *options).stdout)
        samples = zip(plan["t"], plan["position"], strict=True)
        return next(t for t, position in samples if position[0] > plan["position"][0][0] + 0.2)

    assert time_half_way("--profile", folder / "slow.yaml") > 1.5 * time_half_way()


def test_nothing_is_overwritten(folder, fitted):
    for name in ("slow.yaml", "taught.csv"):
        content = (folder / name).read_bytes()
        outcome = run("fit", folder / "taught.csv", "--out", folder / name)
        assert outcome.exit_code == 1 and "nothing is overwritten" in outcome.stderr
        assert (folder / name).read_bytes() == content


def test_what_cannot_be_fitted_is_refused_before_anything_is_written(folder, tmp_path):
    write_reaches(few := tmp_path / "few.csv", make_operator(3))
    taught, out = folder / "taught.csv", tmp_path / "profile.yaml"
    for arguments, cause in [
        ([few, "--out", out], "Record about twenty"),
        ([taught, "--subject", 7, "--out", out], "no subject 7"),
        ([taught, "--out", tmp_path / "missing" / "profile.yaml"], "Cannot write"),
    ]:
        outcome = run("fit", *arguments)
        assert outcome.exit_code == 1 and cause in outcome.stderr
    assert list(tmp_path.iterdir()) == [few]


def test_another_labs_pointing_is_learned_from_twenty_reaches(shared_data, tmp_path):
    reaches = read_reaches(shared_data / "reaches" / "pointing_3d.csv.gz")
    write_reaches(path := tmp_path / "pointing.csv", reaches[:20])
    result = json.loads(run("fit", path, "--json", "--out", tmp_path / "profile.yaml").stdout)
    assert (result["reaches"], result["verdict"]) == (20, "better")
    assert all(figure["after"] < figure["before"] for figure in result["held_out"])
    assert result["better_observation_time"] < 0.2
