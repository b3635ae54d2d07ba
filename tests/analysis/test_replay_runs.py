"""Our own bags, which store their settings and what the nodes made of the motion."""

import csv
import dataclasses
import json
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from analysis.bag_making import ours, record_run, refusal, replay_json, run_replay, text, write_bag

from comanip.analysis.bags.reaches import read_bag_reaches
from comanip.analysis.replay import replay_bags
from comanip.analysis.reports.replay import write_report
from comanip.analysis.reports.run import report_run
from comanip.analysis.reports.trials import PICTURES
from comanip.inference.profile import load_profile, save_profile
from comanip.messages import Discard, Labels
from comanip.tables.reach_files import read_reaches

BAG = Path("bag")


@pytest.fixture(autouse=True)
def _work_in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def sync_run():
    return record_run({"inference.observation_time": 0.25, "sim.known_goals": 3})


@pytest.fixture(scope="module")
def sync_bag(sync_run, tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("run") / "bag", sync_run)


def live_estimates(entries):
    points = [entry[3].pose.pose.position for entry in entries if entry[0] == "/comanip/goal"]
    return [[point.x, point.y, point.z] for point in points]


def with_record(entries, change):
    record = json.loads(entries[0][3].data)
    change(record)
    return [text(entries[0][0], json.dumps(record)), *entries[1:]]


def test_estimates_are_made_again_from_the_stored_settings(sync_run):
    unsaid = [entry for entry in sync_run if entry[0] not in ("/comanip/goal", "/comanip/plan")]
    trials = replay_json(write_bag(BAG, unsaid))["trials"]
    assert np.allclose([trial["goal_estimate"] for trial in trials], live_estimates(sync_run))


def test_each_run_in_a_bag_has_its_own_settings(sync_run):
    handover = record_run({"task.name": "handover", "sim.trials": 1}, start=100.0)
    trials = replay_json(write_bag(BAG, sync_run + handover))["trials"]
    assert [trial["task"] for trial in trials] == ["sync", "sync", "handover"]
    assert all(trial["live_difference"] < 1e-6 for trial in trials)
    assert trials[2]["transition"] == pytest.approx(trials[2]["live"]["transition"], abs=1e-3)


def test_a_replanning_run_is_reproduced_to_its_last_estimate():
    run = record_run({"task.strategy": "adaptive", "inference.prior": "learned"})
    for trial in replay_json(write_bag(BAG, run))["trials"]:
        assert trial["estimates"] == trial["live"]["estimates"] > 1
        assert np.allclose(trial["last_goal_estimate"], trial["live"]["last_goal_estimate"])


def test_the_files_of_a_run_need_not_exist_any_more():
    goals, profile = Path("goals.csv"), Path("profile.yaml")
    goals.write_text("x,y,z,width\n0.5,0.1,0.5,0.02\n0.3,-0.2,0.5,0.04\n")
    save_profile(load_profile(), profile)
    run = record_run({"inference.goals_file": str(goals), "profile": str(profile), "sim.trials": 1})
    goals.unlink()
    profile.unlink()
    assert replay_json(write_bag(BAG, run))["trials"][0]["live_difference"] < 1e-6


def test_other_settings_stand_beside_the_stored_ones(sync_bag):
    result = run_replay(sync_bag, "--at", 0.4, "--no-goals", "--json", "--out", "out")
    for trial in json.loads(result.stdout)["trials"]:
        assert trial["goal_estimate"] == pytest.approx(trial["live"]["goal_estimate"])
        assert trial["estimate_time"] == pytest.approx(0.25, abs=0.005)
        assert trial["other"]["estimate_time"] == pytest.approx(0.4, abs=0.005)
    for output in (result.stderr, Path("out/report.html").read_text()):
        assert "recorded motion does not react" in output


def test_other_goals_take_the_place_of_the_recorded_ones(sync_bag):
    target = np.add(replay_json(sync_bag)["trials"][0]["target"], [0, 0, 0.01])
    Path("goals.csv").write_text("x,y,z,width\n{},{},{},0.005\n".format(*target))
    trial = replay_json(sync_bag, "--goals", "goals.csv")["trials"][0]
    assert trial["other"]["goal_estimate"] == pytest.approx(target, abs=0.005)


def test_another_onset_cuts_the_same_reaches_anew_and_not_the_returns(sync_bag):
    live, anew = replay_json(sync_bag), replay_json(sync_bag, "--set", "onset.speed=0.08")
    stamps = [[trial["stamp"] for trial in result["trials"]] for result in (live, anew)]
    assert stamps[1] == pytest.approx(stamps[0], abs=0.1) and stamps[1] != stamps[0]
    assert "found anew" in anew["bags"][0]["notes"][0]


def test_an_estimate_that_is_not_reproduced_is_reported(sync_run):
    withheld = [entry for entry in sync_run if entry[0] != "/comanip/known_goals"]
    assert "not reproduced" in run_replay(write_bag(BAG, withheld)).stderr


def test_a_newer_record_is_refused_with_a_way_out(sync_run):
    write_bag(BAG, with_record(sync_run, lambda record: record.update(record_version=99)))
    assert "upgrade comanip" in refusal(BAG)
    assert len(replay_json(BAG, "--from-joints")["trials"]) == 2


def test_a_strategy_that_only_the_bag_names_is_not_imported(sync_run):
    def change(record):
        record["parameters"]["task.strategy"] = "not_installed:Strategy"

    entries = [entry for entry in with_record(sync_run, change) if entry[0] != "/comanip/strategy"]
    trial = replay_json(write_bag(BAG, entries))["trials"][0]
    assert trial["strategy"] == "not_installed:Strategy" and trial["live_difference"] < 1e-6


def test_bags_are_grouped_and_discarded_trials_count_nowhere(sync_run, sync_bag):
    first = replay_json(sync_bag)["trials"][0]["stamp"]
    Path("day").mkdir()
    for name, condition, late in (("a", "slow", [ours(Discard(first), 99)]), ("b", "fast", [])):
        write_bag(Path("day", name), [ours(Labels("P1", condition), 0), *sync_run, *late])
    result = replay_json("day", sync_bag, "--participant", "P2")
    groups = [(g["participant"], g["condition"], g["trials"]) for g in result["groups"]]
    assert groups == [("P1", "slow", 1), ("P1", "fast", 2), ("P2", "", 2)]
    assert [trial["trial"] for trial in result["discarded"]] == [1]
    assert [reach.trial for reach in read_reaches(result["reaches"])] == list("23456")
    assert len(read_bag_reaches([Path("day")])) == 3
    side_by_side = replay_bags([*sorted(Path("day").iterdir()), sync_bag], rerun=False, jobs=2)
    assert [(t["trial"], t["work"]) for t in side_by_side.select("ok")] == [
        (t["trial"], t["work"]) for t in result["trials"]
    ]


def test_labels_stay_text(sync_run):
    labels = Labels("=1+1", '<script>alert("$\\frac$")</script>\x1b[2J')
    write_bag(BAG, [ours(labels, 0), *sync_run])
    assert "\x1b" not in run_replay(BAG, "--out", "out").output
    assert "<script" not in Path("out/report.html").read_text()
    with Path("out/trials.csv").open() as table:
        row = next(csv.DictReader(table))
    assert (row["participant"], row["condition"]) == ("'=1+1", labels.condition)
    assert read_reaches("out/reaches.csv")[0].subject == "'=1+1"


def test_a_runs_report_stands_alone_and_marks_the_events():
    run = record_run({"task.name": "handover", "sim.trials": 1})
    (trial,) = report_run(write_bag(BAG, run), Path("report.html"))
    assert trial["goal_estimate"] == live_estimates(run)[0]
    assert trial["final_error"] < 0.02 and trial["peak_force"] > 0 and trial["latency_ms"] >= 0
    page = Path("report.html").read_text()
    shown = (
        "From above",
        "Speed",
        "Force (N)",
        "Stiffness",
        "onset",
        "goal estimate",
        "transition",
    )
    assert all(word in page for word in shown)
    assert 'src="http' not in page and "href=" not in page.replace("xlink:href=%22%23", "")


def test_a_long_report_has_an_overview_and_a_few_pictures(sync_bag):
    replay = replay_bags([sync_bag], rerun=False)
    first = replay.trials[0]
    labels = [{"trial": n, "participant": f"$\\{n % 2}$ 重 <b>"} for n in range(1, 11)]
    replay.trials = [dataclasses.replace(first, figures=first.figures | own) for own in labels]
    write_report(Path("report.html"), "Replay", replay)
    page = Path("report.html").read_text(encoding="utf-8")
    deferred = re.findall(r'loading="lazy" alt="" src="data:image/svg\+xml,([^"]*)"', page)
    assert len(deferred) == 1 + PICTURES and "<b>" not in page and "A dot for each trial" in page
    assert "Speed (m/s)" in ElementTree.fromstring(unquote(deferred[1])).itertext()
