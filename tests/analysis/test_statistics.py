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
def test_wilcoxon_with_ties_and_zeros_counts_the_sign_patterns(steps):
    change = np.array([step for step in steps if step])
    ranks = stats.rankdata(np.abs(change))
    observed = np.sum(np.sign(change) * ranks)
    sums = [np.dot(signs, ranks) for signs in product([-1, 1], repeat=len(change))]
    start = 0.1 * np.arange(len(steps))  # so that equal steps differ in their last bits
    test = statistics.wilcoxon(start, start + 0.01 * np.array(steps))
    assert test.p == pytest.approx(np.mean(np.abs(sums) >= abs(observed)))
    assert test.sign == np.sign(observed)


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
