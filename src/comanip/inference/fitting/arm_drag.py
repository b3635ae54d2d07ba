"""What a recorded reach would look like if the hand had to drag a robot arm along."""

from dataclasses import replace

import numpy as np
from scipy import signal

from comanip.arrays import Array
from comanip.inference.goal.path_summary import drop_sensor_faults
from comanip.tables.reach import Reach

RATE = 250.0  # Hz
SETTLING_TIME = 0.5  # s
MASSES = (4.0, 14.0)  # kg at the hand
GRIP_STIFFNESSES = (300.0, 1200.0)  # N/m
GRIP_LAGS = (0.06, 0.14)  # s: the grip's damping over its stiffness
ARM_DAMPING = (10.0, 30.0)  # N·s/m, friction included
NOISES = (0.0, 1e-5)  # m, of a robot's filtered position
HELPED = 0.5  # the share of reaches in which the arm takes over part of its own load
HELP_BEGINS = (0.08, 0.25)  # s after the onset
HELP_TIME = 0.2  # s that it takes to set in


def add_arm_drag(reach: Reach, random: np.random.Generator) -> Reach:
    """The path of a mass that the reach pulls through a spring and a damper, drawn at random."""
    spans = (MASSES, GRIP_STIFFNESSES, GRIP_LAGS, ARM_DAMPING, NOISES, HELP_BEGINS)
    mass, stiffness, lag, drag, noise, begins = (random.uniform(*span) for span in spans)
    t, position = drop_sensor_faults(reach.t, reach.position)
    times = np.arange(t[0], t[-1] + SETTLING_TIME, 1 / RATE)
    intended = np.array([np.interp(times, t, axis) for axis in (position - reach.start).T]).T
    grip = [lag * stiffness, stiffness]

    def pull(share: float) -> Array:
        response = signal.bilinear(grip, np.polyadd([share * mass, share * drag, 0], grip), RATE)
        return signal.lfilter(*response, intended, axis=0)

    moved = pull(1.0)
    if random.uniform() < HELPED:
        since = np.maximum(times - reach.onset_time - begins, 0)[:, None] / HELP_TIME
        moved += (1 - np.exp(-(since**2))) * (pull(random.uniform(0.1, 0.7)) - moved)
    return replace(
        reach, t=times, position=reach.start + moved + random.normal(0, noise, moved.shape)
    )
