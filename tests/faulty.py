"""A live simulated system on which a test plays the operator, the person and the faults."""

import contextlib
import json
import signal

import numpy as np
from live import EVENTS, live

from comanip import messages as m
from comanip.config import load_config
from comanip.messages.topics import NUMBERS, STRING, Delivery
from comanip.ros.bringup.system import describe_simulation
from comanip.ros.runtime.diagnostics import DIAGNOSTICS, listen_for_findings
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.sim.status import DISTURB_TOPIC, TRUTH_TOPIC

VALUES = {"sim.trials": 0, "sim.speed": 4.0, "sim.patience": 0.6, "task.stiffness": [400.0] * 3}
PULLING = (m.Phase.ASSISTING, m.Phase.LEADING, m.Phase.RETURNING)
ATTEMPTS = 10  # at catching a short phase, on a busy machine
COLUMNS = {
    "time": 0,
    "position": slice(1, 4),
    "velocity": slice(4, 7),
    "rest": slice(7, 10),
    "stiffness": slice(10, 13),
}


class Faulty:
    """All times are simulated. `truth` is the simulator's own, not what the nodes believe."""

    def __init__(self, system, specs):
        self.system, self.node, self.of = system, system.node, system.of
        self.findings = {}
        self._specs = {spec.name: spec for spec in specs}
        self._rows = []
        self.node.create_subscription(
            ros_class(NUMBERS),
            TRUTH_TOPIC,
            lambda ros: self._rows.append(ros.data),
            qos(Delivery.EVENT, 2000),
        )
        listen_for_findings(
            self.node, DIAGNOSTICS, lambda found: self.findings.update({f.check: f for f in found})
        )
        self.node.offer(m.Guess)
        self._faults = self.node.create_publisher(
            ros_class(STRING), DISTURB_TOPIC, qos(Delivery.EVENT)
        )
        system.wait(lambda: self._rows and self._faults.get_subscription_count())
        system.wait(lambda: self.of(m.Phase))

    @property
    def now(self):
        return self._rows[-1][0]

    @property
    def phase(self):
        return self.of(m.Phase)[-1]

    @property
    def hand(self):
        return np.array(self._rows[-1][COLUMNS["position"]])

    def truth(self, name, since):
        rows = np.array([row for row in self._rows if row[0] >= since])
        if name == "spring":
            offset = rows[:, COLUMNS["rest"]] - rows[:, COLUMNS["position"]]
            return np.linalg.norm(rows[:, COLUMNS["stiffness"]] * offset, axis=1)
        return rows[:, COLUMNS[name]]

    def run_for(self, duration):
        end = self.now + duration
        self.system.wait(lambda: self.now >= end)

    def disturb(self, **disturbance):
        self._faults.publish(make_ros(STRING, data=json.dumps(disturbance)))

    def wait_for_release(self, since):
        self.system.wait(lambda: self.find_faults(since) and self.phase is m.Phase.DISARMED)
        return self.find_faults(since)[0]

    def find_faults(self, since):
        return [r for r in self.of(m.Release) if r.fault and r.stamp >= since - 0.02]

    def wait_for_finding(self, check, words):
        self.system.wait(lambda: check in self.findings and words in self.findings[check].message)
        return self.findings[check]

    def reset(self):
        """Disarmed, untouched and still."""
        self.disturb(let_go=True)
        assert self.system.request(m.Request.DISARM).success
        self.system.wait(lambda: self.phase is m.Phase.DISARMED)
        self.system.wait(lambda: np.linalg.norm(self._rows[-1][COLUMNS["velocity"]]) < 0.01)
        del self._rows[:-1]

    def begin(self, phase):
        """Do what leads to a phase."""
        self.reset()
        if phase is m.Phase.DISARMED:
            return
        heard = len(self.of(m.Phase))
        assert self.system.ask_to_arm().success
        self.system.wait(lambda: m.Phase.ARMING in self.of(m.Phase)[heard:])
        if phase is m.Phase.ARMING:
            return
        self.system.wait(lambda: self.phase is not m.Phase.ARMING)
        if phase is m.Phase.RETURNING:
            self.system.request(m.Request.RETURN_TO_START)
        elif phase is m.Phase.LEADING:
            self.node.say(m.Guess(self._choose_goal(), 1e-4 * np.eye(3)))
            self.run_for(0.05)
            self.system.request(m.Request.START_HANDOVER)
        elif phase is not m.Phase.READY:
            self.reach()
            if phase is m.Phase.RELEASED:
                self.system.wait(lambda: self.phase is not m.Phase.READY)
                self.system.request(m.Request.STOP)

    def reach(self):
        self.disturb(let_go=False, guide=(self._choose_goal() - self.hand).tolist())

    def _choose_goal(self):
        """To and fro, so that the hand stays in its space."""
        height = self.node.config.sim.base_height + 0.45
        return np.array([0.4, -0.15 if self.hand[1] > 0 else 0.15, height])

    @contextlib.contextmanager
    def caught_in(self, phase):
        """Time stands still in the block, with the arm in this phase. Gives the time."""
        simulator = self.system.processes["simulator"]
        for _ in range(ATTEMPTS):
            self.begin(phase)
            deadline = self.now + 1.5
            self.system.wait(lambda: self.phase is phase or self.now > deadline)  # noqa: B023
            if phase in PULLING:
                self.run_for(0.08)  # so that the spring is taut
            simulator.send_signal(signal.SIGSTOP)
            try:
                self.system.pause(0.06)
                if self.phase is phase:
                    yield self.now
                    return
            finally:
                simulator.send_signal(signal.SIGCONT)
        raise AssertionError(f"Never caught the arm {phase.value}: {self.of(m.Release)[-3:]}")

    def strike(self, name, blow):
        if blow == "kill":
            self.system.kill(name)
        else:
            self.system.processes[name].send_signal(signal.SIGSTOP)

    def revive(self, name):
        if name in self.system.processes:
            self.system.processes[name].send_signal(signal.SIGCONT)
        else:
            self.system.run.nodes.start([self._specs[name]])


@contextlib.contextmanager
def faulty(folder, values=None, kinds=EVENTS):
    values = VALUES | (values or {})
    specs = describe_simulation(load_config(overrides=values))
    with live(folder, values, specs=specs, kinds=kinds) as system:
        yield Faulty(system, specs)
