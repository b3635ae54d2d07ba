"""A lab's goals and protocol, for the tests."""

import yaml

from comanip.experiment.protocol import read_protocol

GOALS = "name,x,y,z\nleft,0.42,0.14,0.42\nright,0.42,-0.14,0.42\n"
CONDITIONS = {
    "limp": {"task": "sync", "strategy": "transparent"},
    "led": {"task": "handover", "strategy": "one_shot"},
}


def write_protocol(folder, goal_rows=GOALS, **changes):
    (folder / "goals.csv").write_text(goal_rows)
    design = {"protocol_version": 1, "goals": "goals.csv", "widths": [0.03]}
    text = yaml.safe_dump(design | {"conditions": CONDITIONS} | changes, sort_keys=False)
    (folder / "study.yaml").write_text(text)
    return folder / "study.yaml"


def make_protocol(folder, goal_rows=GOALS, **changes):
    return read_protocol(write_protocol(folder, goal_rows, **changes))
