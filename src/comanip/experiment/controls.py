"""An operator's controls of a running system. A refusal raises RefusedError."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from comanip.errors import ComanipError, RefusedError, SetupError
from comanip.experiment.bookkeeper import write_record
from comanip.messages import Phase, Request

ECHO_TIMEOUT = 10.0  # s for a node to act on what another one announces
STARTING_TIME = 30.0  # s that nodes may need after their launch, before they let the arm be armed
SAME_PLACE = 1e-3  # m

Status = dict[str, Any]  # as `Bookkeeper.describe` gives it


class Controls(ABC):
    """The three ways to reach the nodes are abstract. What an operator does with them is here."""

    @abstractmethod
    def call(self, service: str) -> str:
        """Call a service under comanip/, and return its answer."""

    @abstractmethod
    def set(self, node: str, name: str, value: str | float) -> None:
        """Set a parameter of `authority` or `experiment`."""

    @abstractmethod
    def let_time_pass(self) -> float:
        """Wait for a moment, and say for how many seconds."""

    def read_status(self) -> Status:
        return json.loads(self.call("status"))

    def announce(self, name: str, message: object) -> None:
        """Have `experiment` publish a message."""
        self.set("experiment", name, write_record(message))

    def wait(self, until: Callable[[Status], object], timeout: float = math.inf) -> Status:
        """The first status that satisfies `until`, or the last before the timeout."""
        while not until(status := self.read_status()) and timeout > 0:
            timeout -= self.let_time_pass()
        return status

    def request(self, request: Request) -> Status:
        """Ask for a change of phase, and wait until the status shows that there was one."""
        heard = self.read_status()["phases_heard"]
        self.call(request.value)
        return self.wait(lambda status: status["phases_heard"] > heard, ECHO_TIMEOUT)

    def arm(self, patience: float = math.inf) -> str:
        """Arm, and wait for the weighing, so that the next request finds the arm ready."""
        self.wait(can_arm, STARTING_TIME if patience == math.inf else 0)
        if self.read_status()["phase"] != Phase.DISARMED:
            return self.call(Request.ARM.value)
        self.request(Request.ARM)
        status = self.wait(lambda status: status["phase"] != Phase.ARMING, patience)
        if status["phase"] == Phase.DISARMED:
            raise RefusedError(f"The arm was disarmed again. {describe_release(status)}")
        if status["phase"] == Phase.ARMING:
            return "The arm is ready once it stands still, untouched."
        return f"The arm is {status['phase']}."

    def hand_over(self, setting: str, value: str, place: Sequence[float]) -> None:
        """Choose a goal by one of `experiment`'s settings, and lead there or nowhere."""

        def is_next(status: Status) -> bool:
            position = status["next_goal"] and status["next_goal"]["position"]
            return bool(position) and math.dist(position, place) < SAME_PLACE

        self.set("experiment", setting, value)
        try:
            if not is_next(status := self.wait(is_next, ECHO_TIMEOUT)):
                problem = status["next_goal"] and status["next_goal"]["problem"]
                if problem:
                    raise RefusedError(f"Cannot start a hand-over. {problem}")
                raise SetupError("`authority` has not taken the goal: run `comanip doctor`.")
            self.request(Request.START_HANDOVER)
        except ComanipError:
            self.set("experiment", "lead_to", "")
            raise


def can_arm(status: Status) -> bool:
    return status["phase"] not in (None, Phase.DISARMED) or (status["phase"] and status["can_arm"])


def describe_release(status: Status) -> str:
    return status["release"]["cause"] if status["release"] else ""
