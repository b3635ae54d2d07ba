import pytest

from comanip.config import load_config
from comanip.control.controllers.parameters import (
    compute_controller_parameters,
    find_harmful_parameters,
)
from comanip.settings.controller import CONTROLLERS, CRISP_CEILING, load_controller_parameters
from comanip.sim.laws.crisp import Crisp
from comanip.sim.laws.franka_example import FrankaExample
from comanip.sim.laws.mayr import Mayr


def set_up(values):
    config = load_config(overrides=values)
    return config, compute_controller_parameters(config, config.load_arm())


@pytest.mark.parametrize("name", CONTROLLERS)
def test_the_shipped_file_is_right_as_it_stands(name):
    config, wanted = set_up({"controller.name": name})
    assert wanted == load_controller_parameters(config.controller)
    assert not find_harmful_parameters(config, wanted, wanted)


@pytest.mark.parametrize(
    ("name", "law", "harmful"),
    [
        ("crisp", Crisp, {"task.d_pos_x", "task.d_pos_y", "task.d_pos_z"}),
        ("mayr", Mayr, {"filtering.pose", "filtering.stiffness"}),
        ("franka_example", FrankaExample, {"nullspace_stiffness"}),
    ],
)
def test_the_controllers_own_defaults_are_found_harmful(name, law, harmful):
    config, wanted = set_up({"controller.name": name})
    assert {name for name, _, _ in find_harmful_parameters(config, wanted, law.defaults)} >= harmful


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        *(("crisp", f"filter.{part}", 1.0) for part in ("target_pose", "q", "dq")),
        ("crisp", "filter.output_torque", 0.0),
        ("crisp", "max_delta_tau", 0.0),
        ("mayr", "wrench.apply_wrench", True),
    ],
)
def test_what_freezes_the_spring_or_pushes_the_arm_is_found(name, parameter, value):
    config, wanted = set_up({"controller.name": name})
    (mending,) = find_harmful_parameters(config, wanted, wanted | {parameter: value})
    assert mending[:2] == (parameter, wanted[parameter])


@pytest.mark.parametrize("reflex", [10, 40, 100])
@pytest.mark.parametrize(("force", "stiffness"), [(5, 400), (30, 400), (60, 900)])
def test_crisps_clip_keeps_its_force_under_the_reflex(reflex, force, stiffness):
    limits = {"limits.max_force": force, "limits.max_stiffness": stiffness}
    config, wanted = set_up(limits | {"controller.reflex_force": reflex})
    assert wanted["task.error_clip.z"] * wanted[CRISP_CEILING] < reflex
    assert not find_harmful_parameters(config, wanted, wanted)
