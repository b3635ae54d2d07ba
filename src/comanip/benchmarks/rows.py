"""What a group of benchmarks is given, and what it gives back."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from comanip.config import Config

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """`reaches` is a file of recorded reaches, if the user gave one.

    `source` is the `src` folder of another checkout, whose processes are to be measured.
    """

    config: Config
    seed: int = 0
    quick: bool = False
    reaches: Path | None = None
    source: Path | None = None

    @property
    def environment(self) -> dict[str, str]:
        """The variables with which a process of ours runs the code that is measured."""
        paths = (str(self.source), os.environ.get("PYTHONPATH", ""))
        return {"PYTHONPATH": os.pathsep.join(filter(None, paths))} if self.source else {}

    def count(self, full: int, quick: int) -> int:
        """How many samples to take."""
        return quick if self.quick else full


@dataclass(frozen=True)
class Row:
    """One figure. Its target bounds the median, or with `p99_at_most` the 99th percentile too."""

    name: str
    unit: str
    median: float
    p99: float | None = None
    count: int = 1
    at_most: float | None = None
    at_least: float | None = None
    p99_at_most: float | None = None
    other: float | None = None  # the median of the checkout that ours is compared with

    @classmethod
    def of(cls, name: str, unit: str, samples: Iterable[float], **target: float) -> "Row":
        """From samples. The keywords are at_most, at_least and p99_at_most."""
        values = list(samples)
        median, p99 = np.percentile(values, [50, 99]).tolist() if values else (np.nan, np.nan)
        return cls(name, unit, median, p99 if len(values) > 1 else None, len(values), **target)

    @property
    def met(self) -> bool | None:
        """Whether the target is met, or None without one."""
        worst = self.median if self.p99 is None else self.p99
        bounds = [
            (self.median, self.at_most),
            (self.at_least, self.median),
            (worst, self.p99_at_most),
        ]
        checks = [low <= high for low, high in bounds if low is not None and high is not None]
        return all(checks) if checks else None


def timed(function: Callable[..., T], *arguments: object) -> tuple[float, T]:
    """The processor time (ms) of one call, which other programs hardly disturb, and its result."""
    began = time.process_time()
    result = function(*arguments)
    return 1e3 * (time.process_time() - began), result


def with_progress(items: Iterable[T], title: str) -> Iterable[T]:
    """Show a bar on a terminal, once the work has taken a second."""
    return tqdm(items, desc=title, delay=1, leave=False, disable=None)
