"""Columns that count the rows, and so tell a classifier where in the file a row stood."""

import numpy as np

from mlcbench.datasets.leaks.agreement import SIGNIFICANT, disagreement, spread

_LEAST_ROWS = 20
_YEARS = 1800, 2100


def is_row_number(values: np.ndarray, levels: np.ndarray, Y: np.ndarray) -> bool:
    """`levels` are the column's distinct values, sorted."""
    if len(levels) < max(_LEAST_ROWS, len(values) / 2) or (levels % 1).any() or abs(levels).max() > 1e19:
        return False
    is_known = ~np.isnan(values)
    values, Y = values[is_known], Y[is_known]
    steps, is_unique = np.diff(values), len(levels) == len(values)
    if levels[0] in (0, 1) and (steps == 1).all():
        return True
    # Any other column could be a true feature by which the file is sorted, so the labels must show a leak.
    is_monotone = (steps > 0).all() or (steps < 0).all()
    if is_monotone and _is_sorted_by_label(Y):
        return True
    if _YEARS[0] <= levels[0] and levels[-1] <= _YEARS[1]:
        return False
    if np.mean(steps == np.median(steps[steps != 0])) >= 0.9:  # it may start again, as in a test file
        return _neighbours_agree(Y)
    gaps = np.diff(levels)
    # The rows may have been shuffled or thinned since they were numbered.
    return is_unique and np.median(gaps) <= 3 * gaps.min() and _neighbours_agree(Y[np.argsort(values)])


def _is_sorted_by_label(Y: np.ndarray) -> bool:
    """Whether a label, or each combination of labels, fills one run of rows, and not by chance."""
    changes = Y[1:] != Y[:-1]
    positives = Y.sum(axis=0)
    if ((changes.sum(axis=0) == 1) & (np.minimum(positives, len(Y) - positives) >= 10)).any():
        return True
    runs = Y[np.r_[True, changes.any(axis=1)]]
    return len(np.unique(runs, axis=0)) == len(runs) and _neighbours_agree(Y)


def _neighbours_agree(Y: np.ndarray) -> bool:
    """Whether consecutive rows differ in clearly fewer labels than any two, or so in one label."""
    shares, n_pairs = Y.mean(axis=0), len(Y) - 1
    chance = disagreement(shares, shares)
    gain = chance - (Y[1:] != Y[:-1]).mean(axis=0)
    in_one = gain > np.maximum(SIGNIFICANT * np.sqrt(chance * (1 - chance) / n_pairs), chance / 10)
    in_all = gain.sum() > max(SIGNIFICANT * spread(Y) / np.sqrt(n_pairs), chance.sum() / 10)
    return bool(in_one.any() or in_all)
