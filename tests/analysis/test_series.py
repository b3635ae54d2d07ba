"""Trials' time series as one table."""

import numpy as np
import pandas as pd
import pytest

from comanip import messages as m
from comanip.analysis import series as tidy
from comanip.analysis.figures import compute_figures
from comanip.analysis.trials import cut_trials

X = np.array([1.0, 0.0, 0.0])


def glide(start, end):
    """At 0.2 m/s, with 3 N on the hand and the spring 1 cm ahead."""
    for t in np.arange(start, end, 0.004):
        place, turn = 0.2 * t * X, np.eye(4)[3]
        yield m.State(t, X, X, place, turn, 0.2 * X, 0 * X, 3 * X, force_spread=1.0)
        yield m.Command(t, place + 0.01 * X, turn, np.full(6, 400.0))


def test_the_file_is_the_table_and_holds_what_was_known_at_each_time(tmp_path, monkeypatch):
    opening = [m.Labels("=1", "led"), *glide(0, 1), m.Onset(1, 0.2 * X), m.Phase.OBSERVING]
    helping = [*glide(1, 1.2), m.Goal(1.195, X, np.eye(3) / 300), m.Phase.ASSISTING]
    (trial,) = cut_trials([*opening, *helping, *glide(1.2, 2), m.Rest(1.9, X), m.Phase.READY])
    trials = [(compute_figures(trial) | {"trial": n}, tidy.sample_series(trial)) for n in (1, 2, 3)]
    table = tidy.tabulate_series(trials)
    early, late = (table[np.isclose(table.t, t)].iloc[0] for t in (0.1, 0.5))
    assert (early.phase, late.phase) == ("observing", "assisting") and np.isnan(early.estimate_x)
    found = late[["x", "vx", "qw", "person_fx", "robot_fx", "kz", "estimate_x", "estimate_spread"]]
    assert found.tolist() == pytest.approx([0.3, 0.2, 1, 3, 4, 400, 1, 0.1], rel=0.1)

    monkeypatch.setattr(tidy, "TRIALS_AT_ONCE", 2)
    tidy.write_series(tmp_path / "series.csv", trials)
    read = pd.read_csv(tmp_path / "series.csv")
    assert list(read) == list(table) and set(read.participant) == {"'=1"}
    np.testing.assert_allclose(
        read.select_dtypes("number")[["trial", "t", "x"]], table[["trial", "t", "x"]], atol=1e-5
    )
