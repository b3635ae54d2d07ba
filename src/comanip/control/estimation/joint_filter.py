"""Joint positions and speeds from samples at any rate, whose stamps may jitter."""

from types import SimpleNamespace

import casadi as ca

from comanip.arrays import Array
from comanip.control.kernel import Kernel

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
        n = len(q)
        self._kernel = Kernel(
            "filter",
            "",
            _step,
            {
                **{"dt": 1, "has_speeds": 1, "bandwidth": 1, "new_q": n, "new_speed": n},
                **dict.fromkeys(("q", "best_dq", "best_ddq", "last_q", "dq", "ddq"), n),
                **dict.fromkeys(("speed", "acceleration", "surprise", "drift"), n),
                **dict.fromkeys(("noise", "roughness", "probation", "uses_speeds"), 1),
            },
        )
        self._kernel.set(bandwidth=bandwidth, q=q, last_q=q)
        self._values = self._kernel.values

    def predict(self, dt: float) -> tuple[Array, Array]:
        """The positions and speeds `dt` seconds after the last sample."""
        v = self._values
        return v.q + dt * (v.best_dq + dt / 2 * v.best_ddq), v.best_dq + dt * v.best_ddq

    def update(self, dt: float, q: Array, dq: Array | None = None) -> tuple[Array, Array]:
        """Take what was measured `dt` seconds after the last sample, and return q and dq."""
        v = self._values
        v.dt[0], v.has_speeds[0], v.new_q[:] = dt, dq is not None, q
        if dq is not None:
            v.new_speed[:] = dq
        self._kernel.run()
        return v.q.copy(), v.best_dq.copy()


def _step(v: SimpleNamespace) -> None:
    dt, last_speed = v.dt, v.speed
    new_speed = ca.if_else(v.has_speeds, v.new_speed, v.dq)
    surprise = _follow_positions(v)

    speed_surprise = new_speed - v.speed - dt * v.acceleration
    memory = ca.exp(-SPEED_BANDWIDTH * v.bandwidth * dt)
    v.speed = new_speed - memory**2 * speed_surprise
    v.acceleration += (1 - memory) ** 2 / dt * speed_surprise

    weight = ca.fmin(dt / NOISE_TIME, 1.0)
    # A filter that lags the motion is surprised alike twice in a row. Noise is not.
    v.noise += weight * (ca.norm_2(surprise - v.surprise) - v.noise)
    unreported_step = v.new_q - v.last_q - dt / 2 * (last_speed + v.speed)
    v.surprise, v.last_q = surprise, v.new_q

    is_reported = v.has_speeds * (dt < SLOW_SOURCE)
    v.roughness += is_reported * weight * (ca.norm_2(speed_surprise) - v.roughness)
    v.drift += is_reported * (unreported_step - dt / DRIFT_TIME * v.drift)
    allowed = DRIFT_TIME * (DRIFT_SLACK + DRIFT_SHARE * ca.norm_2(v.dq))
    is_unsound = ca.logic_or(ca.norm_2(v.drift) > allowed, v.roughness > ROUGH)
    probation = ca.if_else(is_unsound, PROBATION, v.probation - ca.norm_2(v.dq) * dt)
    v.probation = ca.if_else(is_reported, probation, v.probation)
    v.uses_speeds = is_reported * (v.probation <= 0)
    v.best_dq = ca.if_else(v.uses_speeds, v.speed, v.dq)
    v.best_ddq = ca.if_else(v.uses_speeds, v.acceleration, v.ddq)


def _follow_positions(v: SimpleNamespace) -> ca.SX:
    """Returns by how much the new positions differ from those that were expected."""
    dt, quiet = v.dt, QUIET + USUAL_JERK * v.dt**3
    share = ca.fmax((quiet / ca.fmax(v.noise, quiet)) ** (1 / 3), LEAST_BANDWIDTH)
    memory = ca.exp(-share * v.bandwidth * dt)
    surprise = v.new_q - (v.q + dt * v.dq + dt**2 / 2 * v.ddq)
    v.q = v.new_q - memory**3 * surprise
    v.dq += dt * v.ddq + 1.5 * (1 - memory) ** 2 * (1 + memory) / dt * surprise
    v.ddq += (1 - memory) ** 3 / dt**2 * surprise
    return surprise
