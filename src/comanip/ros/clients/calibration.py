"""Calibrating a running system's arm. `authority` moves it; this asks, listens and fits."""

from typing import Any

from std_srvs.srv import Trigger

from comanip.config import Config, load_config
from comanip.control.calibration.fit import Calibration, fit_calibration
from comanip.control.phases.calibrating import DURATION
from comanip.control.run_record import RunRecord
from comanip.errors import RefusedError, SetupError
from comanip.messages import Command, Load, Phase, Release, Request, State
from comanip.messages.topics import RUN_TOPIC, STRING, Delivery
from comanip.ros.runtime.interfaces import qos, ros_class
from comanip.ros.runtime.node import ComanipNode

ANSWER_TIMEOUT = 10.0  # s
PATIENCE = 10  # times the motion's duration, since a simulation may run slowly
LAST_WORDS = 0.2  # s for a release to follow the phase that it ended
QUEUE_DEPTH = 1000


def calibrate_live(node: ComanipNode) -> tuple[Calibration, Config]:
    """The result, and the running system's configuration. Any way out stops the motion."""
    record = _read_record(node)
    node.config, node.description = record.load_config(), record.description
    heard: list[Any] = []
    phases: list[Phase] = []
    loads = [Load()]
    node.listen(Phase, phases.append)
    node.listen(Load, loads.append)
    for kind in (State, Command, Release):
        node.listen(kind, heard.append, depth=QUEUE_DEPTH)
    start, stop = (
        node.create_client(Trigger, f"comanip/{request.value}")
        for request in (Request.CALIBRATE, Request.STOP)
    )
    if not node.spin(
        lambda: phases and start.service_is_ready() and stop.service_is_ready()
        and {State, Command} <= set(map(type, heard)),
        ANSWER_TIMEOUT,
    ):  # fmt: skip
        raise SetupError("The running system sends no state or no commands: run `comanip doctor`.")

    heard.clear()
    phases.clear()
    try:
        if not (reply := _ask(node, start)).success:
            raise RefusedError(reply.message)
        if not node.spin(lambda: Phase.CALIBRATING in phases[:-1], PATIENCE * DURATION):
            raise SetupError("The calibration did not end: run `comanip doctor`.")
    except (KeyboardInterrupt, SetupError):
        _ask(node, stop)
        raise
    motion = heard.copy()
    if phases[-1] is not Phase.READY:
        node.spin(timeout=LAST_WORDS)
    arm = node.arm.carrying(loads[-1].mass, loads[-1].moment)
    releases = [message for message in heard if isinstance(message, Release)]
    calibration = fit_calibration(arm, node.config, motion + releases)
    return calibration, load_config(overrides=record.parameters)


def _read_record(node: ComanipNode) -> RunRecord:
    texts: list[Any] = []
    node.create_subscription(ros_class(STRING), RUN_TOPIC, texts.append, qos(Delivery.LATCHED, 1))
    if not node.spin(lambda: texts, ANSWER_TIMEOUT):
        raise SetupError(
            "No comanip system is running. Launch one, and give this terminal the same "
            "ROS_DOMAIN_ID and --namespace. To calibrate a simulated arm instead, give --sim."
        )
    return RunRecord.from_json(texts[0].data)


def _ask(node: ComanipNode, client: Any) -> Any:
    call = client.call_async(Trigger.Request())
    if not node.spin(call.done, ANSWER_TIMEOUT):
        raise SetupError(f"{client.srv_name} does not answer: run `comanip doctor`.")
    return call.result()
