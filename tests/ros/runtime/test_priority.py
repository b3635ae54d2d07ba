import os

import psutil
import pytest
from live import live

from comanip.messages import Command


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is sure of real-time priority")
def test_only_the_way_from_a_sample_to_its_command_has_real_time_priority(tmp_path):
    with live(tmp_path, {"sim.trials": 0, "sim.speed": 2.0}, kinds=(Command,)) as system:
        system.wait(lambda: system.heard)
        policies = {
            name: {os.sched_getscheduler(one.id) for one in psutil.Process(process.pid).threads()}
            for name, process in system.processes.items()
        }
    assert policies.pop("state_estimator") == policies.pop("authority") == {os.SCHED_FIFO}
    assert os.SCHED_FIFO not in set().union(*policies.values())
