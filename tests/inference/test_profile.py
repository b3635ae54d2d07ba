from pathlib import Path

import numpy as np
import pytest
import yaml
from made_reaches import make_stroke

from comanip.errors import InputError
from comanip.inference.goal.methods import infer_goals
from comanip.inference.profile import load_profile, parse_profile, save_profile
from comanip.settings.inference import InferenceSettings

STORED = Path(__file__).parents[1] / "stored" / "v1" / "profile.yaml"


def test_a_stored_profile_of_version_1_still_works():
    profile = load_profile(STORED)
    assert (profile.profile_version, profile.motor.noise) == (2, 0.02793)
    assert profile.transition.predict(0.22, 0.02)[0] == pytest.approx(0.85, abs=0.02)
    reach = make_stroke((0.3, 0, 0))
    (answer,) = infer_goals([reach], 0.3, profile, InferenceSettings())
    assert answer.goal == pytest.approx(reach.goal, abs=0.05)


def test_a_version_1_profile_keeps_its_operators_distances_and_pace(tmp_path):
    old = yaml.safe_load(STORED.read_text())
    old["goal"] |= {"distances": [0.58, 0.6, 0.61, 0.63] * 4, "distance_spread": 0.1}
    old["goal"]["model_reach"]["duration"] = 1.6
    migrated, reach = parse_profile(old, "old"), make_stroke((0.6, 0, 0), 2.6)
    errors = [
        np.linalg.norm(answer.goal - reach.goal)
        for profile in (load_profile(), migrated)
        for answer in infer_goals([reach], 0.2, profile, InferenceSettings())
    ]
    assert errors[1] < 0.05 < errors[0]
    save_profile(migrated, path := tmp_path / "new.yaml")
    assert np.allclose(load_profile(path).goal.reaches, migrated.goal.reaches, rtol=1e-3)


def test_a_saved_profile_is_small_plain_and_reads_back_the_same(tmp_path):
    profile = load_profile().model_copy(update={"source": "Zoë: 'a' #1 !!python/none"})
    save_profile(profile, path := tmp_path / "profile.yaml")
    assert load_profile(path) == profile
    assert path.read_bytes().startswith(b"profile_version: 2\n") and path.stat().st_size < 5000


def test_saving_overwrites_nothing(tmp_path):
    (path := tmp_path / "profile.yaml").write_text("mine")
    with pytest.raises(InputError, match="nothing is overwritten"):
        save_profile(load_profile(), path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_that_windows_has_saved_reads_the_same(tmp_path, encoding):
    (path := tmp_path / "p.yaml").write_text(STORED.read_text(), encoding, newline="\r\n")
    assert load_profile(path) == load_profile(STORED)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("profile_version: 1", "profile_version: 3", "reads up to 2. Upgrade"),
        ("profile_version: 1", "", "no profile_version"),
        ("noise: 0.02793", "noise: -1", "motor.noise"),
        ("noise: 0.02793", "noise: .nan", "motor.noise"),
        ("noise: 0.02793", "nose: 0.02793", "motor.nose"),
        ("distances: [", "distances: [-1, ", "distances.0"),
        ("transition:", "transition: [", "Cannot read"),
        ("0.02793", "!!python/name:math.pi ''", "Cannot read"),
        ("source:", "#" * 10**6 + "\nsource:", "over 1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_profile_names_its_fault(tmp_path, old, new, cause):
    (path := tmp_path / "p.yaml").write_text(STORED.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_profile(path)


@pytest.mark.parametrize("content", [b"", b"t,x,y\n0,0,0\n", b"\x80\x04\x95\x00"])
def test_another_kind_of_file_is_refused(tmp_path, content):
    (path := tmp_path / "p.yaml").write_bytes(content)
    with pytest.raises(InputError, match="profile"):
        load_profile(path)
