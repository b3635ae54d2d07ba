"""Goal estimators that are learned from reaches, as peers of the posterior."""

from collections.abc import Sequence

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV

from comanip.arrays import Array
from comanip.tables.reach import Reach

SAMPLES = 8  # of a path, that a peer sees
HORIZON = 1.5  # s that a ProMP spans
PROMP_WEIGHTS = 24  # per axis
PROMP_NOISES = (3e-4, 1e-3, 3e-3)  # m; the best on the training reaches is taken


def _sample(reach: Reach, times: Array) -> Array:
    path = reach.position - reach.start
    return np.array([np.interp(reach.onset_time + times, reach.t, axis) for axis in path.T]).T


def _observe(reaches: Sequence[Reach], elapsed: float) -> Array:
    return np.array([_sample(reach, np.linspace(0, elapsed, SAMPLES)) for reach in reaches])


def _offsets(reaches: Sequence[Reach]) -> Array:
    return np.array([reach.end - reach.start for reach in reaches])


def face_forward(reaches: Sequence[Reach], elapsed: float) -> list[Reach]:
    """Turn each reach so that its path so far runs along x. A peer can then learn a distance."""
    ends = _observe(reaches, elapsed)[:, -1]
    return [reach.turn(-np.arctan2(y, x)) for reach, (x, y, _) in zip(reaches, ends, strict=True)]


def regress(seen: Sequence[Reach], unseen: Sequence[Reach], elapsed: float) -> Array:
    """The misses (m) of a linear regression from the path to the goal."""
    train, test = (_observe(r, elapsed).reshape(len(r), -1) for r in (seen, unseen))
    model = RidgeCV(np.geomspace(1e-7, 1e-1, 7)).fit(train, _offsets(seen))
    return np.linalg.norm(model.predict(test) - _offsets(unseen), axis=1)


def condition_promp(seen: Sequence[Reach], unseen: Sequence[Reach], elapsed: float) -> Array:
    """The misses (m) of a ProMP over real time, conditioned on the path and read at its end."""
    from movement_primitives.promp import ProMP

    times = np.linspace(0, HORIZON, 76)
    promp = ProMP(3, PROMP_WEIGHTS)
    paths = np.array([_sample(reach, times) for reach in seen])
    paths[:, -5:] = _offsets(seen)[:, None]  # Slow reaches, too, must end at their goals.
    weights = np.array([promp.weights(times, path, 1e-8) for path in paths])
    promp.from_weight_distribution(weights.mean(axis=0), np.cov(weights.T))

    def find_misses(reaches: Sequence[Reach], noise: float) -> Array:
        ends = []
        for path in _observe(reaches, elapsed):
            given = promp
            for time, point in zip(np.linspace(0, elapsed, SAMPLES), path, strict=True):
                given = given.condition_position(point, noise**2 * np.eye(3), time, HORIZON)
            ends.append(given.mean_trajectory(times[[0, -2, -1]])[-1])
        return np.linalg.norm(ends - _offsets(reaches), axis=1)

    trial = seen[:: 1 + len(seen) // 200]
    return find_misses(unseen, min(PROMP_NOISES, key=lambda n: np.median(find_misses(trial, n))))


def discriminate(
    seen: Sequence[Reach], unseen: Sequence[Reach], elapsed: float, goals: Array
) -> Array:
    """Whether linear discriminant analysis picks each reach's goal among these offsets."""
    train, test = (_observe(r, elapsed).reshape(len(r), -1) for r in (seen, unseen))
    taught, true = (
        np.linalg.norm(_offsets(r)[:, None] - goals, axis=2).argmin(axis=1) for r in (seen, unseen)
    )
    return LinearDiscriminantAnalysis().fit(train, taught).predict(test) == true
