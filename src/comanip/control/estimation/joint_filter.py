"""Joint positions and speeds from samples at any rate, whose stamps may jitter."""

import functools
import math

import numpy as np

from comanip.arrays import Array

SPEED_BANDWIDTH = 1.2  # of the filter on reported speeds, as a share of that on positions
QUIET = 3e-5  # rad of noise on the positions, up to which their filter keeps its whole bandwidth
USUAL_JERK = 30.0  # rad/s³; between the samples of a slow source, motion looks like noise
LEAST_BANDWIDTH = 0.4  # of the configured one, however noisy the positions are
NOISE_TIME = 0.05  # s over which noise is averaged
DRIFT_TIME = 0.05  # s over which reported speeds must add up to the change of position …
DRIFT_SLACK, DRIFT_SHARE = 0.02, 0.2  # … to within this many rad/s, and this share of the speed
ROUGH = 0.05  # rad/s of noise, above which reported speeds are of no use
PROBATION = 1.0  # rad of sound reports, after which speeds that were unsound are used again
SLOW_SOURCE = 0.012  # s between samples, from which on reported speeds are too sparse to check


class JointFilter:
    """Critically damped filters that do not lag a constant acceleration.

    A stamp that is 1 ms off looks like 0.3 mm of noise on a hand at 0.3 m/s, and speeds from
    positions amplify that. So the robot's own speeds are used for as long as they are smooth and
    agree with the positions. Otherwise the filter on positions slows down as their noise grows.
    """

    def __init__(self, bandwidth: float, q: Array) -> None:
        self._bandwidth = bandwidth
        # From the positions: q, dq, ddq. From the reported speeds: dq, ddq. Then the two inputs.
        self._motion = np.zeros((7, len(q)))
        self._motion[0] = self._motion[5] = q
        self._drift = np.zeros(len(q))
        self._surprise = np.zeros(len(q))
        self._noise = self._roughness = self._probation = 0.0
        self._reported = False

    @property
    def uses_reported_speeds(self) -> bool:
        return self._reported and self._probation <= 0

    def predict(self, dt: float) -> tuple[Array, Array]:
        """The positions and speeds `dt` seconds after the last sample."""
        row = 3 if self.uses_reported_speeds else 1
        dq, ddq = self._motion[row], self._motion[row + 1]
        return self._motion[0] + dt * (dq + dt / 2 * ddq), dq + dt * ddq

    def update(self, dt: float, q: Array, dq: Array | None = None) -> tuple[Array, Array]:
        """Take what was measured `dt` seconds after the last sample, and return q and dq."""
        before = self._motion
        self._reported = dq is not None and dt < SLOW_SOURCE
        step = q - before[5]
        before[5], before[6] = q, before[1] if dq is None else dq
        quiet = QUIET + USUAL_JERK * dt**3
        share = max((quiet / max(self._noise, quiet)) ** (1 / 3), LEAST_BANDWIDTH)
        # Rounding keeps the matrices few, and is lost in any source's jitter.
        step_matrix = _compute_step(self._bandwidth, round(share, 1), round(dt, 5))
        result = step_matrix.dot(before)
        self._motion = result[:7].copy()

        weight = min(dt / NOISE_TIME, 1.0)
        # A filter that lags the motion is surprised alike twice in a row. Noise is not.
        self._noise += weight * (math.dist(result[7], self._surprise) - self._noise)
        self._surprise = result[7]
        if self._reported:
            self._roughness += weight * (math.hypot(*result[8].tolist()) - self._roughness)
            self._check_reported(dt, step - result[9], math.hypot(*result[1].tolist()))
        return result[0], result[3 if self.uses_reported_speeds else 1]

    def _check_reported(self, dt: float, unreported_step: Array, speed: float) -> None:
        self._drift = (1 - dt / DRIFT_TIME) * self._drift + unreported_step
        allowed = DRIFT_TIME * (DRIFT_SLACK + DRIFT_SHARE * speed)
        if math.hypot(*self._drift.tolist()) > allowed or self._roughness > ROUGH:
            self._probation = PROBATION
        else:
            self._probation -= speed * dt


@functools.lru_cache(maxsize=4096)
def _compute_step(bandwidth: float, share: float, dt: float) -> Array:
    """From the rows of `_motion` to their next values, both surprises and the reported step."""
    q, dq, ddq, speed, acceleration, new_q, new_speed = np.eye(7)
    predicted = q + dt * dq + dt**2 / 2 * ddq
    surprise = new_q - predicted
    speed_surprise = new_speed - speed - dt * acceleration
    memory = math.exp(-share * bandwidth * dt)
    speed_memory = math.exp(-SPEED_BANDWIDTH * bandwidth * dt)
    next_speed = new_speed - speed_memory**2 * speed_surprise
    return np.array(
        [
            new_q - memory**3 * surprise,
            dq + dt * ddq + 1.5 * (1 - memory) ** 2 * (1 + memory) / dt * surprise,
            ddq + (1 - memory) ** 3 / dt**2 * surprise,
            next_speed,
            acceleration + (1 - speed_memory) ** 2 / dt * speed_surprise,
            new_q,
            new_speed,
            surprise,
            speed_surprise,
            dt / 2 * (speed + next_speed),
        ]
    )
