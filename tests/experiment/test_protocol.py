"""Protocol files, the order of their trials, and the journal of a participant's progress."""

import json
from collections import Counter
from itertools import pairwise

import pytest
from click.testing import CliRunner
from experiment.study_files import GOALS, make_protocol, write_protocol

from comanip.cli.main import main
from comanip.errors import InputError
from comanip.experiment.journal import Journal, open_journal
from comanip.experiment.protocol import count_orders, order_conditions


@pytest.mark.parametrize("count", range(1, 13))
def test_each_condition_takes_each_place_and_follows_each_other_equally_often(count):
    orders = [order_conditions(count, number + 1) for number in range(count_orders(count))]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert len(places) == count**2 and len(set(places.values())) == 1
    assert len(neighbours) == count * (count - 1) and len(set(neighbours.values())) <= 1


def test_a_block_is_its_practice_and_then_each_target_equally_often(tmp_path):
    protocol = make_protocol(tmp_path, widths=[0.01, 0.04], repeats=3, practice=5, rest_every=6)
    trials = protocol.plan(2)
    assert [trial.cue.trial for trial in trials] == list(range(1, 35))
    assert [trial.condition for trial in trials] == 17 * ["led"] + 17 * ["limp"]
    assert [trial.cue.practice for trial in trials] == 2 * (5 * [True] + 12 * [False])
    assert [trial.cue.trial for trial in trials if trial.rest] == [7, 13, 24, 30]
    targets = Counter((trial.cue.goal, trial.cue.width) for trial in trials[5:17])
    assert list(targets.values()) == [3, 3, 3, 3]
    assert all(set(trial.known_goals.widths) == {trial.cue.width} for trial in trials)


def test_the_order_depends_on_the_participant_and_the_seed_alone(tmp_path):
    def order(participant, **changes):
        return [t.cue for t in make_protocol(tmp_path, repeats=8, **changes).plan(participant)]

    assert order(1) == order(1, rest=5) != order(3)
    assert order(1) != order(1, seed=1)


def test_the_start_is_no_goal_and_only_a_strategy_that_plans_leads(tmp_path):
    conditions = {
        "a": {"task": "handover", "strategy": "transparent"},
        "b": {"task": "handover", "strategy": "adaptive", "begin": "push", "known_goals": False},
    }
    protocol = make_protocol(
        tmp_path, f"{GOALS}Home,0.3,0,0.5\n", start="home", conditions=conditions
    )
    trials = protocol.plan(1)
    assert protocol.start.tolist() == [0.3, 0, 0.5]
    assert {trial.cue.prompt for trial in trials} == {"reach"}
    assert [trial.known_goals.names for trial in trials] == 2 * [("left", "right")] + 2 * [()]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"protocol_version": 2}, "newer comanip"),
        ({"repeat": 3}, "no key repeat. Try: repeats"),
        ({"widths": [10, 40]}, "in metres"),
        ({"widths": [0.01, 0.01]}, "twice"),
        ({"repeats": 0}, "repeats cannot be 0"),
        ({"repeats": 9000}, "36,000 trials"),
        ({"goals": "gaols.csv"}, "gaols.csv"),
        ({"start": "middle"}, "Choose from left, right"),
        ({"conditions": {}}, "conditions cannot be"),
        ({"conditions": {"a": "adaptive"}}, "Write conditions.a as"),
        ({"conditions": {"a": {"strategy": "adaptiv"}}}, "adaptiv"),
        ({"conditions": {"a": {"task": "sync"}}}, "conditions.a.strategy is missing"),
        ({"conditions": {False: {"strategy": "adaptive"}}}, "Quote"),
    ],
)
def test_a_bad_protocol_names_its_fault(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        make_protocol(tmp_path, **changes)


def test_a_journal_that_is_cut_at_any_byte_goes_on_from_its_last_whole_line(tmp_path):
    protocol = make_protocol(tmp_path)
    with open_journal(protocol, 1) as journal:
        for trial in (1, 2):
            journal.note("cued", trial=trial, attempt=1)
            journal.note("done", trial=trial, attempt=1)
    whole = journal.path.read_bytes()
    for size in range(0, len(whole), 23):
        journal.path.write_bytes(whole[:size])
        done = sum(b'"done"' in line for line in whole[:size].split(b"\n")[:-1])
        Journal(protocol, 1).note("discard", trial=4)
        assert [t.cue.trial for t in Journal(protocol, 1).pending] == [1, 2, 3][done:]


def test_a_participant_is_run_by_one_operator_and_under_one_protocol(tmp_path):
    with open_journal(protocol := make_protocol(tmp_path), 1) as journal:
        journal.note("cued", trial=1, attempt=1)
        with pytest.raises(InputError, match="Another"), open_journal(protocol, 1):
            pass
    assert Journal(make_protocol(tmp_path, rest=1), 1).list_void() == [(1, 1)]
    with pytest.raises(InputError, match="have changed"):
        Journal(make_protocol(tmp_path, GOALS.replace("0.14", "0.15")), 1)


def test_the_list_of_trials_needs_no_robot_and_writes_nothing(tmp_path):
    arguments = ["operate", "--protocol", write_protocol(tmp_path), "--participant", 2, "--list"]
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"])
    assert [t["condition"] for t in json.loads(result.stdout)["trials"]] == ["led"] * 2 + [
        "limp"
    ] * 2
    assert len(list(tmp_path.iterdir())) == 2
