"""Starts the real processes for a test, in a ROS domain of their own."""

import contextlib
import time
from pathlib import Path
from unittest import mock

import pytest

from comanip import messages as m
from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.bag import open_bag
from comanip.config import flatten, load_config
from comanip.ros.bringup import isolation
from comanip.ros.bringup.system import describe_replay, describe_simulation
from comanip.ros.clients.live_run import start_live_run
from comanip.ros.runtime.options import NodeOptions
from comanip.ros.simulation.playback import Playback

pytest.importorskip("rclpy", reason="rclpy is not installed")

# Generous, since a test asserts no timing: the first start compiles the solver.
PATIENCE = 120.0
LOST_CALL = 16.0  # s; longer than arming may take
# Discovery on localhost brings shared memory with it, where a frozen node stays deaf afterwards.
UDP_ONLY = {
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("udp_only.xml")),
}
EVENTS = (m.Phase, m.Onset, m.Start, m.Rest, m.Goal, m.Path, m.Solve, m.Release, m.TrueGoal)


class Live:
    """A running system. `heard` holds what has been published of the kinds listened to."""

    def __init__(self, run, kinds):
        self.run = run
        self.node = run.observer
        self.environment = run.environment
        self.processes = run.nodes.processes
        self.heard = []
        self._clients = {}
        for kind in kinds:
            self.node.listen(kind, self.heard.append)

    def of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def wait(self, until, timeout=PATIENCE):
        """Spin until `until()` holds. Fails with the logs on a time-out or an ended node."""
        if not self.run.wait(until, timeout):
            logs = "\n".join(self.run.nodes.log(name) for name in self.processes)
            pytest.fail(f"Waited {timeout} s in vain, after {self.of(m.Phase)}.\n{logs}")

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

    def call(self, service, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service, name)
        client = self._clients[name]
        self.wait(client.service_is_ready)
        reply = client.call_async(service.Request(**fields))
        # DDS loses a call to a server that has died, or has not yet found the client.
        if not self.run.wait(reply.done, LOST_CALL):
            reply = client.call_async(service.Request(**fields))
            self.wait(reply.done)
        return reply.result()

    def ask_to_arm(self, until=None):
        """Ask until the arm is armed, or the refusal has these words."""
        deadline = time.monotonic() + PATIENCE
        while not (reply := self.request(m.Request.ARM)).success:
            if until and until in reply.message:
                break
            assert time.monotonic() < deadline, reply.message
            self.pause(0.1)
        return reply

    def arm(self):
        """Ask until every node is up and the arm is ready."""
        self.ask_to_arm()
        self.wait_for(m.Phase.READY)

    def kill(self, name):
        """SIGKILL one node. The others' run goes on."""
        process = self.processes.pop(name)
        process.kill()
        process.wait()


@contextlib.contextmanager
def live(folder, values=None, *, specs=None, without=(), record=False, kinds=EVENTS):
    """The simulated system with these parameter values, or else the nodes in `specs`."""
    config = load_config(overrides=values)
    if specs is None:
        specs = describe_simulation(config, str(folder / "bag") if record else "")
    chosen = [spec for spec in specs if spec.name not in without]
    confine = isolation._confine
    with (
        mock.patch.object(isolation, "_confine", lambda *given: confine(*given) | UDP_ONLY),
        start_live_run(chosen, config, folder / "logs") as run,
    ):
        yield Live(run, kinds)


def replayed(folder, path, changes=None):
    """The nodes around a bag, as replay.launch.py describes them."""
    with open_bag(path) as bag:
        config = Playback(bag, ReplayOptions(changes or {})).write_config(folder)
    specs = describe_replay(config, NodeOptions(play=str(path), play_speed=2))
    return live(folder, flatten(config), specs=specs)
