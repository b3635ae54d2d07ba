"""What the docs say of the code, and of each other."""

import re
from pathlib import Path

import numpy as np
import pytest

import comanip
from comanip.config import Config, declarations

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
SECTIONS = "|".join(Config.model_fields)
# Parameters of the CRISP controller, whose names look like ours.
FOREIGN = {"task.d_pos_"}


def run_example(page):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]
    exec(code, names := {})
    return code, names


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_ten_line_example_plans_to_a_goal_ahead_of_the_hand():
    code, names = run_example("api.md")
    assert len([line for line in code.splitlines() if line]) == 10
    goal, path = names["goal"].position, names["path"]
    assert (goal - path[-1]) @ (path[-1] - path[0]) > 0
    assert np.linalg.norm(names["plan"].position[-1] - goal) < 0.01


def test_the_lockstep_example_plays_its_trials():
    assert len(run_example("simulation.md")[1]["trials"]) == 2


@pytest.mark.parametrize("name", comanip.__all__)
def test_each_public_name_loads_and_is_documented(name):
    assert getattr(comanip, name).__name__ == name
    assert f"`{name}" in (ROOT / "docs" / "api.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in list_anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_parameter_that_is_named_exists(page):
    named = set(re.findall(rf"`((?:{SECTIONS})\.[a-z_]+)[`:=]", page.read_text()))
    files = {name for name in named if name.endswith((".yaml", ".py", ".csv"))}
    assert not named - files - FOREIGN - set(declarations())
