"""Starts the real processes for a test, in a ROS domain of their own.

A busy machine changes nothing but a test's duration, if the test keeps to two rules. It waits for
a state and never for a time: simulated time waits for every node that the test has not struck.
And it asks once: `arm` waits until `authority` says that it can arm.
"""

import contextlib
import dataclasses
import signal

import pytest

from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.bag import open_bag
from comanip.config import flatten, load_config
from comanip.messages.topics import RUN_TOPIC, STRING, Delivery
from comanip.ros.bringup.system import describe_replay, describe_simulation
from comanip.ros.clients.live_run import start_live_run
from comanip.ros.runtime.options import NodeOptions
from comanip.ros.simulation.playback import Playback
from comanip.sim.status import TIME_LIMIT, TimeLimit

pytest.importorskip("rclpy", reason="rclpy is not installed")

# Generous, since a test asserts no timing: the first start compiles the solver.
PATIENCE = 120.0
WAITING = {"sim.patience": 30.0}
TIMEKEEPERS = ("simulator", "player")
LATCHED = {
    "simulator": "robot_description",
    "state_estimator": RUN_TOPIC,
    "authority": "comanip/phase",
}
SERVICES = (*(request.value for request in m.Request), "probe")
EVENTS = (m.Phase, m.Onset, m.Start, m.Rest, m.Goal, m.Path, m.Solve, m.Release, m.TrueGoal)


class Live:
    """A running system. `heard` holds what has been published of the kinds listened to."""

    def __init__(self, run, kinds):
        from std_srvs.srv import Trigger

        self.run = run
        self.node = run.observer
        self.environment = run.environment
        self.processes = run.nodes.processes
        self.heard = []
        self.readiness = m.Readiness(False, "authority has not been heard yet.")
        self._struck = set()
        self._limit = TimeLimit()
        self._limits = self.node.create_topic_publisher(TIME_LIMIT)
        # A server drops its reply to a client that it has not yet found. It learns of our
        # endpoints in order, so once it has answered a later subscription, it knows these.
        self._clients = {}
        for name in SERVICES:
            self.connect(Trigger, f"comanip/{name}")
        self.node.listen(m.Readiness, lambda readiness: setattr(self, "readiness", readiness))
        for kind in kinds:
            self.node.listen(kind, self.heard.append)

    def of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def wait(self, until, timeout=PATIENCE):
        """Spin until `until()` holds. Fails with the logs on a time-out or an ended node."""
        if not self.run.wait(until, timeout):
            logs = "\n".join(self.run.nodes.log(name) for name in self.processes)
            phases, releases = [phase.value for phase in self.of(m.Phase)], self.of(m.Release)
            last = f"{phases[-8:]}, {releases[-2:]}, {self.readiness} and {self._limit}"
            pytest.fail(f"Waited {timeout} s in vain, after {last}.\n{logs}")

    def wait_for(self, phase, timeout=PATIENCE):
        """Spin until `authority` enters this phase, unless it is in it."""
        since = max(0, len(self.of(m.Phase)) - 1)
        self.wait(lambda: phase in self.of(m.Phase)[since:], timeout)

    def pause(self, seconds):
        self.node.spin(timeout=seconds)

    def request(self, request):
        """Call one of `authority`'s services, and return its reply."""
        from std_srvs.srv import Trigger

        return self.call(Trigger, f"comanip/{request.value}")

    def connect(self, service, name):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service, name)
        return self._clients[name]

    def call(self, service, name, **fields):
        is_new = name not in self._clients
        client = self.connect(service, name)
        self.wait(client.service_is_ready)
        if is_new:
            self._wait_until_known()
        reply = client.call_async(service.Request(**fields))
        self.wait(reply.done)
        return reply.result()

    def _wait_until_known(self):
        """Until the nodes with a latched topic have answered a new subscription to it."""
        from comanip.ros.runtime.interfaces import qos, ros_class

        for name, topic in LATCHED.items():
            if name in self.processes and name not in self._struck:
                heard = []
                subscription = self.node.create_subscription(
                    ros_class(STRING), topic, heard.append, qos(Delivery.LATCHED, 1)
                )
                if self.node.count_publishers(topic):
                    self.wait(heard.__len__)
                self.node.destroy_subscription(subscription)

    def wait_until_armable(self):
        self.wait(lambda: self.readiness.can_arm)

    def ask_to_arm(self):
        """Ask once, when `authority` says that it can arm. Returns the reply."""
        self.wait_until_armable()
        return self.request(m.Request.ARM)

    def arm(self):
        reply = self.ask_to_arm()
        assert reply.success, reply.message
        self.wait_for(m.Phase.READY)

    def limit_time(self, until=None):
        """Let simulated time run this far and no further. Without a time, as far as before."""
        until = self._limit.until if until is None else until
        self._limit = TimeLimit(until, tuple(sorted(self._struck)))
        self._limits.publish(TIME_LIMIT.encode(self.node.encoder, self._limit))

    def go_on_without(self, name):
        self._struck.add(name)
        self.limit_time()

    def wait_again_for(self, name):
        self._struck.discard(name)
        self.limit_time()

    def freeze(self, name):
        self.processes[name].send_signal(signal.SIGSTOP)
        self.go_on_without(name)

    def thaw(self, name):
        """Time does not wait for it, until `wait_again_for`: it may need new samples to go on."""
        self.processes[name].send_signal(signal.SIGCONT)

    def end(self, name, how=signal.SIGINT):
        """End one node, and return its exit status. The others' run goes on."""
        process = self.processes.pop(name)
        process.send_signal(how)
        self.wait(lambda: process.poll() is not None)
        self.go_on_without(name)
        return process.returncode

    def kill(self, name):
        self.end(name, signal.SIGKILL)


@contextlib.contextmanager
def live(folder, values=None, *, specs=None, without=(), record=False, kinds=EVENTS):
    """The simulated system with these parameter values, or else the nodes in `specs`."""
    config = load_config(overrides=values)
    if specs is None:
        specs = describe_simulation(config, str(folder / "bag") if record else "")
    chosen = [
        dataclasses.replace(spec, parameters=WAITING | spec.parameters)
        if spec.name in TIMEKEEPERS
        else spec
        for spec in specs
        if spec.name not in without
    ]
    with start_live_run(chosen, config, folder / "logs") as run:
        yield Live(run, kinds)


def replayed(folder, path, changes=None):
    """The nodes around a bag, as replay.launch.py describes them."""
    with open_bag(path) as bag:
        config = Playback(bag, ReplayOptions(changes or {})).write_config(folder)
    specs = describe_replay(config, NodeOptions(play=str(path), play_speed=2))
    return live(folder, flatten(config), specs=specs)
