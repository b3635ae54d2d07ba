import re
import textwrap
from pathlib import Path

from comanip.config import load_config

ROOT = Path(__file__).resolve().parents[1]


def test_the_shipped_file_is_gentle_holds_the_ready_pose_and_is_the_manuals(tmp_path):
    config = load_config(ROOT / "config/first_run.yaml")
    limits, arm = config.limits, config.load_arm()
    assert (limits.assist_stiffness, limits.max_force) == (100, 20)
    hand, _ = arm.hand_pose(arm.ready)
    assert (hand - limits.wall_depth > limits.workspace_min).all()
    assert (hand + limits.wall_depth < limits.workspace_max).all()
    shown = re.search(r"```yaml\n(.*?) *```", (ROOT / "docs/hardware.md").read_text(), re.S)[1]
    (tmp_path / "lab.yaml").write_text(textwrap.dedent(shown))
    assert load_config(tmp_path / "lab.yaml") == config
