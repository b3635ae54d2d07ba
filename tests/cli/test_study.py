"""`comanip study`."""

import csv
import json
import re
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from click.testing import CliRunner

from comanip.analysis.study import CONDITIONS, run_study
from comanip.cli.main import main
from comanip.config import load_config
from comanip.control.strategies.base import Strategy
from comanip.sim.people.intent import draw_reach
from comanip.sim.scripts import write_scripts
from comanip.tables.reach import Reach
from comanip.tables.reach_files import write_reaches


@pytest.fixture(scope="module")
def reaches(tmp_path_factory):
    """Two reaches whose recordings end before the hand arrives."""
    random, goal, found = np.random.default_rng(0), np.array([0.2, 0.0, 0.0]), []
    for subject in ("=1+1", "<b>"):
        path = draw_reach(goal, 0.02, random).position[:501:10]
        found.append(Reach(subject, "1", 0.01 * np.arange(len(path)), path, goal, 0.02))
    path = tmp_path_factory.mktemp("study") / "reaches.csv"
    write_reaches(path, found)
    return path


def run(file, out, words):
    return CliRunner().invoke(main, ["study", str(file), "--out", str(out), *words.split()])


def study(file, out, words):
    result = run(file, out, f"--json --jobs 1 {words}")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def read_rows(folder):
    with (folder / "trials.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_study_writes_its_table_and_report_and_scores_recordings_to_their_end(reaches, tmp_path):
    result = run(reaches, tmp_path, "--jobs 1")
    assert result.exit_code == 0, result.output
    assert "minimum_jerk" in result.stdout
    rows = read_rows(tmp_path)
    assert len(rows) == 14
    assert len({round(float(row["duration"]), 6) for row in rows[:7]}) == 1
    assert all(0.35 < float(row["duration"]) < 0.5 for row in rows)
    assert rows[0]["subject"] == "'=1+1"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The person is simulated" in page
    assert "Subject &lt;b&gt;" in page
    assert "adaptive less minimum_jerk" in page


def test_the_reference_can_be_chosen(reaches, tmp_path):
    found = study(reaches, tmp_path, "--strategy transparent --against minimum_jerk --trials 1")
    assert found["reference"] == "minimum_jerk"
    assert list(found["differences"]) == ["transparent"]


def test_a_back_end_that_cannot_stream_its_results_gives_the_same_rows():
    class Batch(joblib.parallel.ThreadingBackend):
        supports_return_generator = False

    config = load_config(overrides=CONDITIONS | {"sim.trials": 1})
    job = (config, config.load_profile(), write_scripts(config), ["transparent"])
    with joblib.parallel_config(backend=Batch(), n_jobs=2):
        rows = list(run_study(*job))
    assert rows == list(run_study(*job))


def test_results_depend_on_the_seed_alone_and_not_on_the_workers(reaches, tmp_path):
    words = "--strategy adaptive --known-goals 3"
    first = study(reaches, tmp_path / "1", words)
    assert study(reaches, tmp_path / "2", f"{words} --jobs 2") == first
    assert read_rows(tmp_path / "1") == read_rows(tmp_path / "2")
    assert study(reaches, tmp_path / "3", f"{words} --seed 1") != first


def test_a_parameter_file_cannot_change_the_conditions_and_set_is_reported(reaches, tmp_path):
    file = tmp_path / "lab.yaml"
    file.write_text("/**: {ros__parameters: {controller: {damping: 30.0}}}")
    words = "--strategy transparent --trials 1"
    standard = study(reaches, tmp_path / "1", words)
    assert study(reaches, tmp_path / "2", f"{words} --config {file}") == standard
    changed = study(reaches, tmp_path / "3", f"{words} --set sim.load_error=0.5")
    assert changed["changes"] == {"sim.load_error": 0.5}
    assert changed["strategies"] != standard["strategies"]


def test_the_documented_strategy_runs(reaches, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "strategies.md").read_text(encoding="utf-8")
    (tmp_path / "my_lab.py").write_text(re.findall(r"```python\n(.*?)```", page, re.S)[0])
    monkeypatch.syspath_prepend(tmp_path)
    found = study(
        reaches, tmp_path / "out", "--strategy my_lab:Attract transparent --known-goals 1"
    )
    assert found["differences"]["my_lab:Attract"]["work"]["median"] < 0


def test_a_labs_person_is_made_once_per_subject_and_strategy_and_practises(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "strategies.md").read_text(encoding="utf-8")
    code = re.findall(r"```python\n(.*?)```", page, re.S)[1]
    code += "\nmade = []\nclass Counted(Person):\n    def begin(self, *arguments):\n"
    code += "        made.append(self)\n        super().begin(*arguments)\n"
    (tmp_path / "my_people.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    goal = np.array([0.15, 0.0, 0.0])
    path = draw_reach(goal, 0.04, np.random.default_rng(0)).position[::10]
    reaches = [Reach("A", trial, 0.01 * np.arange(len(path)), path, goal, 0.04) for trial in "12"]
    write_reaches(tmp_path / "reaches.csv", reaches)
    words = (
        "--person my_people:Counted --practice 1 --task handover --strategy transparent one_shot"
    )
    found = study(tmp_path / "reaches.csv", tmp_path / "out", words)
    made = sys.modules["my_people"].made
    assert made[0] is made[1] is not made[2] is made[3]
    assert [row["trial"] for row in read_rows(tmp_path / "out")] == ["2", "2"]
    helped, limp = (found["strategies"][name] for name in ("one_shot", "transparent"))
    assert helped["impulse"] < limp["impulse"]
    assert helped["settle_time"] < 5
    assert helped["aborted"] == limp["aborted"] == 0


def test_a_strategy_that_always_fails_ends_the_study_early(reaches, tmp_path, monkeypatch):
    code = "class Broken(Strategy):\n    def assist(self, trial, state):\n        return 1 / 0\n"
    (tmp_path / "broken.py").write_text(f"from {Strategy.__module__} import Strategy\n{code}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("comanip.cli.study.HOPELESS_AFTER", 1)
    result = run(reaches, tmp_path / "out", "--strategy broken:Broken --jobs 1")
    assert "Stopped after 1 of 2 reaches" in result.output
    assert "broken:Broken failed: ZeroDivisionError" in result.output
    assert (tmp_path / "out" / "unfinished.csv").exists()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("--strategy adaptiv", "Choose from"),
        ("adaptive", "--strategy adaptive"),
        ("--subject 9", "no subject '9'"),
        ("--person gaol", "Choose path or goal"),
        ("--person math:pi", "begin and step"),
        ("--practice 1", "leave none to score"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(reaches, tmp_path, words, advice):
    result = run(reaches, tmp_path / "out", words)
    assert result.exit_code != 0
    assert advice in result.output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("known_goals", "work", "force"), [(3, 0.45, 0.7), (0, 0.55, 0.7)])
def test_adaptive_helps_recorded_people(shared_data, tmp_path, known_goals, work, force):
    words = f"--known-goals {known_goals} --trials 5 --subject 2 --subject 4 --subject 6"
    file = shared_data / "reaches" / "planar_small.csv"
    medians = study(file, tmp_path, f"{words} --strategy adaptive transparent")["strategies"]
    assert medians["adaptive"]["work"] < work * medians["transparent"]["work"]
    assert medians["adaptive"]["rms_force"] < force * medians["transparent"]["rms_force"]
