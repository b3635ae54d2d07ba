"""How far a simulated experiment has got, and the simulator's own topics."""

from dataclasses import dataclass

STATUS_TOPIC = "comanip/sim/status"  # latched; a SimStatus as JSON in a String
DISTURB_TOPIC = "comanip/sim/disturb"  # reliable; a Disturbance as JSON in a String


@dataclass(frozen=True)
class SimStatus:
    """`problem` says why the experiment cannot go on. It is empty while it can."""

    played: int
    trials: int
    finished: bool
    problem: str = ""
