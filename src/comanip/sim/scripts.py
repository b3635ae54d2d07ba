"""What the simulated person does in each trial, and what the robot is told beforehand."""

import logging
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from comanip.arrays import Array
from comanip.config import Config
from comanip.errors import InputError
from comanip.messages import Cue
from comanip.settings.sim import Behaviour
from comanip.sim.people.intent import STEP, Intent, draw_reach, retrace
from comanip.sim.people.reachable import ReachableSpace
from comanip.tables.reach import Reach

log = logging.getLogger(__name__)

DISTANCES = (0.15, 0.3)  # m, of synthetic reaches
ELEVATIONS = (-0.6, 0.3)  # rad
WIDTHS = (0.01, 0.02, 0.04)  # m
GOAL_SPACING = math.pi / 4
HEADINGS = 48  # tried for each reach
SPARE_ROOM = 0.05  # m from the walls, kept wherever some heading allows it
LONGEST_REACH = 50.0  # s
TURNING_POINTS = {"chain": 0.9, "resist": 0.25}  # of the way; otherwise half
DRAWS = 20  # synthetic reaches tried for each trial
STOPPING_TIME = 0.12  # s at its present speed that a hand needs to stop
ARRIVAL = 0.97  # of the way, where a recording would end
UNLISTED_SIZES, UNLISTED_TURN = (0.6, 1.25), math.pi / 8  # against the goal that is listed


@dataclass(frozen=True, eq=False)
class Aim:
    """A goal that the person sets off for, and how long a recording of that reach would last.

    They think again once the hand has done the share `until` of the way.
    """

    goal: Array
    duration: float
    until: float = math.inf


@dataclass(frozen=True, eq=False)
class Script:
    """One trial. Places are offsets in metres from the hand's start; times count from there."""

    subject: str
    trial: str
    intent: Intent
    goal: Array  # where the person ends up wanting to be
    width: float
    known_goals: Array  # (n, 3), with the goal that the person sets off for among them
    guess: Array  # that goal, roughly
    aims: tuple[Aim, ...]  # what `intent` is to a person who follows no path
    scored_time: float = math.inf  # the end of a recording
    lets_go: float = math.inf
    cue: Cue | None = None  # if the person answers one; whoever gave it has told the robot


def write_script(
    subject: str, trial: str, intent: Intent, goal: Array, width: float, end: float = math.inf
) -> Script:
    """A plain reach, with no known goals. `end` is that of its recording, if it has one."""
    duration = (intent.find_time(ARRIVAL) if end == math.inf else end) - intent.onset_time
    aims = (Aim(goal, max(duration, STOPPING_TIME)),)
    return Script(subject, trial, intent, goal, width, np.empty((0, 3)), goal, aims, end)


def answer_cue(cue: Cue, start: Array, subject: str) -> Script:
    """The reach from `start` to the cued goal."""
    goal = np.array(cue.position) - start
    random = np.random.default_rng([zlib.crc32(subject.encode()), cue.trial, cue.attempt])
    intent = draw_reach(goal, cue.width, random)
    return replace(write_script(subject, str(cue.trial), intent, goal, cue.width), cue=cue)


def write_scripts(config: Config, reaches: Sequence[Reach] | None = None) -> list[Script]:
    """One script per reach that fits. Without reaches, `sim.trials` as the settings describe."""
    settings = config.sim
    space = ReachableSpace(config.load_arm(), config.limits)
    if reaches is not None:
        return _stage_recordings(config, space, reaches, len(reaches))
    if settings.reaches:
        recorded = config.read_reaches(settings.reaches)
        scripts = _stage_recordings(config, space, recorded, settings.trials)
        return list(islice(cycle(scripts), settings.trials))
    return [_invent(config, space, index) for index in range(settings.trials)]


def _stage_recordings(
    config: Config, space: ReachableSpace, reaches: Sequence[Reach], wanted: int
) -> list[Script]:
    scripts: list[Script] = []
    left_out = []
    for index, reach in enumerate(reaches):
        if len(scripts) == wanted:
            break
        if reach.onset is not None and reach.t[-1] - reach.onset_time <= LONGEST_REACH:
            intent, scored_time = retrace(reach)
            goal, width = reach.end - reach.start, reach.width or config.inference.width
            plain = write_script(reach.subject, reach.trial, intent, goal, width, scored_time)
            if script := _stage(config, space, plain, _seed(config, index)):
                scripts.append(script)
                continue
        left_out.append(reach)
    if left_out:
        first = left_out[0]
        problem = (
            f"{len(left_out)} of {len(left_out) + len(scripts)} reaches never set off, last over "
            f"{LONGEST_REACH:.0f} s, or fit the working space in no direction (the first is "
            f"subject {first.subject}, trial {first.trial}, over {first.distance:.2f} m). "
            f"{_suggest_more_room(space)}"
        )
        if not scripts:
            raise InputError(problem)
        log.warning("Left out: %s", problem)
    return scripts


def _invent(config: Config, space: ReachableSpace, index: int) -> Script:
    random = _seed(config, index)
    for _ in range(DRAWS):
        elevation, width = random.uniform(*ELEVATIONS), float(random.choice(WIDTHS))
        goal = random.uniform(*DISTANCES) * np.array([np.cos(elevation), 0.0, np.sin(elevation)])
        intent = draw_reach(goal, width, random)
        plain = write_script("synthetic", str(index + 1), intent, goal, width)
        if script := _stage(config, space, plain, random):
            return script
    raise InputError(
        f"No reach of {DISTANCES[0]} m fits the working space. {_suggest_more_room(space)}"
    )


def _suggest_more_room(space: ReachableSpace) -> str:
    return (
        f"The hand starts at {space.start.round(2).tolist()} m: change robot.ready, "
        "limits.workspace_min or limits.workspace_max to give it more room."
    )


def _seed(config: Config, index: int) -> np.random.Generator:
    return np.random.default_rng([config.sim.seed, index])


def _stage(
    config: Config, space: ReachableSpace, plain: Script, random: np.random.Generator
) -> Script | None:
    """Add the behaviour and the decoys, and turn it all to a random heading at which it fits."""
    count = config.sim.known_goals
    place = int(random.uniform() * count)
    # A second goal is the first one's neighbour, and is on the list if any neighbour is.
    sides = [side for side in (-1, 1) if count < 2 or 0 <= place + side < count]
    second = _turn(plain.goal, sides[int(random.uniform() * len(sides))] * GOAL_SPACING)
    listed = plain.goal
    if config.sim.behaviour == "unlisted":
        size = UNLISTED_SIZES[int(random.uniform() * 2)]
        listed = _turn(listed, random.uniform(-UNLISTED_TURN, UNLISTED_TURN)) / size
    row = [_turn(listed, (index - place) * GOAL_SPACING) for index in range(count)]
    script = replace(
        _behave(plain, config.sim.behaviour, second),
        known_goals=np.reshape(row, (count, 3)),
        guess=listed + random.normal(0.0, config.sim.guess_error, 3),
    )
    yaws = 2 * math.pi * (random.permutation(HEADINGS) + random.uniform()) / HEADINGS
    return _choose_heading(space, script, yaws)


def _behave(script: Script, behaviour: Behaviour, second_goal: Array) -> Script:
    intent = script.intent
    share = TURNING_POINTS.get(behaviour, 0.5)
    turning = intent.find_time(share)
    aims = [replace(script.aims[0], until=share)]
    step = round(turning / STEP)
    match behaviour:
        case "reach" | "unlisted":
            return script
        case "let_go":
            return replace(script, aims=tuple(aims), lets_go=turning)
        case "change_of_mind" | "chain":
            goal = second_goal
        case "stop_half_way" | "resist":
            goal = intent.position[step] + STOPPING_TIME * intent.velocity[step]
    intent = intent.redirect(turning, goal)
    aims.append(Aim(goal, ARRIVAL * (intent.duration - turning)))
    if behaviour == "resist":
        goal, turning = np.zeros(3), intent.duration
        intent = intent.redirect(turning, goal)
        aims[1] = Aim(goal, intent.duration - turning)
    return replace(script, intent=intent, goal=goal, aims=tuple(aims), scored_time=math.inf)


def _choose_heading(space: ReachableSpace, script: Script, yaws: Array) -> Script | None:
    """A decoy out of the arm's reach would give the goal away, so prefer rows that fit whole."""

    fallback = None
    for spare in (SPARE_ROOM, 0.0):
        for yaw in yaws:
            known_goals = _turn(script.known_goals, yaw)
            walled_in = not len(known_goals) or space.is_inside_walls(known_goals, spare)
            if fallback and not walled_in:
                continue
            intent = Intent(_turn(script.intent.position, yaw))
            if space.admits_path(intent, spare):
                goal, guess = _turn(script.goal, yaw), _turn(script.guess, yaw)
                aims = tuple(replace(aim, goal=_turn(aim.goal, yaw)) for aim in script.aims)
                turned = replace(
                    script,
                    intent=intent,
                    goal=goal,
                    known_goals=known_goals,
                    guess=guess,
                    aims=aims,
                )
                if walled_in and all(map(space.admits_goal, known_goals)):
                    return turned
                fallback = fallback or turned
    return fallback


def _turn(points: Array, yaw: float) -> Array:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return points @ np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])
