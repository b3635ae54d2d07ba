"""The person who aims at the goal, and a lab's own."""

import numpy as np
import pytest

from comanip.benchmarks.people import compare_timing, fit_fitts_law, train
from comanip.errors import InputError
from comanip.settings.sim import SimSettings
from comanip.sim.people.goal_person import GoalPerson
from comanip.sim.people.subjects import Subject, Subjects
from comanip.tables.reach_files import read_reaches


def test_a_free_hand_follows_fitts_law():
    slope, fit = fit_fitts_law([train(seed) for seed in range(3)], repeats=1)
    assert 0.08 < slope < 0.3
    assert fit > 0.75


def test_a_free_hand_keeps_the_recordings_timing(shared_data):
    recorded = read_reaches(shared_data / "reaches" / "planar_small.csv")[12:36]
    assert compare_timing(recorded) == pytest.approx(1, abs=0.2)


def test_practice_teaches_the_load():
    assert GoalPerson(0).belief[0] > 2
    assert train(0).belief[0] == pytest.approx(0.3, abs=0.5)


def test_each_subject_is_made_once_and_has_their_own_traits():
    def feel(subject):
        subject.begin(np.zeros(3), np.ones(3), 0.02, 1.0)
        return subject.step(np.zeros(3), np.zeros(3)).tolist()

    first, again = Subjects(SimSettings(person="goal")), Subjects(SimSettings(person="goal"))
    assert first.meet("A") is first.meet("A")
    assert feel(first.meet("A")) == feel(again.meet("A")) != feel(first.meet("B"))
    assert Subjects(SimSettings()).meet("A") is None


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (lambda *_: None, "three finite numbers"),
        (lambda *_: [0, 0, np.nan], "three finite numbers"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_labs_person_who_fails_is_named(step, advice):
    kind = type("Mine", (), {"__init__": lambda *_: None, "step": step})
    with pytest.raises(InputError, match=f"lab:Mine.*{advice}"):
        Subject(kind, "lab:Mine", 0).step(np.zeros(3), np.zeros(3))
