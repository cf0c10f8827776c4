"""Rows with equal features, where chance cannot explain that."""

from dataclasses import replace

import numpy as np
from scipy import sparse, special

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.leaks.columns import Columns, codes_of, first_rows, only
from mlcbench.datasets.row_hashes import row_hashes

_PARTS = 4  # rows that differ in only one of this many parts of the columns are near copies
_MOST_COLUMNS = 500  # whose values are counted; the others only strengthen the evidence
_SHORT_TEXT, _LONG_TEXT = 3, 8  # words


def find_copies(data: Dataset, columns: Columns) -> list[np.ndarray]:
    """Codes for the rows, in which a row and its copies are equal. There is one array for each kind found."""
    n_rows = len(data.Y)
    parts = row_hashes(columns.values, _PARTS)
    found, n_words, text_hashes = [], np.zeros(n_rows), np.zeros(n_rows, np.uint64)
    if isinstance(data.term_counts, range):
        terms = data.X[:, data.term_counts.start :]
        text_hashes = row_hashes(terms)[:, 0]
        texts = codes_of(text_hashes)
        if 10 * (texts.max() + 1) >= n_rows:  # else it is a choice among a few phrases, not free text
            n_words = terms.sum(axis=1)
        # A long text is a copy even if it comes with another date or source.
        found.append(only(texts, _is_repeated(texts) & (n_words >= _LONG_TEXT)))
    hashes = parts.sum(axis=1)
    patterns = codes_of(hashes, text_hashes) if data.text else codes_of(hashes)
    is_repeated = _is_repeated(patterns) & ((hashes != 0) | (text_hashes != 0))
    if is_repeated.any():
        distinct = first_rows(patterns)
        is_copy = _beyond_chance(columns, distinct, parts[distinct], is_repeated[distinct])
        is_copy |= is_repeated[distinct] & (n_words[distinct] >= _SHORT_TEXT)
        if 2 * is_copy.sum() > is_repeated[distinct].sum():  # then the other repeats are likely copies too
            is_copy = is_repeated[distinct]
        found.append(only(patterns, is_copy[patterns]))
    return [codes for codes in found if codes.max() + 1 < n_rows]


def _is_repeated(codes: np.ndarray) -> np.ndarray:
    """What fills over a tenth of a file is a common kind of row, such as a blank form, and no copy."""
    sizes = np.bincount(codes)[codes]
    return (sizes > 1) & (sizes <= max(len(codes) / 10, 2))


def _beyond_chance(
    columns: Columns, distinct: np.ndarray, parts: np.ndarray, is_repeated: np.ndarray
) -> np.ndarray:
    """For each distinct row, whether it is repeated and too unusual to be so by chance."""
    log_chance, is_measured = _log_chance(columns, distinct)
    # Correlated answers repeat more often than their separate frequencies suggest. But where they do,
    # other rows are nearly the same.
    has_near_copy = np.zeros(len(distinct), bool)
    for part in parts.T:
        others = codes_of(parts.sum(axis=1) - part)
        has_near_copy |= np.bincount(others)[others] > 1
    candidates = np.flatnonzero(is_measured | ~has_near_copy)
    # From the most unusual row on, for as long as the repeats far outnumber those that chance would give.
    candidates = candidates[np.lexsort((is_repeated[candidates], log_chance[candidates]))]
    expected = np.cumsum(columns.values.shape[0] * np.exp(log_chance[candidates]))
    observed = np.cumsum(is_repeated[candidates])
    is_clear = (observed > 20 * expected) & (special.pdtrc(observed - 1, expected) < 1e-3)
    is_copy = np.zeros(len(distinct), bool)
    if (last := np.flatnonzero(is_clear & is_repeated[candidates])).size:
        is_copy[candidates[: last[-1] + 1]] = True
    return is_copy & is_repeated


def _log_chance(columns: Columns, distinct: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct row, the log probability that a new row equals it if the columns are independent.

    Also returns whether the row has a finely measured value that no other has.
    """
    values = columns.values[distinct]
    is_filled = sparse.csr_array(values != 0)
    n_filled = is_filled.sum(axis=0)
    # First by which columns are 0, which is all there is to a bag of words.
    varies = (n_filled > 0) & (n_filled < len(distinct))
    shares = n_filled[varies] / len(distinct)
    log_chance = np.log1p(-shares).sum() + is_filled[:, varies] @ special.logit(shares)
    is_measured = np.zeros(len(distinct), bool)
    among_distinct = replace(columns, values=values)
    for k in np.argsort(-n_filled, kind="stable")[:_MOST_COLUMNS].tolist():
        rows, stored = among_distinct.stored(k)
        levels, codes, counts = np.unique(stored, return_inverse=True, return_counts=True)
        shares = np.where(np.isnan(levels), 1, counts / len(rows))  # a missing value is no evidence
        if not columns.is_category[k] and (fineness := _fineness(levels)) < 0.2:
            is_own = (counts == 1) & ~np.isnan(levels)
            if (levels % 1 > 0).any():  # whole numbers with wide gaps may be a few codes
                shares[is_own] *= fineness
            is_measured[rows] |= is_own[codes]
        log_chance[rows] += np.log(shares)[codes]
        if is_measured.all() and log_chance.max() < -100:  # more columns would change nothing
            break
    return log_chance, is_measured


def _fineness(levels: np.ndarray) -> float:
    """The smallest gap between values over the usual one: 1 for ages, and near 0 for real numbers."""
    if len(levels) < 5:
        return 1.0
    gaps = np.diff(levels[~np.isnan(levels)] / 2)  # halved, so that no gap overflows
    return max(float(gaps.min() / np.median(gaps)), 1e-12)
