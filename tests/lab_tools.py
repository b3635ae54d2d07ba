"""Ways to disturb and question a live system, as a lab would."""

import json
import subprocess
import sys

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from comanip.messages.findings import are_passed
from comanip.messages.topics import STRING, Delivery
from comanip.ros.hardware.controller_manager import SIMULATED_STATE
from comanip.ros.runtime.diagnostics import CHECKS, DIAGNOSTICS, listen_for_findings
from comanip.ros.runtime.interfaces import make_ros, qos, ros_class
from comanip.sim.status import DISTURB_TOPIC


class Lab:
    """`reports` has the latest finding of each name of the checks and /diagnostics."""

    def __init__(self, system):
        self.system, self.node = system, system.node
        self.reports, self._rounds = {}, []
        listen_for_findings(self.node, CHECKS, self._rounds.append)
        listen_for_findings(self.node, CHECKS, self._note)
        listen_for_findings(self.node, DIAGNOSTICS, self._note)
        self._disturbances = self.node.create_publisher(
            ros_class(STRING), DISTURB_TOPIC, qos(Delivery.EVENT)
        )

    def _note(self, findings):
        self.reports |= {finding.check: finding for finding in findings}

    def wait_for_report(self, check, level, words=""):
        def has_come():
            report = self.reports.get(check)
            return report and report.level is level and words in report.message

        self.system.wait(has_come)

    @property
    def checks(self):
        return self._rounds[-1]

    def wait_for_checks(self):
        """Until the watchdog has run its checks once more."""
        self._rounds.clear()
        self.system.wait(self._rounds.__len__)

    def wait_until_sound(self):
        """Until every check passes, in a report that began after this call."""
        self.wait_for_checks()
        self.system.wait(lambda: self._rounds[1:] and are_passed(self.checks))

    def stop_time(self, states):
        """Until simulated time stands still, by this growing list of states. Gives the time."""
        self.system.limit_time(0.0)
        seen = 0
        while seen < len(states):
            seen = len(states)
            self.wait_for_checks()
            self.wait_for_checks()
        return states[-1].stamp

    def wait_until_armable(self):
        self.wait_until_sound()
        self.system.wait_until_armable()

    def trigger(self, service):
        return self.system.call(Trigger, f"comanip/{service}")

    def disturb(self, **disturbance):
        self.system.wait(self._disturbances.get_subscription_count)
        self._disturbances.publish(make_ros(STRING, data=json.dumps(disturbance)))

    def set_parameter(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        reply = self.system.call(SetParameters, f"{node}/set_parameters", parameters=parameters)
        return reply.results[0]

    @property
    def controller_is_active(self):
        return self.system.call(Trigger, SIMULATED_STATE).success

    def wait_until_stopped(self):
        self.system.wait(lambda: not self.controller_is_active)

    def run(self, *arguments, lines="", stderr=subprocess.STDOUT):
        """Run a command of ours to its end, while the observer is served."""
        process = subprocess.Popen(
            [sys.executable, "-m", "comanip", *arguments], env=self.system.environment, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr,
        )  # fmt: skip
        with process:
            process.stdin.write(lines)
            process.stdin.close()
            self.system.wait(lambda: process.poll() is not None)
            return process.returncode, process.stdout.read()

    def doctor(self, *arguments):
        """Each check's level and message."""
        status, output = self.run("doctor", "--json", *arguments, stderr=None)
        result = json.loads(output)
        assert result["ok"] == (status == 0)
        return {check["check"]: (check["level"], check["message"]) for check in result["checks"]}
