"""A study's statistics."""

import numpy as np
import pytest

from comanip.analysis.study_results import MEASURES, WORK, Results, bound_change, compare
from comanip.errors import InputError


def row(strategy, value, status="ok"):
    names = {"subject": "1", "trial": "1", "strategy": strategy, "status": status, "reason": "Why."}
    return names | {"aborted": status != "ok"} | {measure.key: value for measure in MEASURES}


def test_the_interval_holds_the_true_median_95_times_in_100():
    random = np.random.default_rng(0)
    found = [compare(random.lognormal(size=40), np.zeros(40)) for _ in range(2000)]
    assert 0.95 <= np.mean([difference.low <= 1 <= difference.high for difference in found]) < 0.98


def test_differences_are_paired():
    reference = np.arange(1.0, 101.0)
    found = compare(reference - 0.5, reference)
    assert (found.low, found.median, found.high, found.better) == (-0.5, -0.5, -0.5, 1.0)


def test_the_change_of_the_median_is_bounded_in_pairs():
    random = np.random.default_rng(0)
    reference = random.lognormal(size=100)
    assert bound_change(0.5 * reference, reference) == pytest.approx((-0.5, -0.5))
    low, high = bound_change(0.5 * reference * random.lognormal(0, 0.2, 100), reference)
    assert -0.65 < low < -0.5 < high < -0.35


def test_five_reaches_give_no_interval():
    assert bound_change(np.arange(5.0), np.ones(5)) is None
    assert compare(np.arange(5.0), np.ones(5)).low is None


def test_a_fault_takes_its_reach_out_for_every_strategy():
    whole = [row("mine", 2.0), row("transparent", 3.0)]
    results = Results([whole, [row("mine", 0.0, "dropped"), row("transparent", 9.0)]])
    assert [results.find_median(name, WORK) for name in results.strategies] == [2.0, 3.0]
    assert results.to_plain()["strategies"]["mine"]["faults"] == 1
    with pytest.raises(InputError, match="Why"):
        Results([[row("mine", 0.0, "dropped")]])
