"""Stands in for controller_manager's spawner. It notes its arguments and its file."""

import json
import os
import sys
from pathlib import Path

import yaml

arguments = sys.argv[1:]
file = yaml.safe_load(Path(arguments[arguments.index("--param-file") + 1]).read_text())
with Path(os.environ["STAND_IN_JOURNAL"]).open("a") as journal:
    print(json.dumps({"spawner": arguments, "file": file}), file=journal)
