import runpy
from pathlib import Path

import pytest

campaign = runpy.run_path(str(Path(__file__).with_name("campaign.py")))


@pytest.mark.parametrize("seed", range(0, len(campaign["FAULTS"]), 2))
def test_random_faults_break_no_promise(seed):
    assert campaign["run_trial"](seed)["broken"] == ""
