"""Every kind of bag gives the same trials, and a damaged one says what it lost."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from analysis.bag_making import (
    JOINTS,
    in_order,
    joints,
    refusal,
    replay_json,
    run_replay,
    text,
    write_bag,
)
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer

from comanip.analysis.bags.bag import load_typestore, open_bag
from comanip.analysis.bags.files import find_bags
from comanip.errors import InputError
from comanip.messages.topics import JOINT_STATE

ENTRIES = joints()


@pytest.fixture(autouse=True)
def _work_in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_all(path):
    with open_bag(path) as bag:
        stamps = [bag.decode(topic, raw).header.stamp for topic, _, raw in bag.read([JOINTS])]
        return [(stamp.sec, stamp.nanosec) for stamp in stamps], bag.losses


def stamps_of(entries):
    return [(entry[3].header.stamp.sec, entry[3].header.stamp.nanosec) for entry in entries]


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def write_small_chunks(tmp_path, **options):
    """An MCAP file of many chunks, from the format's own writer, and where each chunk ends."""
    path = tmp_path / "killed" / "killed_0.mcap"
    path.parent.mkdir()
    with open_bag(write_bag(tmp_path / "source", ENTRIES)) as bag, path.open("wb") as file:
        writer = Writer(file, chunk_size=20_000, **options)
        writer.start("ros2")
        schema = writer.register_schema(JOINT_STATE, "ros2msg", b"")
        channel = writer.register_channel(JOINTS, "cdr", schema)
        for _, time, raw in bag.read([JOINTS]):
            writer.add_message(channel, time, raw, time)
        writer.finish()
    with path.open("rb") as file:
        return path, make_reader(file).get_summary().chunk_indexes


def split_bag(tmp_path, parts):
    folder = tmp_path / "split"
    folder.mkdir()
    for part, rows in enumerate(np.array_split(np.arange(len(ENTRIES)), parts)):
        whole = write_bag(tmp_path / f"part{part}", [ENTRIES[row] for row in rows])
        next(whole.glob("*.mcap")).rename(folder / f"split_{part}.mcap")
    return folder


@pytest.mark.parametrize(
    ("storage", "compression", "version"),
    [
        *(("mcap", mode, 9) for mode in (None, "file", "message", "storage")),
        *(("sqlite3", mode, 8) for mode in (None, "file", "message")),
        *(("ros1", mode, 0) for mode in (None, "bz2", "lz4")),
    ],
)
def test_each_format_is_read_whole_as_a_folder_or_a_file(tmp_path, storage, compression, version):
    name = "a bag #1?.bag" if storage == "ros1" else "a bag"
    path = write_bag(tmp_path / name, ENTRIES, storage, compression, version)
    files = [file for file in path.glob("*") if file.suffix != ".yaml"]
    for given in (path, *files):
        assert read_all(given) == (stamps_of(ENTRIES), [])


def test_formats_give_the_same_estimates_and_stay_untouched(tmp_path):
    (tmp_path / "old").mkdir()
    write_bag(tmp_path / "old" / "run.bag", ENTRIES, "ros1")
    bags = [tmp_path / "old", *(write_bag(tmp_path / s, ENTRIES, s) for s in ("mcap", "sqlite3"))]
    before = [snapshot(bag) for bag in bags]
    result = replay_json(*bags)
    estimates = [trial["goal_estimate"] for trial in result["trials"]]
    assert estimates == estimates[:2] * 3 and len(estimates) == 6
    assert result["samples"] == 3 * len(ENTRIES) and result["complete"]
    assert [snapshot(bag) for bag in bags] == before


def test_a_humble_database_is_read(tmp_path):
    bag = write_bag(tmp_path / "bag", ENTRIES, "sqlite3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript(
            "DROP TABLE message_definitions; ALTER TABLE topics DROP type_description_hash;"
            "UPDATE schema SET schema_version = 3, ros_distro = 'humble';"
        )
    assert read_all(bag) == (stamps_of(ENTRIES), [])


@pytest.mark.parametrize(
    ("storage", "name"),
    [
        ("mcap", "{n}_run_2026_01_05-10_{run}0_{n:02}.mcap"),
        ("ros1", "run_2024-01-05-10-{run}0-{n:02}_{n}.bag"),
        ("ros1", "2024-01-05-10-{run}0-{n:02}_{n}.bag"),
        ("ros1", "run{run}_{n}.bag"),
    ],
)
def test_parts_are_told_from_recordings_by_their_names(tmp_path, storage, name):
    (folder := tmp_path / "parts").mkdir()
    for n, rows in enumerate(np.array_split(np.arange(len(ENTRIES)), 11)):
        written = write_bag(tmp_path / f"{n}.bag", [ENTRIES[row] for row in rows], storage)
        for run in (1, 2):
            file = next(written.glob("*.mcap")) if written.is_dir() else written
            (folder / name.format(n=n, run=run)).write_bytes(file.read_bytes())
    bags = find_bags([folder])
    assert len(bags) == 2 and set(find_bags(folder.iterdir())) == set(bags)
    assert all(read_all(bag) == (stamps_of(ENTRIES), []) for bag in bags)
    (folder / name.format(n=3, run=1)).unlink()
    assert read_all(bags[0])[1] == ["Part 3 is missing, with its messages."]


def write_mcap(path, encoding, kind, serialise):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        channel = writer.register_channel(JOINTS, encoding, writer.register_schema(kind, "x", b""))
        for _, _, time, message in ENTRIES:
            writer.add_message(channel, round(time * 1e9), serialise(message), 0)
        writer.finish()
    return path


def test_an_mcap_file_of_ros_1_messages_is_read_and_another_encoding_is_named(tmp_path):
    def as_ros1(message):
        message.header.seq = 0
        return bytes(load_typestore(True).serialize_ros1(message, ENTRIES[0][1]))

    converted = write_mcap(tmp_path / "a.mcap", "ros1", "sensor_msgs/JointState", as_ros1)
    assert read_all(converted) == (stamps_of(ENTRIES), [])
    other = write_mcap(tmp_path / "b.mcap", "json", ENTRIES[0][1], lambda _: b"{}")
    assert "encoded as json" in refusal(other, "--out", tmp_path / "out")


def test_the_parts_of_a_split_bag_are_joined_in_order(tmp_path):
    assert read_all(split_bag(tmp_path, 12)) == (stamps_of(ENTRIES), [])


def test_a_missing_part_is_stated_and_drops_its_trial(tmp_path):
    folder = split_bag(tmp_path, 8)
    (folder / "split_2.mcap").unlink()
    result = replay_json(folder)
    assert not result["complete"] and "Part 2 is missing" in result["bags"][0]["losses"][0]
    assert len(result["trials"]) == len(result["dropped"]) == 1


@pytest.mark.parametrize("compression", list(CompressionType))
def test_a_killed_recording_gives_all_whole_chunks_and_states_the_loss(tmp_path, compression):
    path, chunks = write_small_chunks(tmp_path, compression=compression)
    content, last = path.read_bytes(), chunks[-3]
    whole = [entry for entry in ENTRIES if round(entry[2] * 1e9) < last.message_start_time]
    for into in (0, 4, 30, last.chunk_length - 1):
        path.write_bytes(content[: last.chunk_start_offset + into])
        stamps, losses = read_all(path.parent)
        assert stamps == stamps_of(whole)
        assert len(losses) == 1 and "cut short" in losses[0]


def test_a_loss_shows_in_every_output(tmp_path):
    path, chunks = write_small_chunks(tmp_path)
    path.write_bytes(path.read_bytes()[: chunks[-3].chunk_start_offset + 50])
    result = replay_json(path.parent, "--out", "out")
    assert not result["complete"]
    assert [trial["status"] for trial in result["trials"]] == ["ok", "unfinished"]
    assert result["trials"][1]["end"] is None
    assert "read only in part" in (tmp_path / "out" / "report.html").read_text()
    assert (tmp_path / "out" / "trials.csv").read_text().endswith(",False\n")


def test_reading_goes_on_after_a_damaged_chunk(tmp_path):
    path, chunks = write_small_chunks(tmp_path)
    content = bytearray(path.read_bytes())
    content[chunks[2].chunk_start_offset + 500] ^= 0xFF
    path.write_bytes(content)
    stamps, losses = read_all(path)
    assert stamps[-1] == stamps_of(ENTRIES)[-1] and len(stamps) < len(ENTRIES)
    assert "damaged chunk" in losses[0]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
@pytest.mark.parametrize("compression", [None, "file"])
def test_no_cut_passes_for_a_whole_read(tmp_path, storage, compression):
    compression = "lz4" if compression and storage == "ros1" else compression
    bag = write_bag(tmp_path / "run.bag", ENTRIES[:300], storage, compression)
    source = bag if bag.is_file() else next(p for p in bag.iterdir() if p.suffix != ".yaml")
    content, cut = source.read_bytes(), tmp_path / f"cut{''.join(source.suffixes[-2:])}"
    for size in [*np.random.default_rng(0).integers(0, len(content), 12), len(content) - 1000]:
        cut.write_bytes(content[:size])
        try:
            with open_bag(cut) as opened:
                count = sum(1 for _ in opened.read([JOINTS]))
                assert opened.losses or count == 300
        except InputError as error:
            assert cut.name in str(error)


def test_messages_left_in_the_write_ahead_log_are_read(tmp_path):
    bag = write_bag(tmp_path / "bag", ENTRIES, "sqlite3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        late = database.execute("SELECT * FROM messages WHERE id > 100").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 100; PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        database.commit()
        killed = shutil.copytree(bag, tmp_path / "killed", ignore=lambda *_: ["metadata.yaml"])
    before = snapshot(killed)
    assert read_all(killed) == (stamps_of(ENTRIES), [])
    assert snapshot(killed) == before


def test_what_is_no_bag_is_refused_and_leaves_nothing(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.mcap").write_text("t,x,y\n")
    (tmp_path / "nothing.db3").touch()
    write_bag(tmp_path / "chatter", in_order([text("/chatter", "hello")]))
    for name, cause in {
        "missing": "does not exist",
        "empty": "holds no bag",
        "notes.mcap": "not an MCAP, SQLite or ROS 1 bag",
        "nothing.db3": "is empty",
        "chatter": "no joint states",
    }.items():
        assert cause in refusal(name, "--out", "out")
        assert not (tmp_path / "out").exists()


def test_one_bad_bag_of_many_is_named_and_the_others_are_analysed(tmp_path):
    for name in ("ann", "bob"):
        (tmp_path / "day" / name).mkdir(parents=True)
        write_bag(tmp_path / "day" / name / "bag", joints(1))
    (tmp_path / "day" / "cut.mcap").touch()
    outcome = run_replay("day", "--json")
    result = json.loads(outcome.stdout)
    assert outcome.exit_code == 1 and not result["complete"] and "cut.mcap" in result["unread"][0]
    assert [group["participant"] for group in result["groups"]] == ["ann/bag", "bob/bag"]


def test_results_go_neither_into_a_bag_nor_over_others(tmp_path):
    bag = write_bag(tmp_path / "bag", ENTRIES)
    assert "never changed" in refusal(bag, "--out", bag / "results")
    assert "not empty" in refusal(bag, "--out", tmp_path)


def test_the_spare_bytes_of_rclpy_are_no_damage_and_missing_ones_are(tmp_path):
    with open_bag(write_bag(tmp_path / "bag", ENTRIES[:1])) as bag:
        ((_, _, raw),) = bag.read([JOINTS])
        assert bag.decode(JOINTS, raw + b"\xff" * 8).name == ENTRIES[0][3].name and not bag.losses
        assert all(bag.decode(JOINTS, raw[:size]) is None for size in range(len(raw)))
        assert "Damaged messages" in bag.losses[0]
