import logging
import typing

import numpy as np
import pytest

from comanip.config import load_config
from comanip.errors import InputError
from comanip.settings.sim import Behaviour
from comanip.sim.people.intent import STEP, retrace
from comanip.sim.scripts import write_scripts
from comanip.tables.reach import Reach
from comanip.tables.reach_files import read_reaches


def configure(**values):
    return load_config(overrides={f"sim.{name}": value for name, value in values.items()})


def record(distance=0.25, trial="1"):
    """A reach along −x from far away, at 100 Hz, after half a second of rest."""
    t = np.arange(150) / 100
    s = np.clip(t - 0.5, 0, 1)[:, None]
    start, travel = np.array([5.0, -3.0, 1.0]), np.array([-distance, 0.0, 0.0])
    return Reach("a", trial, t, start + travel * s**3 * (10 - 15 * s + 6 * s**2), start + travel)


def test_a_seed_gives_the_same_scripts_and_another_seed_others():
    first, again, other = (write_scripts(configure(seed=seed)) for seed in (1, 1, 2))
    for a, b, c in zip(first, again, other, strict=True):
        assert np.array_equal(a.intent.position, b.intent.position)
        assert not np.allclose(a.goal, c.goal)


@pytest.mark.parametrize("behaviour", typing.get_args(Behaviour))
@pytest.mark.parametrize("reaches", [None, [record()] * 8], ids=["synthetic", "recorded"])
def test_every_path_is_smooth_stays_off_the_walls_and_ends_at_its_goal(behaviour, reaches):
    config = configure(behaviour=behaviour, trials=8)
    arm, limits = config.load_arm(), config.limits
    scripts = write_scripts(config, reaches)
    assert len(scripts) == 8
    for script in scripts:
        path = arm.hand_pose(arm.ready)[0] + script.intent.position
        assert (path >= np.add(limits.workspace_min, limits.wall_depth)).all()
        assert (path <= np.subtract(limits.workspace_max, limits.wall_depth)).all()
        assert np.abs(np.diff(script.intent.velocity, axis=0)).max() / STEP < 10
        assert script.intent.position[[0, -1]] == pytest.approx(
            np.array([np.zeros(3), script.goal]), abs=1e-3
        )


def test_decoys_are_as_far_as_the_goal_45_degrees_apart_and_around_it_at_random():
    places = set()
    for script in write_scripts(configure(known_goals=3), [record()] * 20):
        goals = script.known_goals
        assert np.linalg.norm(goals, axis=1) == pytest.approx(0.25)
        turns = np.angle((goals[1:, 0] + 1j * goals[1:, 1]) / (goals[:-1, 0] + 1j * goals[:-1, 1]))
        assert np.degrees(turns) == pytest.approx(45)
        (place,) = np.flatnonzero(np.linalg.norm(goals - script.goal, axis=1) < 1e-9)
        places.add(place)
    assert places == {0, 1, 2}


def test_a_change_of_mind_goes_to_another_known_goal():
    config = configure(known_goals=3, behaviour="change_of_mind")
    for script in write_scripts(config, [record()] * 6):
        early = script.intent.position[round(script.intent.find_time(0.3) / STEP)]
        first = (script.known_goals @ early).argmax()
        distances = np.linalg.norm(script.known_goals - script.goal, axis=1)
        assert distances.min() < 1e-9
        assert abs(distances.argmin() - first) == 1


def test_a_recording_keeps_its_timing_up_to_its_last_sample():
    reach = record()
    intent, scored_time = retrace(reach)
    steps = np.round((reach.t[60:] - reach.t[-1] + scored_time) / STEP).astype(int)
    assert intent.position[steps] == pytest.approx(reach.position[60:] - reach.start, abs=5e-4)


@pytest.mark.parametrize("fault", ["freeze", "outlier"])
def test_the_person_does_not_repeat_a_trackers_fault(fault):
    clean, faulty = record(), record()
    if fault == "freeze":
        faulty.position[90:110] = faulty.position[90]
    else:
        faulty.position[100, 1] += 0.05
    expected, found = retrace(clean)[0], retrace(faulty)[0]
    assert np.abs(found.position - expected.position).max() < 0.006
    assert np.abs(found.velocity - expected.velocity).max() < 0.1


def test_a_reach_that_fits_nowhere_is_named_and_left_out(caplog):
    with caplog.at_level(logging.WARNING):
        scripts = write_scripts(configure(), [record(1.5, "long"), record(0.2, "short")])
    assert [script.trial for script in scripts] == ["short"]
    assert "trial long" in caplog.text
    with pytest.raises(InputError, match=r"robot\.ready"):
        write_scripts(configure(), [record(1.5)])


def test_all_recorded_people_fit_with_their_decoys(shared_data):
    reaches = read_reaches(shared_data / "reaches" / "planar_small.csv")
    assert len(write_scripts(configure(known_goals=3), reaches)) == len(reaches)
