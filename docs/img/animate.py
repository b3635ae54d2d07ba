"""Make the README's animation from the bag of a demo.

comanip demo --trials 2 --strategy adaptive --out runs/animation
python docs/img/animate.py runs/animation/bag docs/img/demo.gif
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from comanip.analysis.bag_setup import ReplayOptions
from comanip.analysis.bags.recording import open_recording
from comanip.analysis.reports.plots import BLUE, GREEN, GREY, INK, ORANGE, STYLE
from comanip.analysis.series import RATE, Series, sample_series
from comanip.analysis.trials import Trial
from comanip.arrays import Array
from comanip.model.arm import Arm

TITLES = ("Limp arm", "The robot infers the goal, and helps", "The robot leads, and hands over")
FRAME_RATE = 12.5  # Hz
LINGER = 0.6  # s after the slowest trial
ARROW = 0.009  # m per N
AZIMUTH, ELEVATION = np.radians((-50, 28))
RIGHT = np.array([-np.sin(AZIMUTH), np.cos(AZIMUTH), 0])
TOWARDS = np.array([*(np.cos(ELEVATION) * np.array([RIGHT[1], -RIGHT[0]])), np.sin(ELEVATION)])
VIEW = np.array([RIGHT, np.cross(TOWARDS, RIGHT)])


class Panel:
    """One trial: the arm above, and the two partners' forces below."""

    def __init__(self, scene: Axes, chart: Axes, arm: Arm, trial: Trial) -> None:
        self._arm, self._trial, self._series = arm, trial, sample_series(trial)
        for edge in np.linspace(-0.5, 0.5, 6):
            for ends in (
                [(-0.2, edge, 0), (0.8, edge, 0)],
                [(edge + 0.3, y, 0) for y in (-0.5, 0.5)],
            ):
                scene.plot(*VIEW @ np.transpose(ends), color="#e6eaef", lw=1)
        assert trial.known_goals and trial.true_goal
        scene.plot(*VIEW @ trial.known_goals.positions.T, "o", color=GREY, mfc="none", ms=8)
        scene.plot(*VIEW @ trial.true_goal.position, "o", color=GREEN, mfc="none", ms=12, mew=2.5)
        (self._links,) = scene.plot([], [], "-o", color="#c3cad3", lw=9, ms=9, mfc=GREY, mew=0)
        (self._plan,) = scene.plot([], [], "--", color=BLUE, lw=1.2)
        (self._path,) = scene.plot([], [], color=INK, lw=1.2)
        (self._hand,) = scene.plot([], [], "s", color=INK, ms=8, zorder=4)
        self._partners = {
            name: (
                scene.arrow(0, 0, 0, 0, color=colour, width=0.009, zorder=3, lw=0),
                chart.plot([], [], color=colour, lw=2, label=name)[0],
            )
            for name, colour in (("person", ORANGE), ("robot", BLUE))
        }
        self._count = scene.text(0.5, 0, "", ha="center", color=INK, transform=scene.transAxes)
        scene.set(xlim=(-0.2, 0.72), ylim=(-0.14, 0.72), aspect="equal")
        scene.set_axis_off()

    def show(self, time: float) -> None:
        series, trial = self._series, self._trial
        t = series["t"]
        past = t <= max(min(time, trial.end - trial.stamp), t[0])
        state = trial.states[np.searchsorted(trial.t[:-1], trial.stamp + t[past][-1])]
        self._arm.hand_pose(state.q)
        joints = [(0, 0, 0), *(pose.translation for pose in self._arm.data.oMi[1:]), state.position]
        hand = VIEW @ state.position
        self._links.set_data(VIEW @ np.transpose(joints))
        self._hand.set_data(hand[:, None])
        self._path.set_data(VIEW @ series["position"][past].T)
        if trial.paths and trial.paths[0].stamp <= trial.stamp + time:
            self._plan.set_data(VIEW @ trial.paths[0].position.T)
        for name, (arrow, curve) in self._partners.items():
            force = np.nan_to_num(series[f"{name}_force"][past])
            dx, dy = ARROW * VIEW @ force[-1]
            arrow.set_data(x=hand[0], y=hand[1], dx=dx, dy=dy)
            arrow.set_visible(np.hypot(dx, dy) > 2 * ARROW and time < trial.end - trial.stamp)
            curve.set_data(t[past], np.linalg.norm(force, axis=1))
        impulse = np.nansum(_size(series, "person")[past & (t >= 0)]) / RATE
        self._count.set_text(f"The person's impulse: {impulse:.1f} N·s")


def _size(series: Series, partner: str) -> Array:
    return np.linalg.norm(series[f"{partner}_force"], axis=1)


def draw_reach(arm: Arm, trials: list[Trial], top: float) -> list[Image.Image]:
    """The frames of one reach, under each kind of help."""
    length = max(trial.end - trial.stamp for trial in trials)
    canvas = FigureCanvasAgg(figure := Figure(figsize=(9, 4.1), dpi=100))
    grid = {"height_ratios": (3, 1), "left": 0.06, "right": 0.99, "top": 0.93, "hspace": 0.1}
    scenes, charts = figure.subplots(2, len(trials), gridspec_kw=grid | {"wspace": 0.12})
    panels = [Panel(*axes, arm, trial) for *axes, trial in zip(scenes, charts, trials, strict=True)]
    for scene, chart, title in zip(scenes, charts, TITLES, strict=True):
        scene.set_title(title, loc="center")
        chart.set(xlim=(0, length), ylim=(0, top), xlabel="Time (s)")
    charts[0].set_ylabel("Force (N)")
    charts[0].legend(ncols=2, loc="upper right", borderaxespad=0)
    frames = []
    for time in np.arange(-0.1, length + LINGER, 1 / FRAME_RATE):
        for panel in panels:
            panel.show(time)
        canvas.draw()
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    return frames


def main(bag: str, animation: str) -> None:
    with open_recording(Path(bag), ReplayOptions()) as recording:
        trials, arm = list(recording.read_trials()), recording.setup.arm
    count = sum(trial.strategy == "transparent" for trial in trials)
    trials = trials[: count * len(TITLES)]  # A carry may follow.
    top = 1.15 * max(
        np.nanmax(_size(sample_series(trial), who))
        for trial in trials
        for who in ("person", "robot")
    )
    with rc_context(STYLE | {"font.size": 9}):
        frames = [frame for n in range(count) for frame in draw_reach(arm, trials[n::count], top)]
    palette = frames[len(frames) // 2].quantize(64, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(animation, save_all=True, append_images=rest, duration=1000 / FRAME_RATE, loop=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
