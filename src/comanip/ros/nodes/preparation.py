"""The `preparation` node: tells the robot what it must know before a controller starts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from comanip.control.controllers.parameters import compute_controller_parameters
from comanip.errors import InputError, SetupError
from comanip.ros.hardware.controllers_file import write_controller_file
from comanip.ros.hardware.franka import (
    describe_load,
    describe_thresholds,
    find_server_namespace,
    require_franka_type,
)
from comanip.ros.runtime.node import ComanipNode

SERVICE_TIMEOUT = 30.0  # s; the driver offers its services once it has reached the robot
ANSWER_TIMEOUT = 10.0  # s
NOT_STARTED = "The controller is not started."


class PreparationNode(ComanipNode):
    """Declares payload and collision thresholds, writes the controller's file, and ends.

    The file exists only if all of that succeeded.
    """

    def run(self) -> None:
        if not self.options.controller_file:
            raise InputError("Set the parameter `controller_file` to where that file is to go.")
        config, arm = self.config, self.arm
        self._call("set_load", "SetLoad", describe_load(arm))
        thresholds = describe_thresholds(arm, config.controller.reflex_force)
        self._call("set_full_collision_behavior", "SetFullCollisionBehavior", thresholds)
        parameters = compute_controller_parameters(config, arm)
        write_controller_file(Path(self.options.controller_file), config, parameters)
        self.get_logger().info(
            f"The robot now expects a payload of {arm.payload.mass:g} kg, and stops at "
            f"{config.controller.reflex_force:g} N."
        )

    def _call(self, service: str, type_name: str, fields: dict[str, Any]) -> None:
        ros_type = require_franka_type(f"franka_msgs/srv/{type_name}")

        def find_name() -> str:
            return f"{find_server_namespace(self)}service_server/{service}"

        absence = (
            f"There is no service {find_name()}. Check the robot's address, that FCI is active "
            "in Desk, and the namespace and the arm's prefix."
        )
        self._wait(
            lambda: find_name() in dict(self.get_service_names_and_types()),
            SERVICE_TIMEOUT,
            absence,
        )
        name = find_name()
        client = self.create_client(ros_type, name)
        self._wait(client.service_is_ready, ANSWER_TIMEOUT, absence)
        values = {key: np.asarray(value, float).tolist() for key, value in fields.items()}
        call = client.call_async(ros_type.Request(**values))
        self._wait(call.done, ANSWER_TIMEOUT, f"{name} does not answer: restart the bring-up.")
        if not call.result().success:
            raise SetupError(
                f'{name} failed, and the robot says: "{call.result().error}". {NOT_STARTED} '
                "The robot takes no settings while a controller commands it, nor a load that it "
                "cannot carry: see `ros2 control list_controllers`, Desk and robot.payload_mass."
            )

    def _wait(self, until: Callable[[], object], timeout: float, problem: str) -> None:
        if not self.spin(until, timeout):
            if not self.running:
                raise KeyboardInterrupt
            raise SetupError(f"{problem} {NOT_STARTED}")
