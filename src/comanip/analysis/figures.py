"""The figures of one trial, as every command reports them."""

from typing import Any

import numpy as np

from comanip.analysis.trials import Trial
from comanip.arrays import Array
from comanip.messages import Command, Phase
from comanip.tables.reach import ONSET_SPEED, find_onset

Figures = dict[str, Any]

SWITCH_WINDOW = 0.02  # s after the hand-over in which the change of speed is measured
FORCE_REACH = 0.06  # s from the nearest force sample, beyond which the force is unknown
FORCE_SPREAD = 5.0  # N, from which on an estimate of it is of no use
UNMEASURED_SHARE = 0.2  # of the path; with the force unknown over more, so are its figures
DWELL = 0.2  # s that the hand must stay in the target to have settled
EFFORT = ("work", "impulse", "rms_force", "peak_force")


def compute_figures(trial: Trial, until: float | None = None) -> Figures:
    """Return the figures from the trial's start to the stamp `until`, or to the hand's rest.

    Values are ready for JSON, in SI units unless the key says otherwise. One that the
    recording cannot give is None.
    """
    end = max(trial.end if until is None else until, trial.stamp)
    t = _every_millisecond(trial.stamp, end)
    position = resample(t, trial.t, trial.position)
    velocity = resample(t, trial.t, trial.velocity)
    speed = np.linalg.norm(velocity, axis=1)
    finished = until is not None or trial.status not in ("unfinished", "dropped")
    last = position[-1] if finished else None
    target, width = find_target(trial, last)
    robot = _effort_figures(t, compute_robot_force(trial, t), velocity)
    return {
        "participant": trial.labels.participant,
        "condition": trial.labels.condition,
        "task": trial.task,
        "strategy": trial.strategy,
        **_cue_figures(trial, target),
        "status": trial.status,
        "reason": trial.reason,
        "stamp": float(trial.stamp),
        "onset": float(trial.onset.stamp) if trial.onset else None,
        "duration": float(end - trial.stamp),
        "start": trial.opening.position.tolist(),
        "end": _listed(last),
        "distance": _distance(last, trial.opening.position),
        "movement_time": _measure_movement_time(t, position, speed) if finished else None,
        "peak_speed": float(speed.max()),
        "smoothness": _spectral_arc_length(t, speed),
        "target": _listed(target),
        "width": width,
        "final_error": _distance(last, target),
        **_aim_figures(trial, position, target if finished else None, width),
        "estimate_source": "live" if trial.goals else "",
        **compute_estimate_figures(trial, last),
        **_effort_figures(t, sample_person_force(trial, t), velocity),
        **{f"robot_{name}": value for name, value in robot.items()},
        **_authority_figures(trial),
    }


def compute_estimate_figures(trial: Trial, last: Array | None) -> Figures:
    """Return what the estimator and the planner said. `last` is where the hand ended."""
    truth = find_target(trial, last)[0] if trial.cue or trial.true_goal else last
    first = trial.goals[0] if trial.goals else None
    estimate = first.position if first else None
    return {
        "goal_estimate": _listed(estimate),
        "goal_spread": float(np.sqrt(np.trace(first.covariance))) if first else None,
        "estimate_time": float(first.stamp - trial.stamp) if first else None,
        "estimate_error": _distance(estimate, truth),
        "estimates": len(trial.goals),
        "last_goal_estimate": _listed(trial.goals[-1].position if first else None),
        "transition": _listed(trial.transitions[-1].position if trial.transitions else None),
        "solve_ms": float(trial.solves[0].solve_ms) if trial.solves else None,
        "solve_error": trial.solves[0].error if trial.solves else "",
    }


def find_target(trial: Trial, last: Array | None) -> tuple[Array | None, float | None]:
    """Return the place and width of the cued goal, the simulated person's, or the nearest known."""
    if trial.cue:
        return np.array(trial.cue.position), trial.cue.width
    if trial.true_goal:
        return trial.true_goal.position, float(trial.true_goal.width)
    known = trial.known_goals
    if known is None or last is None or not len(known.positions):
        return None, None
    nearest = np.linalg.norm(known.positions - last, axis=1).argmin()
    return known.positions[nearest], float(known.widths[nearest])


def _cue_figures(trial: Trial, target: Array | None) -> Figures:
    """The trial's place in a protocol. Without a cue, the goal is named after the known one."""
    cue, known, name = trial.cue, trial.known_goals, ""
    if cue:
        name = cue.goal
    elif known and target is not None:
        there = np.linalg.norm(known.positions - target, axis=1) <= known.widths / 2
        name = known.names[there.argmax()] if there.any() else ""
    return {
        "block": cue and cue.block,
        "protocol_trial": cue and cue.trial,
        "attempt": cue and cue.attempt,
        "practice": bool(cue and cue.practice),
        "goal": name,
    }


def _find_first_pull(trial: Trial) -> Command | None:
    """Return the first command that assists on the strength of a goal estimate."""
    if not trial.goals or trial.entered(Phase.ASSISTING, Phase.LEADING) is None:
        return None
    seen = trial.goals[0].stamp
    return next((c for c in trial.commands if c.stamp >= seen and c.stiffness[:3].any()), None)


def find_switch(trial: Trial) -> float | None:
    """Return when the leading robot handed over."""
    return None if trial.entered(Phase.LEADING) is None else trial.entered(Phase.RELEASED)


def resample(t: Array, stamps: Array, values: Array) -> Array:
    """Interpolate the rows of `values` linearly at the times `t`."""
    return np.column_stack([np.interp(t, stamps, column) for column in values.T])


def sample_person_force(trial: Trial, t: Array) -> Array:
    """The person's force on the hand at the times `t`. NaN where no sample is near.

    Without samples of its own, a trial has the stages' estimate wherever that is good enough.
    """
    samples: list[Any] = trial.forces
    samples = samples or [state for state in trial.states if state.force_spread < FORCE_SPREAD]
    if not samples:
        return np.full((len(t), 3), np.nan)
    stamps = np.array([sample.stamp for sample in samples])
    force = resample(t, stamps, np.array([sample.force for sample in samples]))
    edges = np.concatenate(([-np.inf], np.sort(stamps), [np.inf]))
    after = np.searchsorted(edges, t)
    force[np.minimum(edges[after] - t, t - edges[after - 1]) > FORCE_REACH] = np.nan
    return force


def sample_spring(trial: Trial, t: Array) -> tuple[Array, Array]:
    """The commanded rest position and stiffness that hold at the times `t`. NaN without any."""
    if not trial.commands:
        return np.full((len(t), 3), np.nan), np.full((len(t), 3), np.nan)
    stamps = np.array([command.stamp for command in trial.commands])
    latest = np.maximum(np.searchsorted(stamps, t, side="right") - 1, 0)
    rest = np.array([command.position for command in trial.commands])
    stiffness = np.array([command.stiffness for command in trial.commands])
    return rest[latest], stiffness[latest, :3]


def compute_robot_force(trial: Trial, t: Array) -> Array:
    """The commanded spring's pull at the times `t`: neither damping nor the load's weight."""
    rest, stiffness = sample_spring(trial, t)
    return stiffness * (rest - resample(t, trial.t, trial.position))


def _every_millisecond(start: float, end: float) -> Array:
    return np.linspace(start, end, max(round((end - start) / 0.001), 1) + 1)


def _effort_figures(t: Array, force: Array, velocity: Array) -> Figures:
    """One partner's effort. Work counts braking as it does pushing."""
    known = np.isfinite(force[:, 0])
    speed = np.linalg.norm(velocity, axis=1)
    if not known.any() or speed[~known].sum() > UNMEASURED_SHARE * speed.sum():
        return dict.fromkeys(EFFORT)
    if not known.all():
        force = resample(t, t[known], force[known])
    size, duration = np.linalg.norm(force, axis=1), t[-1] - t[0]
    return {
        "work": float(np.abs(np.sum(force * velocity, axis=1)).mean() * duration),
        "impulse": float(size.mean() * duration),
        "rms_force": float(np.sqrt(np.mean(size[known] ** 2))),
        "peak_force": float(size.max()),
    }


def _measure_movement_time(t: Array, position: Array, speed: Array) -> float | None:
    """From the onset to the last sample that is as fast as an onset."""
    onset, fast = find_onset(t, position), np.flatnonzero(speed > ONSET_SPEED)
    if onset is None or not len(fast) or fast[-1] <= onset:
        return None
    return float(t[fast[-1]] - t[onset])


def _aim_figures(
    trial: Trial, position: Array, target: Array | None, width: float | None
) -> Figures:
    """The target is a ball. The axis runs from the start through its centre."""
    if target is None or width is None:
        return dict.fromkeys(("hit", "settle_time", "overshoot", "axis_error"))
    axis = target - position[0]
    beyond = (position - target) @ axis / max(float(np.linalg.norm(axis)), 1e-9)
    return {
        "hit": bool(np.linalg.norm(position[-1] - target) <= width / 2),
        "settle_time": _measure_settle_time(trial, target, width),
        "overshoot": max(float(beyond.max()), 0.0),
        "axis_error": float(beyond[-1]),
    }


def _measure_settle_time(trial: Trial, target: Array, width: float) -> float | None:
    """Until the hand enters the target to stay for `DWELL`, or for all that was recorded."""
    t = _every_millisecond(trial.stamp, max(trial.t[-1], trial.stamp))
    inside = np.linalg.norm(resample(t, trial.t, trial.position) - target, axis=1) <= width / 2
    next_exit = np.minimum.accumulate(np.where(inside, np.inf, t)[::-1])[::-1]
    settled = np.flatnonzero(next_exit > t + DWELL)
    return float(t[settled[0]] - trial.stamp) if len(settled) else None


def _authority_figures(trial: Trial) -> Figures:
    latency = speed_change = None
    if trial.paths and (pull := _find_first_pull(trial)):
        latency = pull.stamp - trial.goals[0].stamp if trial.latency is None else trial.latency
    switch = find_switch(trial)
    if switch is not None:
        t = np.linspace(switch, switch + SWITCH_WINDOW, 21)
        speed = np.linalg.norm(resample(t, trial.t, trial.velocity), axis=1)
        speed_change = float(np.abs(speed - speed[0]).max())
    return {
        "latency_ms": None if latency is None else float(1e3 * latency),
        "switch_time": None if switch is None else float(switch - trial.stamp),
        "switch_speed_change": speed_change,
        "release": trial.release.cause if trial.release else "",
        "release_reason": trial.release.reason.value if trial.release else "",
    }


def _spectral_arc_length(t: Array, speed: Array) -> float | None:
    """SPARC (Balasubramanian et al. 2015), up to 10 Hz: negative, and nearer zero is smoother."""
    stride = 10  # The band of interest needs no more than 100 samples a second.
    thinned = speed[::stride]
    if len(thinned) < 5 or not thinned.any():
        return None
    size = 2 ** (int(np.ceil(np.log2(len(thinned)))) + 4)
    spectrum = np.abs(np.fft.rfft(thinned, size))
    spectrum = spectrum[np.fft.rfftfreq(size, stride * (t[1] - t[0])) <= 10] / spectrum.max()
    spectrum = spectrum[: np.flatnonzero(spectrum >= 0.05)[-1] + 1]
    return -float(np.hypot(1 / (len(spectrum) - 1), np.diff(spectrum)).sum())


def _listed(point: Array | None) -> list[float] | None:
    return None if point is None else point.tolist()


def _distance(a: Array | None, b: Array | None) -> float | None:
    return None if a is None or b is None else float(np.linalg.norm(a - b))
