"""Print each trial's figures from bags: `python analyse_a_bag.py runs/my-run/bag`.

Without an argument it reads the small bag that the tests keep.
"""

import sys
from pathlib import Path

from comanip.analysis.replay import replay_bags

SAMPLE = Path(__file__).parents[1] / "tests" / "stored" / "v1" / "run.mcap"

for trial in replay_bags([Path(name) for name in sys.argv[1:]] or [SAMPLE]).select("ok"):
    print(
        f"{trial['task']} with {trial['strategy']}: {trial['distance']:.2f} m, "
        f"at up to {trial['peak_speed']:.2f} m/s"
    )
