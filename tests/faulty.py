"""A live simulated system on which a test plays the operator, the person and the faults."""

import contextlib
import json

import numpy as np
from live import EVENTS, live

from comanip import messages as m
from comanip.config import load_config
from comanip.messages.topics import NUMBERS, STRING, Delivery
from comanip.ros.bringup.system import describe_simulation
from comanip.ros.runtime.diagnostics import DIAGNOSTICS, listen_for_findings
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.sim.arms.scene import describe_robot
from comanip.sim.status import DISTURB_TOPIC, TRUTH_TOPIC

VALUES = {"sim.trials": 0, "sim.speed": 4.0, "task.stiffness": [400.0] * 3}
PULLING = (m.Phase.ASSISTING, m.Phase.LEADING, m.Phase.RETURNING)
LEAD = 0.04  # s by which simulated time may be ahead of the test
RESPONSE = 0.08  # s in a phase, so that a spring is taut
COLUMNS = {
    "time": 0,
    "position": slice(1, 4),
    "velocity": slice(4, 7),
    "rest": slice(7, 10),
    "stiffness": slice(10, 13),
}


class Faulty:
    """All times are simulated. `truth` is the simulator's own, not what the nodes believe.

    Time waits for the test too, so that it misses no phase however short.
    """

    def __init__(self, system, specs):
        self.system, self.node, self.of = system, system.node, system.of
        self.node.arm = self.node.config.load_arm(describe_robot(self.node.config))
        self.node.encoder.arm = self.node.arm
        self.findings = {}
        self._specs = {spec.name: spec for spec in specs}
        self._rows = []
        self._until, self._is_paused = 0.0, False
        self.node.create_subscription(
            ros_class(NUMBERS), TRUTH_TOPIC, self._note_truth, qos(Delivery.EVENT, 2000)
        )
        listen_for_findings(
            self.node, DIAGNOSTICS, lambda found: self.findings.update({f.check: f for f in found})
        )
        self.node.offer(m.Guess)
        self._next_goal = ()
        self.node.listen(m.NextGoal, lambda goal: setattr(self, "_next_goal", goal.position))
        self._faults = self.node.create_publisher(
            ros_class(STRING), DISTURB_TOPIC, qos(Delivery.EVENT)
        )
        system.wait(lambda: self._rows and self._faults.get_subscription_count())
        system.wait(lambda: self.of(m.Phase))

    def _note_truth(self, ros):
        self._rows.append(ros.data)
        if not self._is_paused and self.now > self._until - LEAD / 2:
            self._allow_time()

    def _allow_time(self):
        self._until = self.now + LEAD
        self.system.limit_time(self._until)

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
        self.ask(m.Request.DISARM)
        self.system.wait(lambda: self.phase is m.Phase.DISARMED)
        self.system.wait(lambda: np.linalg.norm(self._rows[-1][COLUMNS["velocity"]]) < 0.01)
        del self._rows[:-1]

    def arm(self):
        """Until the arm has begun to go limp."""
        heard = len(self.of(m.Phase))
        self.system.wait_until_armable()
        self.ask(m.Request.ARM)
        self.system.wait(lambda: m.Phase.ARMING in self.of(m.Phase)[heard:])

    def choose(self, name, value):
        from rcl_interfaces.srv import SetParameters
        from rclpy.parameter import Parameter

        change = [Parameter(name, value=value).to_parameter_msg()]
        reply = self.system.call(SetParameters, "authority/set_parameters", parameters=change)
        assert reply.results[0].successful, reply.results[0].reason

    def ask(self, request):
        reply = self.system.request(request)
        assert reply.success, reply.message

    def begin(self, phase):
        """Do what leads to a phase."""
        self.reset()
        if phase is m.Phase.DISARMED:
            return
        self.choose("task.name", "handover" if phase is m.Phase.LEADING else "sync")
        self.arm()
        if phase is m.Phase.ARMING:
            return
        self.wait_for(m.Phase.READY)
        if phase is m.Phase.RETURNING:
            self.reach()
            self.wait_for(m.Phase.RELEASED)
            self.wait_for(m.Phase.READY)
            self.disturb(let_go=True)
            self.ask(m.Request.RETURN_TO_START)
        elif phase is m.Phase.LEADING:
            self._announce_goal()
            self.ask(m.Request.START_HANDOVER)
        elif phase is not m.Phase.READY:
            self.reach()
            if phase is m.Phase.RELEASED:
                self.wait_for(m.Phase.OBSERVING)
                self.ask(m.Request.STOP)

    def wait_for(self, phase):
        """A fault on the way fails the test at once."""
        self.system.wait(lambda: self.phase in (phase, m.Phase.DISARMED))
        assert self.phase is phase, self.of(m.Release)[-1:]

    def _announce_goal(self):
        goal = self._choose_goal()
        self.node.say(m.Guess(goal, 1e-4 * np.eye(3)))
        self.system.wait(lambda: self._next_goal and np.allclose(self._next_goal, goal))

    def reach(self):
        self.disturb(let_go=False, guide=(self._choose_goal() - self.hand).tolist())

    def _choose_goal(self):
        """To and fro, so that the hand stays in its space."""
        height = self.node.config.sim.base_height + 0.45
        return np.array([0.4, -0.15 if self.hand[1] > 0 else 0.15, height])

    @contextlib.contextmanager
    def caught_in(self, phase):
        """Time stands still in the block, with the arm in this phase. Gives the time."""
        self.begin(phase)
        self.wait_for(phase)
        if phase in PULLING:
            self.run_for(RESPONSE)
        with self.paused():
            assert self.phase is phase, self.of(m.Release)[-1:]
            yield self.now

    @contextlib.contextmanager
    def paused(self):
        self._is_paused = True
        try:
            self.system.wait(lambda: self.now >= self._until)
            yield
        finally:
            self._is_paused = False
            self._allow_time()

    def strike(self, name, blow):
        {"kill": self.system.kill, "freeze": self.system.freeze}[blow](name)

    def revive(self, name, at_once=False):
        """Until the node is back at work. `at_once`, no time passes: it must need no sample."""
        if name in self.system.processes:
            self.system.thaw(name)
        else:
            self.system.run.nodes.start([self._specs[name]])
        if at_once:
            self.system.wait_again_for(name)
        since, signs = self.now, []
        kind = {"state_estimator": m.State, "authority": m.Command}.get(name, m.Heartbeat)
        subscription = self.node.listen(kind, signs.append)
        if kind is m.Heartbeat:
            self.system.wait(lambda: m.Heartbeat(name) in signs)
        else:
            self.system.wait(lambda: signs and signs[-1].stamp > max(since, self.now - 2 * LEAD))
        self.node.destroy_subscription(subscription)
        self.system.wait_again_for(name)


@contextlib.contextmanager
def faulty(folder, values=None, kinds=EVENTS):
    values = VALUES | (values or {})
    specs = describe_simulation(load_config(overrides=values))
    with live(folder, values, specs=specs, kinds=kinds) as system:
        yield Faulty(system, specs)
