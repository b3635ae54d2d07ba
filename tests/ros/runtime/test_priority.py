import os

import psutil
import pytest
from live import live


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is sure of real-time priority")
def test_authority_alone_of_the_four_runs_at_real_time_priority(tmp_path):
    with live(tmp_path, {"sim.trials": 0, "sim.speed": 2.0}) as system:
        system.arm()
        policies = {
            name: {os.sched_getscheduler(one.id) for one in psutil.Process(process.pid).threads()}
            for name, process in system.processes.items()
        }
    assert policies.pop("authority") == {os.SCHED_FIFO}
    assert os.SCHED_FIFO not in set().union(*policies.values())
