"""What goal inference learns and is told, in closed loop and again in the replay of its bag."""

from pathlib import Path

import numpy as np
import pytest
from analysis.bag_making import ours, text, write_bag
from made_reaches import make_stroke

from comanip import load_config
from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.replay import replay_bags
from comanip.control.run_record import RunRecord
from comanip.control.stages.goal_inference import GoalInference
from comanip.errors import InputError
from comanip.messages.topics import RUN_TOPIC, TOPICS
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts

OWN = "write_an_estimator:SameAgain"
REACH = make_stroke((0.5, 0, 0), 1.5)
TWINS = m.KnownGoals(np.array([(0.5, 0.02, 0), (0.5, -0.02, 0)]), np.full(2, 0.02))
SECOND = m.GoalLikelihoods(np.array([0.1, 0.9]))


class Session:
    """The stage alone, shown the same reach again and again."""

    def __init__(self, **values):
        config = load_config(overrides=values)
        self.stage = GoalInference(config.load_arm(), config, config.load_profile())
        self.time = 0.0
        self.show(REACH.start)

    def show(self, position):
        self.time += 0.01
        joints, still = np.zeros(7), np.zeros(3)
        state = m.State(self.time, joints, joints, position.copy(), np.eye(4)[3], still, still)
        return self.stage.handle(state)

    def reach(self, *before, ending=m.Phase.RELEASED):
        said = [out for message in before for out in self.stage.handle(message)]
        for index, position in enumerate(REACH.position):
            said += self.show(position)
            if index == REACH.onset:
                self.stage.handle(m.Onset(self.time, position.copy()))
                self.stage.handle(m.Phase.OBSERVING)
        for message in (ending, m.Rest(self.time, REACH.goal.copy()), m.Phase.READY):
            said += self.stage.handle(message)
        return {type(message): message for message in said}

    def miss(self, *before, **ending):
        return np.linalg.norm(self.reach(*before, **ending)[m.Goal].position - REACH.goal)


def test_an_operator_is_learned_until_another_participant_is_named():
    session = Session()
    first, _, third = (session.miss(m.Labels("P1", condition)) for condition in "abc")
    assert third < first / 3
    assert session.miss(m.Labels("P2", "a")) == pytest.approx(first)


def test_nothing_is_learned_from_a_fault_or_with_no_prior():
    faulty, forgetful = Session(), Session(**{"inference.prior": "none"})
    assert faulty.miss(ending=m.Phase.DISARMED) == pytest.approx(faulty.miss())
    assert forgetful.miss() == pytest.approx(forgetful.miss())


def test_outside_evidence_serves_one_trial_and_goes_stale():
    def odds(*before):
        chances = session.reach(*before)[m.GoalProbabilities].values
        return chances[1] / chances[0]

    session = Session()
    assert [odds(TWINS, SECOND), odds()] == pytest.approx([9, 1])
    session.stage.handle(SECOND)
    session.time += 30
    assert odds() == pytest.approx(1)


def test_likelihoods_for_another_list_of_goals_are_ignored_with_a_warning(caplog):
    said = Session().reach(TWINS, m.GoalLikelihoods(np.arange(5.0)))
    assert m.Goal in said and "5 likelihoods for 2 known goals" in caplog.text


def test_likelihoods_of_any_size_are_taken_from_the_topic_and_senseless_ones_refused():
    from rosbags.typesys import Stores, get_typestore

    types = get_typestore(Stores.LATEST).types

    def decode(values):
        ros = types["std_msgs/msg/Float64MultiArray"](layout=None, data=np.array(values))
        return TOPICS[m.GoalLikelihoods].decode(ros)

    assert decode([2e6, 8e6]).values.tolist() == [0.25, 1]
    for values in ([-1.0, -2.0], [np.nan, 1.0], [np.inf, 1.0]):
        with pytest.raises(InputError, match="goal_likelihoods"):
            decode(values)


def record(values, told):
    """Two simulated trials, with what `told` makes of the true goal said before each."""
    config = load_config(overrides={"sim.trials": 2, "sim.arm": "ideal", **values})
    profile = config.load_profile()
    entries = [text(f"/{RUN_TOPIC}", RunRecord.of(config, profile).to_json(), 0.0)]
    with Lockstep(config, profile, write_scripts(config)) as run:
        for message in run.stream():
            said = [message]
            if isinstance(message, m.State):
                said.insert(0, m.JointSample(message.stamp, run.rig.arm.joint_names, message.q))
            for each in told(message.position) if isinstance(message, m.TrueGoal) else ():
                said.append(each)
                run.send(each)
            entries += [ours(each, run.rig.time) for each in said if type(each) in TOPICS]
    return entries


def replay(folder, entries, **changes):
    """The largest distance from a live estimate to the replayed one, and the notes."""
    result = replay_bags([write_bag(folder, entries)], ReplayOptions(changes))
    return max(trial["live_difference"] for trial in result.select("ok")), result.bags[0].notes


def test_a_replay_uses_the_evidence_that_the_run_had(tmp_path):
    offsets, second = np.array([(0, 0, 0), (0, 0, 0.01)]), m.GoalLikelihoods(np.array([0, 1.0]))
    run = record({"sim.trials": 1}, lambda g: (m.KnownGoals(g + offsets, TWINS.widths), second))
    without = [entry for entry in run if entry[0] != "/comanip/goal_likelihoods"]
    assert replay(tmp_path / "with", run)[0] < 1e-6 < replay(tmp_path / "without", without)[0]


def test_a_labs_estimator_runs_in_the_loop_and_in_a_replay_that_names_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples")
    run = record({"inference.method": OWN}, lambda goal: ())
    assert replay(tmp_path / "named", run, **{"inference.method": OWN})[0] < 1e-6
    difference, notes = replay(tmp_path / "unnamed", run)
    assert difference > 1e-3 and "If you trust that code" in notes[0]


def test_an_estimator_that_fails_gives_a_reason_and_no_goal():
    said = Session(**{"inference.method": "comanip:Estimator"}).reach()
    assert m.Goal not in said and "NotImplementedError" in said[m.Solve].error
