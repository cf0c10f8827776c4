from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mlcbench.analysis import statistics

P_VALUES = st.floats(0, 1) | st.sampled_from([0.0, 0.01, 0.05, 1.0])


@given(st.lists(P_VALUES, min_size=1, max_size=30))
def test_holm_agrees_with_statsmodels(p):
    np.testing.assert_allclose(statistics.holm(p), _statsmodels_holm(p), rtol=1e-12)


def _statsmodels_holm(p):
    with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
        patch.setattr("gc.collect", lambda: 0)  # its Holm runs a full collection on every call
        return multipletests(p, method="holm")[1]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_ranks_agree_with_scipy(values):
    assert (
        statistics.ranks([values, values[::-1]]).tolist()
        == stats.rankdata([values, values[::-1]], axis=1).tolist()
    )


@pytest.mark.parametrize("n_methods", [3, 12])
def test_friedman_agrees_with_scipy_on_tied_data(n_methods):
    losses = np.random.default_rng(n_methods).integers(4, size=(15, n_methods)) / 10
    assert statistics.friedman(losses) == pytest.approx(stats.friedmanchisquare(*losses.T).pvalue)


def test_friedman_of_two_methods_is_the_sign_test():
    losses = [[0, 1]] * 9 + [[1, 0]] + [[1, 1]] * 3
    assert statistics.friedman(losses) == pytest.approx(stats.chisquare([9, 1]).pvalue)


@pytest.mark.parametrize(("n", "method"), [(6, "exact"), (29, "exact"), (150, "approx")])
def test_wilcoxon_agrees_with_scipy_without_ties(n, method):
    a, b = np.random.default_rng(n).normal([[0], [0.4]], size=(2, n))
    assert statistics.wilcoxon(a, b).p == pytest.approx(stats.wilcoxon(a, b, method=method).pvalue)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_wilcoxon_that_drops_ties_counts_the_sign_patterns(steps):
    change = np.array([step for step in steps if step])
    ranks = stats.rankdata(np.abs(change))
    observed = np.sum(np.sign(change) * ranks)
    sums = [np.dot(signs, ranks) for signs in product([-1, 1], repeat=len(change))]
    start = 0.1 * np.arange(len(steps))  # so that equal steps differ in their last bits
    test = statistics.wilcoxon(start, start + 0.01 * np.array(steps), drop_ties=True)
    assert test.p == pytest.approx(np.mean(np.abs(sums) >= abs(observed)))
    assert test.sign == np.sign(observed)


def without_an_odd_zero(change):
    zeros = np.flatnonzero(change == 0)
    return np.delete(change, zeros[: len(zeros) % 2])


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=10).filter(any))
def test_wilcoxon_splits_the_ranks_of_zeros_as_scipy_does_and_counts_the_sign_patterns(steps):
    change = without_an_odd_zero(np.array(steps))
    smaller_sum = stats.wilcoxon(change, zero_method="zsplit", method="approx").statistic
    sums = np.array(list(product([0, 1], repeat=len(change)))) @ stats.rankdata(np.abs(change))
    start = 0.1 * np.arange(len(steps))
    found = statistics.wilcoxon(start, start + 0.01 * np.array(steps))
    assert found.p == pytest.approx(min(1, 2 * np.mean(sums <= smaller_sum)))


@pytest.mark.parametrize("n_zeros", [40, 41])
def test_wilcoxon_with_zeros_on_many_datasets_is_scipys(n_zeros):
    change = np.r_[np.zeros(n_zeros), np.random.default_rng(0).normal(0.2, size=110)]
    split = stats.wilcoxon(without_an_odd_zero(change), zero_method="zsplit", method="approx").pvalue
    dropped = stats.wilcoxon(change, zero_method="wilcox", method="approx").pvalue
    assert statistics.wilcoxon(0 * change, change).p == pytest.approx(split)
    assert statistics.wilcoxon(0 * change, change, drop_ties=True).p == pytest.approx(dropped)


def test_a_failure_is_the_largest_loss_and_ties_with_another():
    a, b = np.random.default_rng(0).random((2, 12))
    a[:3], b[2:4] = np.inf, np.inf
    change = np.r_[-9, -9, 9, b[4:] - a[4:]]  # the one zero is left out
    assert statistics.wilcoxon(a, b) == statistics.wilcoxon(np.zeros(11), change)
    assert statistics.ranks([[np.inf, 1e9, np.inf, 0]]).tolist() == [[3.5, 2, 3.5, 1]]


def test_swapping_a_pair_mirrors_its_interval():
    for n in range(6, 41):
        a, b = np.random.default_rng(n).random((2, n))
        median, low, high = statistics.median_difference(a, b)
        assert statistics.median_difference(b, a) == (-median, -high, -low)


def test_rounding_noise_is_a_tie_with_p_one():
    a, b = np.full(10, 0.1 + 0.2), np.full(10, 0.3)
    assert (a != b).all()
    assert statistics.friedman(np.column_stack([a, b, a])) == 1
    assert statistics.wilcoxon(a, b) == (1, 0)
    assert statistics.win_tie_loss(a, b) == (0, 10, 0)
    assert statistics.median_difference(a, b) == (0, 0, 0)


def test_a_small_real_difference_is_no_tie():
    assert statistics.win_tie_loss([0.3, 0.3, 1e9], [0.3 - 1e-9, 0.3 + 1e-9, 1e9 + 1]) == (1, 0, 2)
    assert statistics.ranks([[1e9, 2e-6, 1e-6]]).tolist() == [[3, 2, 1]]


@pytest.mark.parametrize("n", [20, 25])
def test_median_interval_agrees_with_scipy_and_ignores_the_order(n):
    a, b = np.random.default_rng(n).random((2, n))
    found = statistics.median_difference(a, b)
    expected = stats.bootstrap([b - a], np.median, method="percentile", random_state=1).confidence_interval
    assert found == pytest.approx((np.median(b - a), *expected), abs=0.02)
    assert found == statistics.median_difference(a[::-1], b[::-1])
