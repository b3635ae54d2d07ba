"""`comanip plan`."""

import json

import numpy as np
import pytest
from arms import load
from click.testing import CliRunner

from comanip.cli.main import main


def run(words, *more):
    return CliRunner().invoke(main, ["plan", *words.split(), *more])


def plan(words, *more):
    result = run(f"{words} --json", *more)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("robot", ["fr3", "Panda", "planar", "point"])
def test_the_json_holds_a_plan_from_the_ready_pose(robot):
    result, arm = plan(f"--robot {robot} --by 0.1 -0.2 0 --width 0.01"), load(robot.lower())
    assert np.shape(result["q"]) == np.shape(result["tau"]) == (len(result["t"]), len(arm.ready))
    assert result["q"][0] == pytest.approx(arm.ready)
    travel = np.subtract(result["position"][-1], result["position"][0])
    assert travel == pytest.approx([0.1, -0.2, 0], abs=1e-3)
    assert result["objective"] < 0 < result["solve_ms"]


def test_the_reference_agrees():
    fast, reference = (plan(f"--by 0.2 0.1 -0.1 --solver {x}") for x in ("fast", "reference"))
    assert fast["objective"] == pytest.approx(reference["objective"], rel=0.01)
    assert fast["t"] == reference["t"]


def test_a_file_is_planned_for_like_a_name(tmp_path):
    (tmp_path / "my arm.urdf").write_text(load("point").urdf)
    result = plan("--by 0 0 0.3 --width 0.01x0.01x0.04", "--robot", str(tmp_path / "my arm.urdf"))
    assert result["position"][-1] == pytest.approx([0, 0, 0.3], abs=1e-3)


def test_people_get_a_summary():
    output = run("--robot planar --paper --by 0.2 0 0").stdout
    assert "Enters the target at" in output and "Peak speed" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--by 1.5 0 0", "out of reach"),
        ("--by 1.5 0 0 --solver reference", "out of reach"),
        ("--by 20 0 0", "in metres"),
        ("--by nan 0 0", "in metres"),
        ("--by 0.1 0 0 --width 20", "in metres"),
        ("--by 0.1 0 0 --width 0.1x0.1", "one width, or three"),
        ("--by 0,1 0 0", "not a valid float"),
        ("--by 0.1 0 0 --robot ur5", "fr3, panda, planar, point"),
    ],
)
def test_bad_requests_end_in_a_message(words, message):
    result = run(f"{words} --json")
    assert isinstance(result.exception, SystemExit) and result.exit_code and not result.stdout
    assert message in result.stderr
