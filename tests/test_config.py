import pytest
import yaml

from comanip.config import declarations, flatten, load_config
from comanip.errors import ConfigError


def write(tmp_path, body, encoding="utf-8"):
    path = tmp_path / "lab.yaml"
    path.write_text(f"/**:\n  ros__parameters:\n    {body}\n", encoding=encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("body", ["limits: {max_force: 20}", "limits.max_force: 20.0"])
def test_a_file_changes_only_what_it_names(tmp_path, body, encoding):
    config = load_config(write(tmp_path, body, encoding))
    assert flatten(config) == {**flatten(load_config()), "limits.max_force": 20.0}


def test_overrides_win_over_files(tmp_path):
    config = load_config(write(tmp_path, "task.rate: 500"), overrides={"task.rate": 300})
    assert config.task.rate == 300


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("limits.max_forse: 20", "max_forse. Did you mean limits.max_force"),
        ("limits.max_force: 500", "limits.max_force is 500.*60"),
        ("limits.max_force: .nan", "limits.max_force is nan"),
        ("task.stiffness: [0, 400]", "task.stiffness .* too few"),
        ("task.stiffness: [0, -1, 400]", "task.stiffness is -1"),
        ("limits.workspace_max: [0.1, 1, 1]", "along x"),
        ("config_version: 3", "upgrade comanip"),
        ("use_sim_time: true\n    profil: a", "Did you mean profile"),
        ("limits.max_force: 9\n    limits: {max_force: 50}", "twice, on lines 3 and 4"),
        ("task: [", "Cannot read"),
    ],
)
def test_a_bad_parameter_is_named(tmp_path, body, message):
    with pytest.raises(ConfigError, match=message):
        load_config(write(tmp_path, body))


def test_a_block_for_one_node_is_refused(tmp_path):
    path = tmp_path / "one.yaml"
    path.write_text("authority:\n  ros__parameters:\n    limits.max_force: 20\n")
    with pytest.raises(ConfigError, match="one block for all nodes"):
        load_config(path)


def test_a_node_s_dump_gives_the_parameters_that_it_ran_with(tmp_path):
    config = load_config(overrides={"limits.max_force": 20})
    own = {"use_sim_time": True, "joint_topic": "joint_states", "participant": 7}
    own["qos_overrides"] = {"/parameter_events": {"publisher": {"depth": 1000}}}
    dump = {"/lab/experiment": {"ros__parameters": config.model_dump(mode="json") | own}}
    (path := tmp_path / "dump.yaml").write_text(yaml.safe_dump(dump))
    assert load_config(path) == config

    dump["/lab/authority"] = {"ros__parameters": {"limits": {"max_force": 30}}}
    path.write_text(yaml.safe_dump(dump))
    with pytest.raises(ConfigError, match="All nodes share one value"):
        load_config(path)


def test_every_parameter_is_described_and_survives_a_round_trip():
    assert all(field.description for field in declarations().values())
    assert load_config(overrides=flatten(load_config())) == load_config()


def test_only_a_file_of_version_1_means_a_payload_by_leaving_it_out(tmp_path):
    files = {"old": "config_version: 1", "new": "config_version: 2", "set": "robot.payload_mass: 1"}
    for name, line in files.items():
        (tmp_path / name).write_text(f"/**:\n  ros__parameters:\n    {line}\n")
    for names, mass in {"": 0, "new": 0, "old": 1.5, "old new": 1.5, "set old": 1}.items():
        assert load_config(*(tmp_path / name for name in names.split())).robot.payload_mass == mass
