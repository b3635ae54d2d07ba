"""`comanip bench` runs and judges its rows. How fast anything is, no test says."""

import importlib
import json
import math

import pytest
from click.testing import CliRunner

from comanip.benchmarks.rows import Row
from comanip.cli.bench import GROUPS
from comanip.cli.main import main


def run(words):
    return CliRunner().invoke(main, ["bench", *words.split()])


def measure(words):
    result = run(f"{words} --quick --json")
    assert result.exit_code == 0, result.output
    rows = json.loads(result.stdout)["rows"]
    assert all(math.isfinite(row["median"]) for row in rows)
    return {row["name"]: row for row in rows}


def test_the_planner_and_fatrop_groups_arrive_and_agree(monkeypatch):
    monkeypatch.setattr("comanip.benchmarks.fatrop.PATIENCE", 3.0)
    rows = measure("planner fatrop --set robot.name=point")
    assert rows["Plans that end inside the target"]["met"]
    assert rows["Bad plans that were not reported"]["met"]
    assert rows["Our objective above Fatrop's"]["met"]


def test_the_ipopt_group_arrives_and_agrees():
    rows = measure("ipopt")
    assert rows["From rest: IPOPT converges and arrives"]["median"] == 100
    assert rows["From rest: Our objective above IPOPT's"]["met"]


def test_the_crocoddyl_group_arrives():
    pytest.importorskip("crocoddyl", reason="Crocoddyl is only in the bench extra")
    assert measure("crocoddyl")["FDDP arrives, cold and warm"]["median"] > 90


def test_people_get_a_table():
    lines = run("inference --quick").stdout.splitlines()
    assert "median" in lines[0] and "p99" in lines[0]
    assert any("Goal update" in line and "≤ 2" in line for line in lines)


def test_only_the_groups_own_table_is_rewritten(tmp_path):
    page, rest = tmp_path / "page.md", "<!-- end -->\n<!-- bench study -->\nkept\n<!-- end -->\n"
    page.write_text(f"Text\n<!-- bench inference -->\nstale\n{rest}")
    assert "no table for these groups" in run(f"ipopt --update {page}").stderr
    assert run(f"inference --quick --update {page}").exit_code == 0
    text = page.read_text()
    assert text.startswith("Text\n") and text.endswith(rest)
    assert "| Goal update" in text and "stale" not in text


def test_a_named_group_that_cannot_run_says_why():
    result = run("goals")
    assert result.exit_code == 1 and "--reaches FILE" in result.stderr


@pytest.mark.parametrize("module", GROUPS.values())
def test_each_group_can_be_found(module):
    assert importlib.util.find_spec(module)


@pytest.mark.parametrize(
    ("samples", "target", "met"),
    [
        ([1, 2, 9], {}, None),
        ([1, 2, 9], {"at_most": 2}, True),
        ([1, 2, 9], {"at_most": 2, "p99_at_most": 5}, False),
        ([1, 2, 9], {"at_least": 3}, False),
        ([], {"at_most": 2}, False),
    ],
)
def test_a_row_meets_its_target_only_if_every_bound_holds(samples, target, met):
    assert Row.of("row", "ms", samples, **target).met is met
