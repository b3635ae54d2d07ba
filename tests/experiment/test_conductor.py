"""Protocols and scripts, with the real stages and the simulated arm in lockstep."""

import math

import pytest
from analysis.bag_making import ours, write_bag
from experiment.study_files import GOALS, make_protocol

from comanip import messages as m
from comanip.analysis.replay import replay_bags
from comanip.cli.console import Console
from comanip.cli.protocol_console import ProtocolConsole
from comanip.config import load_config
from comanip.errors import RefusedError
from comanip.experiment.bookkeeper import Bookkeeper
from comanip.experiment.controls import Controls
from comanip.experiment.journal import open_journal
from comanip.messages.topics import TOPICS
from comanip.sim.lockstep import Lockstep

CHOICES = {"task.name": m.TaskChoice, "task.strategy": m.StrategyChoice}
SETTINGS = {"sim.person": "goal", "sim.experimenter": False, "sim.arm": "ideal"}


class Killed(BaseException):
    pass


class LockstepControls(Controls):
    """`meddle` is called as time passes. Only what `save_bag` has seen outlasts a kill."""

    def __init__(self):
        config = load_config(overrides=SETTINGS)
        self.lockstep = Lockstep(config, config.load_profile())
        self.bookkeeper = Bookkeeper(self.lockstep.rig.arm, config, self._publish)
        self.meddle = lambda: None
        self.heard, self.saved, self.is_dead = [], [], False
        self._pass_on(self.lockstep.run_for(0.5))

    def call(self, service):
        if self.is_dead:
            raise Killed
        if service == "save_bag":
            self.saved = list(self.heard)
            return "bag"
        if service in self.bookkeeper.services:
            return self.bookkeeper.services[service]()
        self._pass_on(self.lockstep.send(m.Request(service)))
        return ""

    def set(self, node, name, value):
        if self.is_dead:
            raise Killed
        if node == "authority":
            self._pass_on(self.lockstep.send(CHOICES[name](value))[1:])
        else:
            self.bookkeeper.set(name, value)

    def let_time_pass(self):
        self._pass_on(self.lockstep.run_for(0.05))
        self.meddle()
        assert self.lockstep.rig.time < 100
        return 0.05

    def write_bag(self, path):
        return write_bag(path, [ours(*entry) for entry in self.saved if type(entry[0]) in TOPICS])

    def _publish(self, message):
        self.heard.append((message, self.lockstep.rig.time))
        self.lockstep.experimenter.hear(message)
        self._pass_on(self.lockstep.send(message)[1:])

    def _pass_on(self, messages):
        for message in messages:
            self.heard.append((message, self.lockstep.rig.time))
            if isinstance(message, m.State):
                sample = m.JointSample(message.stamp, self.lockstep.rig.arm.joint_names, message.q)
                self.heard.append((sample, self.lockstep.rig.time))
            if isinstance(message, Bookkeeper.inputs):
                self.bookkeeper.hear(message)

    def once_under_way(self, trial, action):
        def meddle():
            is_cued = self.read_status()["cue"]["trial"] == trial
            if is_cued and self.lockstep.phase in m.PLANNING_PHASES:
                self.meddle = lambda: None
                action()

        self.meddle = meddle


def test_a_session_outlives_a_stop_a_fault_and_a_kill_and_each_trial_counts_once(tmp_path):
    protocol, news = make_protocol(tmp_path), []
    first, second = LockstepControls(), LockstepControls()
    with open_journal(protocol, 1) as journal:
        console = ProtocolConsole(first, True, protocol, journal, news.append)
        first.once_under_way(1, lambda: console.obey("stop"))
        assert "trial 1 of 4" in console.obey("go")
        first.once_under_way(2, lambda: first._pass_on(first.lockstep.send(m.Fault("A reflex."))))
        with pytest.raises(RefusedError, match="A reflex"):
            console.obey("go")
        assert "block 2 of 2, trial 3" in console.obey("go")
        first.once_under_way(3, lambda: setattr(first, "is_dead", True))
        with pytest.raises(Killed):
            console.obey("go")
    with open_journal(protocol, 1) as journal:
        console = ProtocolConsole(second, True, protocol, journal, news.append)
        assert "finished" in console.obey("go")
        console.obey("repeat 3")
        console.obey("discard 1")
        assert "finished" in console.obey("go")

    bags = [first.write_bag(tmp_path / "first"), second.write_bag(tmp_path / "second")]
    replay = replay_bags(bags, rerun=False)
    counted = [(t["protocol_trial"], t["attempt"], t["task"]) for t in replay.select("ok")]
    assert counted == [(2, 2, "sync"), (4, 1, "handover"), (3, 3, "handover")]
    for trial in replay.select("ok"):
        cue = journal.trials[trial["protocol_trial"] - 1].cue
        assert trial["goal"] == cue.goal and trial["final_error"] < 0.03
        assert math.dist(trial["start"], journal.start) < 0.02
        is_led = trial["goal_estimate"] and math.dist(trial["goal_estimate"], cue.position) < 1e-3
        assert bool(is_led) == (trial["condition"] == "led")
    (missing,) = replay.statistics.missing
    assert (missing["condition"], missing["goal"]) == ("limp", journal.trials[0].cue.goal)


def test_a_script_waits_for_each_trial_and_leads_to_the_goal_that_it_names(tmp_path):
    (tmp_path / "goals.csv").write_text(GOALS)
    console = Console(controls := LockstepControls(), script=True)
    for line in (f"load {tmp_path / 'goals.csv'}", "task handover", "arm"):
        console.obey(line)
    assert "`handover` alone would be refused" in console.obey("status")
    with pytest.raises(RefusedError, match="Choose from left, right"):
        console.obey("handover middle")
    for goal, name in (("Right", "right"), ("1", "left")):
        for line in (f"condition to {name}", f"handover {goal}", "wait"):
            console.obey(line)
        trial = controls.read_status()["last_trial"]
        assert (trial["condition"], trial["goal"]) == (f"to {name}", name)
        assert trial["final_error"] < 0.04
        console.obey("return")
    console.obey("disarm")
    with pytest.raises(RefusedError, match="disarmed"):
        console.obey("wait")


def test_taught_goals_keep_their_names_numbers_and_orientations_in_a_file(tmp_path):
    (tmp_path / "goals.csv").write_text(GOALS)
    console = Console(controls := LockstepControls(), script=True)
    console.obey(f"load {tmp_path / 'goals.csv'}")
    assert console.obey("teach left 1,5 cm").startswith("Goal 1, left, is at (0.307")
    for line in (f"save {tmp_path / 'new.csv'}", "forget", f"load {tmp_path / 'new.csv'}"):
        console.obey(line)
    status = controls.read_status()
    assert status["goal_names"] == ["left", "right"] and status["goals"][0][3] == 0.015
    assert status["goal_orientations"][0] == pytest.approx(controls.bookkeeper.state.orientation)
    assert status["goal_orientations"][1] is None
