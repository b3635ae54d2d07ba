"""What a recorded reach would look like if the hand had to drag a limp arm along."""

from dataclasses import replace

import numpy as np
from scipy import signal

from comanip.inference.path_summary import drop_sensor_faults
from comanip.inference.reach import Reach

RATE = 250.0  # Hz
SETTLING_TIME = 0.5  # s
MASSES = (2.0, 14.0)  # kg at the hand; the least is an arm that already helps
GRIP_STIFFNESSES = (300.0, 1200.0)  # N/m
GRIP_LAGS = (0.06, 0.14)  # s: the grip's damping over its stiffness
ARM_DAMPING = (10.0, 30.0)  # N·s/m, friction included


def carry(reach: Reach, random: np.random.Generator) -> Reach:
    """The path of a mass that the reach pulls through a spring and a damper, all drawn at random."""
    mass, stiffness, lag, drag = (
        random.uniform(*span) for span in (MASSES, GRIP_STIFFNESSES, GRIP_LAGS, ARM_DAMPING)
    )
    t, position = drop_sensor_faults(reach.t, reach.position)
    times = np.arange(t[0], t[-1] + SETTLING_TIME, 1 / RATE)
    intended = np.array([np.interp(times, t, axis) for axis in (position - reach.start).T]).T
    grip = [lag * stiffness, stiffness]
    response = signal.bilinear(grip, np.polyadd([mass, drag, 0], grip), RATE)
    return replace(
        reach, t=times, position=reach.start + signal.lfilter(*response, intended, axis=0)
    )
