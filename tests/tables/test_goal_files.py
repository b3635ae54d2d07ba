"""Goal files."""

import numpy as np
import pytest

from comanip.errors import InputError
from comanip.tables.goal_files import GoalTable, read_goal_file, write_goal_file


@pytest.fixture
def path(tmp_path):
    return tmp_path / "goals.csv"


def test_a_goal_file_needs_no_z_and_no_width(path):
    path.write_text("Name;Y [mm];X [mm];Width [mm]\nleft;200;300;10\nright;-200;300;\n")
    goals = read_goal_file(path, 0.03)
    np.testing.assert_allclose(goals.positions, [(0.3, 0.2, 0), (0.3, -0.2, 0)])
    assert goals.widths == pytest.approx([0.01, 0.03])
    assert goals.names == ("left", "right")
    assert np.isnan(goals.orientations).all()


def test_a_spreadsheets_row_of_totals_is_no_goal(path):
    path.write_text("name,x,y\nleft,0.3,0.2\nright,0.3,-0.1\nTotal,0.6,0.1\n\n")
    assert read_goal_file(path).names == ("left", "right")


def test_goals_without_a_name_of_their_own_are_told_apart_by_number(path):
    path.write_text("goal,x,y\nbin,0.3,0.2\n,0.3,0\nbin,0.3,-0.1\n")
    assert read_goal_file(path).names == ("bin", "2", "bin (3)")


def test_saved_goals_come_back_whole(path):
    turns = np.array([[0.6, 0, 0, 0.8], [np.nan] * 4])
    goals = GoalTable(np.eye(2, 3), np.array([0.01, 0.02]), ("-x", "Zoë, 007"), turns)
    write_goal_file(path, goals)
    np.testing.assert_equal(tuple(read_goal_file(path)), tuple(goals))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("300,200\n", "metres"),
        ("0.3,\n", "missing"),
        ("", "0 goals"),
        ("0,0\n" * 101, "1 to 100"),
        ("0.3,0,1\n", "all four"),
    ],
    ids=["mm", "blank", "none", "many", "turn"],
)
def test_a_bad_goal_file_names_its_fault(path, rows, cause):
    path.write_text("x,y,qw\n" + rows)
    with pytest.raises(InputError, match=cause):
        read_goal_file(path)
