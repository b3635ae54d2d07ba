"""Of the streams' millions of messages, those that replay needs, and decoded many at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from comanip.analysis.bags.bag import Bag
from comanip.analysis.bags.bulk import FIRST_MARK, Decoded, Run, decode_run
from comanip.analysis.bags.storage.base import Block
from comanip.arrays import Array, Mask
from comanip.config import Config
from comanip.control.estimation.joint_tracker import HELD_STEP, LEAST_LAG
from comanip.control.stages.state_estimator import THINNING
from comanip.errors import InputError
from comanip.messages.layout import Layout
from comanip.messages.topics import UNUSABLE, Topic
from comanip.model.arm import Arm

FORCE_INTERVAL = 0.004  # s; a faster wrench is thinned
MOTION_LEAD = 0.35  # s before a motion, from which on the filters get every sample again
MOTION_TAIL = 0.1  # s after it, beyond the time that it takes to detect a rest

# From a run and its log times (s): the run as it is handed on, and which messages to keep.
Rule = Callable[[Run, Array], tuple[Run, Mask] | None]


def sift(bag: Bag, block: Block, rules: Mapping[str, Rule | None]) -> list[tuple[str, int, Any]]:
    """A block's records. A topic whose rule is None is dropped. One without is left as it is."""
    kept = np.ones(len(block.starts), bool)
    messages = np.empty(len(kept), object)
    is_decoded = np.zeros_like(kept)
    for topic, rule in rules.items():
        if rule is None:
            kept[block.find(topic)] = False
        elif (run := decode_run(bag, block, topic)) and (
            ruling := rule(run, block.log_times[run.rows] / 1e9)
        ):
            run, wanted = ruling
            rows, kept[run.rows] = run.rows[wanted], wanted
            samples = repeat(run.example), run.stamps[wanted].tolist(), run.numbers[wanted]
            messages[rows] = np.fromiter(map(Decoded, *samples), object, len(rows))
            is_decoded[rows] = True
    for row in np.flatnonzero(kept & ~is_decoded).tolist():
        messages[row] = block.get_message(row)
    topics = np.array(block.topics, object)[block.topic_numbers[kept]]
    return list(zip(topics, block.log_times[kept].tolist(), messages[kept], strict=True))


def thin_wrenches(run: Run, log_times: Array) -> tuple[Run, Mask]:
    return run, _find_firsts(np.where(run.stamps, run.stamps, log_times), FORCE_INTERVAL)


def thin_standstill(config: Config, run: Run, log_times: Array) -> tuple[Run, Mask]:
    """Every joint state near a motion or a fault, and few while the arm stands still."""
    interval = 0.8 * config.limits.max_state_age
    stamps = run.stamps if np.ptp(run.stamps) else log_times
    is_first = _find_firsts(stamps, interval)
    firsts, q = np.flatnonzero(is_first), run.numbers[:, : len(run.example.position)]
    before = int((config.onset.rest_time + MOTION_TAIL) / interval) + 1
    window = before + 1 + int(MOTION_LEAD / interval)
    if len(firsts) <= window or not q.size:
        return run, np.ones_like(is_first)
    steps = np.diff(stamps, prepend=stamps[0])
    is_broken = np.logical_or.reduceat((steps < 0) | (steps > interval / 2), firsts)
    highest, lowest = (
        extreme.reduce(sliding_window_view(extreme.reduceat(q, firsts), window, 0), axis=-1)
        for extreme in (np.maximum, np.minimum)
    )
    is_still = np.zeros(len(firsts), bool)
    # A radian moves the hand by a metre at most. A NaN is never still.
    is_still[before : before + len(highest)] = (
        (highest - lowest).sum(axis=1) < config.onset.distance
    ) & ~sliding_window_view(is_broken, window).any(axis=1)
    kept = is_first | ~is_still[np.cumsum(is_first) - 1]
    # A second publisher makes the joints zigzag, and then the estimator has to see every sample.
    moves = np.diff(q, axis=0)
    if (np.einsum("ij,ij->i", moves[1:], moves[:-1]) > -(LEAST_LAG**2)).all():
        last, least_step = -np.inf, THINNING / config.task.rate
        for row, stamp in zip(np.flatnonzero(kept).tolist(), stamps[kept].tolist(), strict=True):
            if 0 <= stamp - last < least_step:
                kept[row] = False
            else:
                last = stamp
    return run, kept


def measure_holds(run: Run) -> list[float]:
    """How long (s) the joint states repeat themselves between the steps of a motion, if they do."""
    steps = np.linalg.norm(np.diff(run.numbers[:, : len(run.example.position)], axis=0), axis=1)
    changes = np.flatnonzero(steps)
    is_moving, is_held = steps[changes[1:]] > HELD_STEP, np.diff(changes) > 1
    if (is_moving & is_held).sum() <= is_moving.sum() / 2:
        return []
    return np.diff(run.stamps[changes + 1])[is_moving & is_held].tolist()


def lay_out(form: Topic, arm: Arm, run: Run, log_times: Array) -> tuple[Run, Mask] | None:
    """For a stream of ours whose message only holds the numbers: its `Layout` stands for it."""
    try:
        layout = Layout.of(message := form.decode(run.example, arm))
    except InputError:
        return None
    usual, marks = np.array([layout.pack(x) for x in (message, form.read(run.marked, arm))])
    columns = np.rint(marks - FIRST_MARK).astype(int).clip(0, run.numbers.shape[1] - 1)
    is_sent = marks == FIRST_MARK + columns
    if not (is_sent | (marks == usual)).all():  # A default stands for what an older bag lacks.
        return None
    numbers = np.where(is_sent, run.numbers[:, columns], usual)
    return replace(run, example=layout, numbers=numbers), np.ones(len(numbers), bool)


def decode_ours(bag: Bag, form: Topic, topic: str, raw: Any, arm: Arm | None = None) -> Any | None:
    """Our checked message from a sifted record. None if it is damaged, or else InputError."""
    if not isinstance(raw, Decoded):
        ros = bag.decode(topic, raw)
        return None if ros is None else form.decode(ros, arm)
    try:
        return raw.example.unpack(raw.stamp, raw.numbers.tolist())
    except UNUSABLE as error:
        raise form.refuse(error) from error


def _find_firsts(stamps: Array, interval: float) -> Mask:
    """The first sample in each interval of time. Even stamps stay clear of the intervals' edges."""
    return np.diff((stamps - stamps[0] + interval / 8) // interval, prepend=np.nan) != 0
