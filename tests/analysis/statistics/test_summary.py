"""Statistics across participants, on trials whose answers are known."""

import numpy as np
import pytest
from scipy import stats

from comanip.analysis.statistics.comparisons import count_participants
from comanip.analysis.statistics.means import AVERAGED
from comanip.analysis.statistics.summary import Statistics


def trial(participant, condition, number=1, **figures):
    labels = {
        "participant": str(participant),
        "condition": condition,
        "goal": "left",
        "width": 0.02,
    }
    plain = {"task": "sync", "strategy": "adaptive", "status": "ok", "practice": False}
    unknown = dict.fromkeys((*AVERAGED, "distance", "axis_error"))
    return labels | plain | unknown | {"trial": number, "protocol_trial": number} | figures


def make_trials(works, conditions="abc"):
    """`works` is by participant, condition and repeat."""
    return [
        trial(who, conditions[which], 1 + which * works.shape[2] + repeat, work=work)
        for (who, which, repeat), work in np.ndenumerate(works)
    ]


@pytest.fixture
def works():
    random = np.random.default_rng(1)
    return random.normal(size=(8, 3, 4)) + random.normal(size=(8, 1, 1)) + [[0], [0.4], [1.2]]


def test_pairs_are_compared_on_participants_means_without_what_does_not_count(works):
    outliers = [
        trial(0, "a", 20, work=99, practice=True),
        trial(1, "b", 21, work=99, status="discarded"),
        trial(2, "c", None, work=99),
    ]
    statistics = Statistics(make_trials(works) + outliers)
    means = works.mean(axis=2).T
    tests = [stats.ttest_rel(means[b], means[a]) for a, b in ((0, 1), (0, 2), (1, 2))]
    found = statistics.comparisons
    assert [(pair.a + pair.b, pair.n) for pair in found] == [("ab", 8), ("ac", 8), ("bc", 8)]
    assert [pair.p for pair in found] == pytest.approx([test.pvalue for test in tests])
    assert found[1].difference == pytest.approx((means[2] - means[0]).mean())
    assert (found[1].low, found[1].high) == pytest.approx(tests[1].confidence_interval())
    assert found[1].effect_size == pytest.approx(tests[1].statistic / np.sqrt(8))
    holm = np.maximum.accumulate(np.sort([test.pvalue for test in tests]) * [3, 2, 1])
    assert sorted(pair.p_holm for pair in found) == pytest.approx(holm)
    assert statistics.left_out == {"practice": 1, "discarded": 1, "uncued": 1}


def test_with_two_conditions_the_anova_is_the_paired_test(works):
    statistics = Statistics(make_trials(works[:, :2]))
    (anova,), (pair,) = statistics.anovas, statistics.comparisons
    assert (anova.f, anova.p, anova.epsilon) == pytest.approx((pair.t**2, pair.p, 1))


def test_a_missing_cell_is_stated_and_costs_only_its_own_pairs(works):
    trials = make_trials(works)
    for row in trials[:4]:
        row["status"] = "dropped"
    statistics = Statistics(trials)
    assert [pair.n for pair in statistics.comparisons] == [7, 7, 8]
    assert statistics.anovas[0].n == 7 and 0.5 <= statistics.anovas[0].epsilon < 1
    assert "participant 0 in a" in " ".join(statistics.list_notes())


def test_throughput_goes_by_the_spread_of_the_end_points():
    errors = [-0.004, 0.0, 0.004]
    trials = [trial(1, "a", distance=0.2, movement_time=0.8, axis_error=error) for error in errors]
    (mean,) = Statistics(trials).list_means()
    assert mean["throughput"] == pytest.approx(np.log2(0.2 / (4.133 * 0.004) + 1) / 0.8)


@pytest.mark.parametrize("works", [np.ones((1, 2, 1)), np.ones((4, 2, 1)), np.ones((0, 2, 1))])
def test_what_cannot_be_tested_has_no_p(works):
    statistics = Statistics([*make_trials(works), trial(9, "a", status="dropped")])
    assert all(pair.p is None for pair in statistics.comparisons) and not statistics.anovas


def test_conditions_that_share_a_label_are_not_pooled():
    trials = [trial(1, "near", strategy=name, work=1.0) for name in ("adaptive", "transparent")]
    assert Statistics(trials).conditions == ["near · transparent", "near · adaptive"]


@pytest.mark.parametrize("effect", [0.3, 0.8, -2.0])
def test_that_many_participants_find_the_effect_four_times_in_five_and_fewer_do_not(effect):
    count = count_participants(effect)
    draws = np.random.default_rng(0).normal(effect, 1, (count, 20_000))
    found = [(stats.ttest_1samp(draws[:n], 0).pvalue < 0.05).mean() for n in (count, count - 1)]
    assert found[0] > 0.79 and found[1] < 0.81
    assert count_participants(0.0) is None and count_participants(1e9, 1e-3) <= 5
