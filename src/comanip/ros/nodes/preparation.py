"""The `preparation` node: tells the robot what it must know before a controller starts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from comanip.control.controllers.parameters import compute_controller_parameters
from comanip.errors import InputError, SetupError
from comanip.ros.hardware.controller_manager import ControllerSwitch, connect_to_manager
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
DISCOVERY_TIME = 2.0  # s; the manager is in the driver's process
NOT_STARTED = "The controller is not started."


class PreparationNode(ComanipNode):
    """Declares payload and collision thresholds, writes the controller's file, and ends.

    The file exists only if all of that succeeded.
    """

    def run(self) -> None:
        if not self.options.controller_file:
            raise InputError("Set the parameter `controller_file` to where that file is to go.")
        config, arm = self.config, self.arm
        require_franka_type("franka_msgs/srv/SetLoad")
        self._wait_for_driver("set_load")
        self._unload_controller()
        self._call("set_load", "SetLoad", describe_load(arm))
        thresholds = describe_thresholds(arm, config)
        self._call("set_full_collision_behavior", "SetFullCollisionBehavior", thresholds)
        parameters = compute_controller_parameters(config, arm)
        write_controller_file(Path(self.options.controller_file), config, parameters)
        self.get_logger().info(
            f"The robot now expects a payload of {arm.payload.mass:g} kg, and stops at "
            f"{config.controller.reflex_force:g} N."
        )

    def _unload_controller(self) -> None:
        """The robot takes no settings while it runs, and the spawner would keep its parameters."""
        name, switch = self.config.controller.node_name, ControllerSwitch(self)
        lister = connect_to_manager(self, "list_controllers", "ListControllers")
        unloader = connect_to_manager(self, "unload_controller", "UnloadController")
        if not (lister and self.spin(lister.service_is_ready, DISCOVERY_TIME)):
            return
        if name not in (loaded.name for loaded in self._ask(lister).controller):
            return
        self._wait(lambda: not switch.find_problem(), ANSWER_TIMEOUT, switch.find_problem())
        switch.stop()
        if not (switch.finish() and self._ask(unloader, name=name).ok):
            raise SetupError(
                f"{name} is loaded already, and could not be unloaded: see the controller "
                f"manager's log. {NOT_STARTED}"
            )

    def _wait_for_driver(self, service: str) -> str:
        """Gives the service's full name."""

        def find_name() -> str:
            return f"{find_server_namespace(self)}service_server/{service}"

        self._wait(
            lambda: find_name() in dict(self.get_service_names_and_types()),
            SERVICE_TIMEOUT,
            f"There is no service {find_name()}. Check the robot's address, that FCI is active "
            "in Desk, and the namespace and the arm's prefix.",
        )
        return find_name()

    def _ask(self, client: Any, **fields: Any) -> Any:
        silent = f"{client.srv_name} does not answer: restart the bring-up."
        self._wait(client.service_is_ready, ANSWER_TIMEOUT, silent)
        call = client.call_async(client.srv_type.Request(**fields))
        self._wait(call.done, ANSWER_TIMEOUT, silent)
        return call.result()

    def _call(self, service: str, type_name: str, fields: dict[str, Any]) -> None:
        ros_type = require_franka_type(f"franka_msgs/srv/{type_name}")
        name = self._wait_for_driver(service)
        values = {key: np.asarray(value, float).tolist() for key, value in fields.items()}
        answer = self._ask(self.create_client(ros_type, name), **values)
        if not answer.success:
            raise SetupError(
                f'{name} failed, and the robot says: "{answer.error}". {NOT_STARTED} '
                "The robot takes no settings while another controller runs, nor a load that it "
                "cannot carry: see `ros2 control list_controllers`, Desk and robot.payload_mass."
            )

    def _wait(self, until: Callable[[], object], timeout: float, problem: str) -> None:
        if not self.spin(until, timeout):
            if not self.running:
                raise KeyboardInterrupt
            raise SetupError(f"{problem} {NOT_STARTED}")
