"""A strategy of your own, tried against a limp arm on one simulated reach.

With this folder on PYTHONPATH, launch files and `comanip study` know it as
`write_a_strategy:Attract`.
"""

import numpy as np

from comanip import load_config
from comanip.control.spring import Spring
from comanip.control.strategies.base import Strategy
from comanip.sim.lockstep import Lockstep
from comanip.sim.scripts import write_scripts


class Attract(Strategy):
    """Pulls the hand gently towards the latest estimate of the goal."""

    plans = replans = True

    def assist(self, trial, state):
        if trial.goal is None:
            return None
        return Spring(rest=trial.goal.position, stiffness=0.1 * self.stiffness)


def measure_impulse(strategy):
    """The person's effort in N·s: their force, summed over the simulation's milliseconds."""
    values = {"task.strategy": strategy, "sim.trials": 1, "sim.known_goals": 3}
    config = load_config(overrides=values)
    impulse = 0.0
    with Lockstep(config, config.load_profile(), write_scripts(config)) as lockstep:
        while lockstep.rig.time < 3.0:
            lockstep.step()
            impulse += 0.001 * np.linalg.norm(lockstep.rig.force)
    return impulse


if __name__ == "__main__":
    for name in ("transparent", "write_a_strategy:Attract"):
        print(f"{name}: {measure_impulse(name):.1f} N·s")
