"""The experiment's services and parameters, as plain calls that wait for their answer."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from comanip.errors import RefusedError, SetupError
from comanip.experiment.controls import Controls
from comanip.messages import Phase, Release, Request
from comanip.ros.hardware.arming import LONGEST_PROBE
from comanip.ros.runtime.node import ComanipNode

EXPERIMENT_SERVICES = ("teach_goal", "teach_width", "clear_goals", "discard_trial", "status")
CONNECTING_TIMEOUT = 5.0  # s
DISCOVERY_TIMEOUT = ANSWER_TIMEOUT = 15.0  # s; generous, once `authority` is known to be there
STATUS_PERIOD = 0.05  # s
POLL_PERIOD = 0.005  # s


class ExperimentClient(Controls):
    """Any thread may call it, while `serving`."""

    def __init__(self, node: ComanipNode, on_release: Callable[[Release], object]) -> None:
        self._node = node
        self._phase: Phase | None = None
        self._triggers = {
            name: node.create_client(Trigger, f"comanip/{name}")
            for name in (*(request.value for request in Request), *EXPERIMENT_SERVICES, "save_bag")
        }
        self._setters = {
            name: node.create_client(SetParameters, f"{name}/set_parameters")
            for name in ("authority", "experiment")
        }
        node.listen(Phase, self._note_phase)
        node.listen(Release, on_release)

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        thread = threading.Thread(target=self._node.spin, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._node.running = False
            thread.join()

    @property
    def phase(self) -> Phase | None:
        """None while `authority` is not there."""
        return self._phase if self._triggers[Request.ARM.value].service_is_ready() else None

    def connect(self) -> None:
        if not _wait(lambda: self.phase, CONNECTING_TIMEOUT):
            raise self._absence(self._triggers[Request.ARM.value])

    def call(self, service: str) -> str:
        timeout = ANSWER_TIMEOUT + (LONGEST_PROBE if service == Request.ARM.value else 0)
        reply = self._ask(self._triggers[service], Trigger.Request(), timeout)
        if not reply.success:
            raise RefusedError(reply.message)
        return reply.message

    def let_time_pass(self) -> float:
        began = time.monotonic()
        time.sleep(STATUS_PERIOD)
        return time.monotonic() - began

    def set(self, node: str, name: str, value: str | float) -> None:
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        result = self._ask(self._setters[node], request, ANSWER_TIMEOUT).results[0]
        if not result.successful:
            raise RefusedError(result.reason)

    def _note_phase(self, phase: Phase) -> None:
        self._phase = phase

    def _ask(self, client: Any, request: Any, timeout: float) -> Any:
        if not _wait(client.service_is_ready, DISCOVERY_TIMEOUT):
            raise self._absence(client)
        call = client.call_async(request)
        if not _wait(call.done, timeout):
            client.remove_pending_request(call)
            raise SetupError(f"{client.srv_name} does not answer: run `comanip doctor`.")
        return call.result()

    def _absence(self, client: Any) -> SetupError:
        if client is self._triggers["save_bag"]:
            return SetupError("Nothing records the trials: launch comanip without record:=false.")
        return SetupError(
            f"There is no service {self._node.resolve_topic_name(client.srv_name)}. Launch "
            "comanip, and give this terminal the same ROS_DOMAIN_ID and --namespace."
        )


def _wait(until: Callable[[], object], timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while not until():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_PERIOD)
    return True
