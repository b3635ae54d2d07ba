"""An experiment, run through `comanip operate` on a simulated arm with Mayr's controller."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest
from live import live

from comanip import messages as m
from comanip.analysis.reports.run import report_run
from comanip.config import load_config
from comanip.ros.bringup.system import describe_simulation
from comanip.tables.goal_files import read_goal_file

VALUES = {
    "controller.name": "mayr",
    "task.name": "handover",
    "sim.trials": 1,
    "sim.experimenter": False,
}


class Terminal:
    def __init__(self, system):
        self._system, self._screen = system, ""
        self._ours, theirs = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "comanip", "operate"],
            stdin=theirs, stdout=theirs, stderr=theirs,
            env=system.environment | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
        )  # fmt: skip
        os.set_blocking(self._ours, False)

    def type(self, keys, answer):
        self.expect("\x1b[?2004h")  # The prompt is up, and takes keys one by one.
        os.write(self._ours, keys.encode())
        self.expect(answer)

    def expect(self, words):
        def has_come():
            with contextlib.suppress(BlockingIOError):
                self._screen += os.read(self._ours, 65536).decode(errors="replace")
            return words in self._screen

        self._system.wait(has_come)
        self._screen = self._screen.partition(words)[2]


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """Plays the whole experiment once, and keeps what was seen."""
    from lab_tools import Lab
    from visualization_msgs.msg import MarkerArray

    folder = tmp_path_factory.mktemp("operate")
    config = load_config(overrides=VALUES)
    specs = describe_simulation(config, str(folder / "bag"), extra=("experiment", "markers"))
    seen = {"folder": folder, "markers": {}}
    with live(folder, VALUES, specs=specs, kinds=(m.Phase, m.TrueGoal)) as system:
        lab = Lab(system)
        system.node.loop.lazy.add(system.node.listen(m.State, system.heard.append, depth=1))

        def note_markers(array):
            seen["markers"] |= {marker.ns: marker for marker in array.markers}

        system.node.create_subscription(MarkerArray, "comanip/markers", note_markers, 1)
        lab.wait_until_armable()
        terminal = Terminal(system)
        try:
            terminal.type("participant =Zoë 007\r", "from the next trial on")
            terminal.type("strategy adaptiv\r", "Choose from one_shot")
            terminal.type("strategy adaptive\r", "from the next trial on")
            terminal.type("teach 20\r", "as in 0.02 for 20 mm")
            terminal.type("handover\r", "arm it first")
            terminal.type("arm\r", "The arm is")
            system.wait(lambda: system.of(m.TrueGoal))
            terminal.type("handover\r", "Trial 1")
            terminal.type("discard\r", "marked as discarded")
            terminal.type("\x03", "The arm is disarmed")
            os.write(terminal._ours, b"quit\r")
            system.wait(lambda: terminal.process.poll() is not None)
        finally:
            terminal.process.kill()
        seen["status"] = terminal.process.wait()
        script = f"Teach tray 1,5 cm\nsave {folder / 'goals.csv'}\nstatus\nfly\nforget\n"
        seen["script"] = lab.run("operate", lines=script)
        seen["hand"] = system.of(m.State)[-1].position
        cue = {"prompt": "follow", "goal": "bin", "position": [0.4, 0, 0.4], "width": 0.02}
        lab.set_parameter("experiment", "cue", json.dumps(cue))  # The person waits to be led.
        system.wait(lambda: {"known goals", "cue"} <= seen["markers"].keys())
        seen["report"] = json.loads(lab.trigger("status").message)

        # As a launch does when it loses a node: the watchdog is stopped at once.
        seen["active"] = [lab.controller_is_active]
        system.kill("authority")
        watchdog = system.processes.pop("watchdog")
        watchdog.send_signal(signal.SIGINT)
        system.wait(lambda: watchdog.poll() is not None)
        seen["active"].append(lab.controller_is_active)
    return seen


def test_labels_strategy_and_discard_are_in_the_bag(experiment):
    assert experiment["status"] == 0
    folder = experiment["folder"]
    (trial,) = report_run(folder / "bag", folder / "report.html")
    assert trial["participant"] == "=Zoë 007"
    assert trial["strategy"] == "adaptive"
    assert trial["status"] == experiment["report"]["last_trial"]["status"] == "discarded"
    assert trial["final_error"] == pytest.approx(
        experiment["report"]["last_trial"]["final_error"], abs=1e-3
    )


def test_a_taught_goal_is_at_the_hand_and_can_be_loaded_again(experiment):
    positions, widths, *_ = read_goal_file(experiment["folder"] / "goals.csv")
    assert np.linalg.norm(positions[0] - experiment["hand"]) < 0.01
    assert widths.tolist() == [0.015]


def test_a_script_ends_at_the_first_line_that_fails(experiment):
    status, output = experiment["script"]
    assert status == 1
    assert "Trial 1 (discarded)" in output
    assert "There is no word 'fly'" in output
    assert len(experiment["report"]["goals"]) == 1


def test_a_watchdog_that_is_stopped_still_stops_a_killed_authoritys_controller(experiment):
    assert experiment["active"] == [True, False]


def test_the_markers_show_all_that_the_nodes_think(experiment):
    markers = experiment["markers"]
    assert markers.keys() >= {"goal", "uncertainty", "plan", "transition", "phase", "arm"}
    assert markers["phase"].text == "disarmed"
    assert markers["goal names"].text == "tray" and markers["cue name"].text == "bin"
    assert len(markers["working space"].points) == 24
