"""The simulator as a process, among the real nodes."""

import json
import signal

import pytest
from live import EVENTS, live
from played import measure_gap, play

from comanip import messages as m
from comanip.analysis.trials import cut_trials
from comanip.messages.topics import STRING, Delivery
from comanip.ros.clients.demo import StatusWatch
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.sim.status import DISTURB_TOPIC

VALUES = {"sim.trials": 1, "sim.speed": 3.0}


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    """One trial, in which each node in turn is held up for longer than `authority` would bear."""
    with live(tmp_path_factory.mktemp("live"), VALUES, kinds=(*EVENTS, m.State)) as system:
        watch = StatusWatch(system.node)
        system.wait_for(m.Phase.ASSISTING)
        for name in ("state_estimator", "goal_inference", "trajectory_planner", "authority"):
            system.processes[name].send_signal(signal.SIGSTOP)
            system.pause(0.15)
            system.processes[name].send_signal(signal.SIGCONT)
            system.pause(0.05)
        system.wait(watch.is_finished)
        system.wait(lambda: system.of(m.Phase)[-1] is m.Phase.READY)
        system.trials = cut_trials(system.heard)
        yield system


def test_time_waits_for_slow_nodes_so_the_trial_is_the_lockstep_one(system):
    (trial,) = system.trials
    assert trial.status == "ok"
    assert measure_gap(trial, play(VALUES)[0]) < 0.005


def test_a_push_that_is_asked_for_at_run_time_shows_in_the_wrench(system):
    forces = []
    system.node.listen(m.PersonForce, forces.append)
    publisher = system.node.create_publisher(ros_class(STRING), DISTURB_TOPIC, qos(Delivery.EVENT))
    system.wait(lambda: forces and publisher.get_subscription_count())
    bias = forces[-1].force
    for text in ("nonsense", json.dumps({"push": [0, 8, 0], "let_go": True})):
        publisher.publish(make_ros(STRING, data=text))
    system.wait(lambda: forces[-1].force[1] - bias[1] > 6)
    assert "Cannot play the disturbance nonsense" in system.run.nodes.log("simulator")
