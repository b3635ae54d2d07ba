"""docs/user-study.md, walked from an empty folder to a figure, with fewer trials."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from live import PATIENCE
from scipy import stats

from comanip.cli.main import main

GUIDE = (Path(__file__).resolve().parents[2] / "docs" / "user-study.md").read_text()
SMALLER = {"[0.02, 0.04]": "[0.04]", "repeats: 5": "repeats: 1", "practice: 3": "practice: 0"}


def read_block(language):
    return re.search(rf"```{language}\n(.*?)```", GUIDE, re.S)[1]


def read_command(ending):
    """The arguments of the guide's command that ends in these words."""
    return shlex.split(re.search(rf"^comanip (.*{ending})$", GUIDE, re.M)[1])


def run(arguments):
    result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def start(arguments, name, **options):
    with Path(f"{name}.log").open("w") as log:
        command = [sys.executable, "-m", "comanip", *arguments]
        return psutil.Popen(command, stdout=log, stderr=log, **options)


def wait_for(pattern, name, process):
    deadline = time.monotonic() + 2 * PATIENCE
    while not (found := re.search(pattern, said := Path(f"{name}.log").read_text())):
        assert process.poll() is None and time.monotonic() < deadline, said
        time.sleep(0.1)
    return found


@pytest.fixture(autouse=True)
def _write_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    protocol = read_block("yaml")
    for usual, smaller in SMALLER.items():
        assert usual in protocol
        protocol = protocol.replace(usual, smaller)
    Path("goals.csv").write_text(read_block("csv"))
    Path("study.yaml").write_text(protocol)


def test_the_rehearsal_compares_participants_means_without_practice():
    Path("study.yaml").write_text(Path("study.yaml").read_text().replace("tice: 0", "tice: 1"))
    result = run([*read_command("rehearsal"), "--participants", "2", "--jobs", "1"])
    trials = pd.read_csv("rehearsal/trials.csv")
    assert trials.condition.tolist() == 3 * ["limp"] + 6 * ["led"] + 3 * ["limp"]
    assert trials.goal[:6].tolist() == [t["goal"] for t in run(read_command("--list"))["trials"]]
    means = trials[~trials.practice].pivot_table("impulse", "participant", "condition")
    (pair,) = [pair for pair in result["comparisons"] if pair["figure"] == "impulse"]
    assert (pair["a"], pair["b"], pair["n"]) == ("limp", "led", 2)
    assert pair["difference"] == pytest.approx((means.led - means.limp).mean())
    assert pair["p"] == pytest.approx(stats.ttest_rel(means.led, means.limp).pvalue)
    assert set(pd.read_csv("rehearsal/series.csv").trial) == set(trials.trial)


def test_a_session_that_is_killed_resumes_and_ends_in_a_figure():
    started = []

    def launch(folder, lines):
        demo = [*read_command("data/1"), "--out", folder, "--set", "sim.speed=4"]
        started.append(nodes := start(demo, "demo"))
        domain = wait_for(r"ROS_DOMAIN_ID=(\d+)", "demo", nodes)[1]
        environment = os.environ | {"ROS_DOMAIN_ID": domain}
        environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        started.append(start(read_command("cue"), "cue", env=environment))
        operate = read_command("--participant 1")
        started.append(
            operator := start(operate, "operate", env=environment, stdin=subprocess.PIPE)
        )
        operator.stdin.write(lines)
        operator.stdin.close()
        return nodes, operator

    def kill_all():
        for process in started:
            if process.poll() is None:
                for each in (*process.children(recursive=True), process):
                    each.kill()
            process.wait()

    try:
        _, operator = launch("data/1", b"go\n")
        wait_for("Trial 1:", "operate", operator)
        kill_all()
        nodes, operator = launch("data/1b", b"go\ngo\ngo\n")
        assert operator.wait(4 * PATIENCE) == 0, Path("operate.log").read_text()
        assert "trial 2 of 4" in Path("operate.log").read_text()
        assert nodes.wait(PATIENCE) == 0, Path("demo.log").read_text()
        assert {"follow left", "follow right", "done"} <= set(
            Path("cue.log").read_text().split("\n")
        )
    finally:
        kill_all()

    result = run(read_command("--plots pdf"))
    cued = [trial for trial in result["trials"] if trial["protocol_trial"]]
    assert [
        (t["protocol_trial"], t["condition"], t["task"]) for t in cued if t["status"] == "ok"
    ] == [
        *((1, "limp", "sync"), (2, "limp", "sync")),
        *((3, "led", "handover"), (4, "led", "handover")),
    ]
    assert [cued[0]["estimate_source"], cued[-1]["estimate_source"]] == ["afterwards", "repeated"]
    assert re.search(rb"/MediaBox \[ 0 0 252\.28", Path("results/plots/impulse.pdf").read_bytes())
    exec(read_block("python"), names := {})
    assert set(names["force"].index.get_level_values("condition")) == {"limp", "led"}
