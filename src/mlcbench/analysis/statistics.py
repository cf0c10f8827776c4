"""Rank tests and effect sizes for methods that were scored on the same datasets (Demšar, 2006)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

ALPHA = 0.05
# With five datasets the smallest two-sided Wilcoxon p-value is 2 / 2**5, which is above ALPHA.
MIN_DATASETS = 6
# Means of the same numbers in another order differ in their last bits. That is no win.
TIE_TOLERANCE = 1e-12
MAX_EXACT_DATASETS = 100
RESAMPLES = 10_000


class SignedRankTest(NamedTuple):
    """A two-sided p-value, and the side that the ranks favour: -1 if `b` is lower, 1 if higher, or 0."""

    p: float
    sign: int


class Interval(NamedTuple):
    """An estimate with the ends of its 95% interval."""

    estimate: float
    low: float
    high: float


def _noise(*values: np.ndarray) -> np.ndarray:
    return TIE_TOLERANCE * np.maximum(1.0, np.abs(values).max(axis=0))


def _tied_ranks(values: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Ranks along the last axis, where neighbours that lie within their noise share one."""
    order = np.argsort(values, axis=-1)
    ordered, noise = (np.take_along_axis(array, order, axis=-1) for array in (values, noise))
    steps = np.diff(ordered, axis=-1) > np.maximum(noise[..., 1:], noise[..., :-1])
    levels = np.zeros(values.shape)
    np.put_along_axis(levels, order[..., 1:], steps.cumsum(axis=-1), axis=-1)
    return stats.rankdata(levels, axis=-1)


def ranks(losses: ArrayLike) -> np.ndarray:
    """Rank the methods on each dataset: 1 is the lowest loss, and ties share their mean rank.

    Parameters
    ----------
    losses : array-like of shape (n_datasets, n_methods)

    Examples
    --------
    >>> ranks([[0.1 + 0.2, 0.3, 0.1]])
    array([[2.5, 2.5, 1. ]])
    """
    values = np.asarray(losses, dtype=float)
    return _tied_ranks(values, _noise(values))


def friedman(losses: ArrayLike) -> float:
    """The p-value of the tie-corrected Friedman test; 1 when every dataset is a tie.

    Unlike scipy's it takes two methods as well, for which it is the sign test's chi-squared form.

    Parameters
    ----------
    losses : array-like of shape (n_datasets, n_methods)
    """
    centred = ranks(losses)
    n_methods = centred.shape[1]
    centred -= (n_methods + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (n_methods - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2)
    return float(stats.chi2.sf(statistic, n_methods - 1))


def differences(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """`b - a` on each dataset, with rounding noise set to zero."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    return np.where(np.abs(second - first) > _noise(first, second), second - first, 0.0)


def wilcoxon(a: ArrayLike, b: ArrayLike) -> SignedRankTest:
    """The two-sided Wilcoxon signed-rank test on paired scores; p = 1 when every pair is a tie.

    Zero differences are dropped. Up to 100 others, the p-value is exact even if their sizes tie; scipy's
    then enumerates every sign pattern or turns to a normal curve, depending on its version.
    """
    change = differences(a, b)
    noise = _noise(np.asarray(a, dtype=float), np.asarray(b, dtype=float))[change != 0]
    change = change[change != 0]
    if not change.size:
        return SignedRankTest(1.0, 0)
    signed = np.sign(change) * _tied_ranks(np.abs(change), noise)
    sign = int(np.sign(signed.sum()))
    if change.size > MAX_EXACT_DATASETS:
        return SignedRankTest(float(stats.wilcoxon(signed).pvalue), sign)
    doubled = np.rint(2 * signed).astype(int)  # shared ranks end in .5
    smaller_sum = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    chance = np.zeros(smaller_sum + 1)  # of each rank sum up to the observed one, under random signs
    chance[0] = 1.0
    for rank in np.abs(doubled):
        chance[rank:] = chance[rank:] + chance[:-rank]
        chance /= 2
    return SignedRankTest(min(1.0, 2 * float(chance.sum())), sign)


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjusted p-values, in the order given.

    Examples
    --------
    >>> holm([0.04, 0.01, 0.03])
    array([0.06, 0.03, 0.06])
    """
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(p.size, 0, -1))
    return np.minimum(adjusted, 1.0)


def win_tie_loss(a: ArrayLike, b: ArrayLike) -> tuple[int, int, int]:
    """On how many datasets the loss `b` is below, equal to and above the loss `a`."""
    change = differences(a, b)
    return int(np.sum(change < 0)), int(np.sum(change == 0)), int(np.sum(change > 0))


@lru_cache(maxsize=32)
def _resampled_middles(n: int, seed: int) -> np.ndarray:
    """Where the two middle values of each resample lie in the sorted sample. Every pair reuses them."""
    draws = np.sort(np.random.default_rng(seed).integers(n, size=(RESAMPLES, n), dtype=np.int32), axis=1)
    return draws[:, [(n - 1) // 2, n // 2]].T


def median_difference(a: ArrayLike, b: ArrayLike, *, seed: int = 0) -> Interval:
    """The median of `b - a` over datasets, with a 95% percentile bootstrap interval.

    The interval depends on the seed alone, not on the order of the datasets.
    """
    change = np.sort(differences(a, b))
    medians = change[_resampled_middles(change.size, seed)].mean(axis=0)
    low, high = np.quantile(medians, [0.025, 0.975])
    return Interval(float(np.median(change)), float(low), float(high))
