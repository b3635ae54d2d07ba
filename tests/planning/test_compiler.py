"""The cache of compiled code, with the real compiler on a small function."""

import subprocess
import sys

import numpy as np
import pytest
from arms import assert_arrives, load

from comanip.errors import SetupError
from comanip.planning.planner import Planner
from comanip.settings.planner import MotorModel, PlannerSettings

START = """
import sys, casadi as ca
from comanip.planning.compiler import load_functions

def build():
    print("built")
    x = ca.SX.sym("x")
    return ca.Function("scale", [x], [float(sys.argv[1]) * x])

function = load_functions({"scale": build}, sys.argv[1], "a test")["scale"]
print(function.class_name(), function(3))
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMANIP_CACHE", str(tmp_path / "a cache"))
    return tmp_path / "a cache"


def start(*factors):
    """One process for each, all at once. Gives what they printed."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", START, str(x)], **pipes) for x in factors]
    return [process.communicate(timeout=120) for process in processes]


def plan_on(name, by):
    arm = load(name)
    goal = arm.hand_pose(arm.ready)[0] + by
    plan = Planner(arm, MotorModel(), PlannerSettings()).plan(arm.ready, 0 * arm.ready, goal, 0.01)
    assert_arrives(plan, arm, goal, 0.01)
    return plan


def test_concurrent_starts_compile_each_function_once_and_show_it(cache):
    results = start(2, 2, 2, 5)
    assert [out.split()[-2:] for out, _ in results] == [
        ["External", x] for x in ["6", "6", "6", "15"]
    ]
    assert sum("built" in out for out, _ in results[:3]) == 1
    assert all(("built" in out) == ("Compiling a test" in err) for out, err in results)


def test_a_library_that_was_cut_short_is_compiled_again(cache):
    start(2)
    (library,) = cache.glob("*/scale.so")
    library.write_bytes(library.read_bytes()[:1000])
    assert start(2)[0][0] == "built\nExternal 6\n"


def test_without_a_compiler_the_plan_is_the_same_and_the_user_is_told(monkeypatch, caplog):
    compiled = plan_on("point", (0.2, 0.1, 0))
    monkeypatch.setenv("CC", "no-such-compiler")
    np.testing.assert_allclose(plan_on("point", (0.2, 0.1, 0)).q, compiled.q, atol=1e-7)
    assert "`no-such-compiler` is not a working C compiler" in caplog.text


def test_a_users_own_arm_plans(monkeypatch):
    monkeypatch.setenv("CC", "false")  # spares the tests one compilation
    plan_on("own", (0.05, 0.1, -0.1))


def test_a_cache_that_cannot_be_written_is_explained(cache):
    cache.touch()
    with pytest.raises(SetupError, match="Set COMANIP_CACHE"):
        plan_on("point", (0.1, 0, 0))
