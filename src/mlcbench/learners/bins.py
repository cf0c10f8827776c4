"""Each feature sorted once, into bins of equal values, and class histograms over those bins.

C4.5, CFS and naive Bayes all read histograms, so none sorts again, and on text none visits a zero.

A histogram is a stretch of two parallel arrays, `keys` and `counts`. Each feature that varies has a header
(the feature, its number of bins), then its non-empty bins in ascending order (the bin, its class counts).
Both class counts share one integer, so that one addition or subtraction serves them.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.compiling import compiled
from mlcbench.numerics import Array, Matrix

CLASS_BITS = 32
CLASS_MASK = (1 << CLASS_BITS) - 1
unsigned = np.uint64  # an unsigned index spares numba's test for negative ones


class Bins(NamedTuple):
    is_dense: bool
    values: Array  # of each bin, ascending within a feature
    start: Array  # each feature's first bin
    column_bins: Array  # the bin of each stored entry, column by column
    xlogx: Array  # k log2 k, for k up to the number of rows
    scratch: Array  # a count per bin; all zero between calls
    # Only for sparse data:
    zero: Array  # each feature's bin for 0
    column_rows: Array
    column_start: Array
    row_bins: Array
    row_features: Array
    row_start: Array


def bin_features(columns: Matrix) -> Bins:
    """Bin a dense (features, rows) array or a (rows, features) CSC array."""
    is_dense = not sparse.issparse(columns)
    none, no_start = np.empty(0, np.uint32), np.empty(0, np.int64)
    if is_dense:
        d, n = columns.shape
        order = (np.argsort(columns, axis=1) + n * np.arange(d)[:, None]).ravel()
        values, start, column_bins = _number_bins(columns.ravel(), order, n * np.arange(d + 1))
        layout = (none, none, no_start, none, none, no_start)
    else:
        n, d = columns.shape
        column_start = columns.indptr.astype(np.int64)
        # One more entry per feature, a zero, gives the zeros their bin.
        entries = np.concatenate([columns.data, np.zeros(d)])
        features = np.concatenate([np.repeat(np.arange(d), np.diff(column_start)), np.arange(d)])
        order = np.lexsort((entries, features))
        values, start, entry_bins = _number_bins(entries, order, column_start + np.arange(d + 1))
        column_bins, zero = entry_bins[:-d], entry_bins[-d:]
        by_row = sparse.csc_array((column_bins, columns.indices, columns.indptr), (n, d)).tocsr()
        layout = (
            *(zero, columns.indices.astype(np.uint32), column_start),
            *(by_row.data, by_row.indices.astype(np.uint32), by_row.indptr.astype(np.int64)),
        )
    k = np.arange(n + 1.0)
    scratch = np.zeros(len(values), np.int64)
    return Bins(is_dense, values, start, column_bins, k * np.log2(np.maximum(k, 1)), scratch, *layout)


@compiled()
def _number_bins(entries: Array, order: Array, bounds: Array) -> tuple[Array, Array, Array]:
    values, entry_bins = np.empty(len(entries)), np.empty(len(entries), np.uint32)
    start = np.zeros(len(bounds), np.int64)
    count = 0
    for f in range(len(bounds) - 1):
        for k in range(bounds[f], bounds[f + 1]):
            if k == bounds[f] or entries[order[k]] != values[count - 1]:
                values[count] = entries[order[k]]
                count += 1
            entry_bins[order[k]] = count - 1
        start[f + 1] = count
    return values[:count].copy(), start, entry_bins


@compiled()
def class_units(y: Array) -> tuple[Array, int]:
    """Each row's contribution to a packed count, and their sum."""
    units, total = np.empty(len(y), np.int64), 0
    for k in range(len(y)):
        units[k] = 1 << (CLASS_BITS * y[k])
        total += units[k]
    return units, total


@compiled(inline="always")
def size(count: int) -> int:
    return (count & CLASS_MASK) + (count >> CLASS_BITS)


@compiled(inline="always")
def information(xlogx: Array, count: int) -> float:
    """The class entropy of a packed count, in bits, times its number of rows."""
    n0, n1 = unsigned(count & CLASS_MASK), unsigned(count >> CLASS_BITS)
    return xlogx[n0 + n1] - xlogx[n0] - xlogx[n1]


@compiled()
def count_sparse(bins: Bins, rows: Array, units: Array, wanted: Array) -> None:
    """Add the rows' non-zeros in the wanted features to `scratch`, and take them from the bins for 0."""
    scratch, zero, row_bins, row_features = bins.scratch, bins.zero, bins.row_bins, bins.row_features
    for k, row in enumerate(rows):
        for entry in range(bins.row_start[row], bins.row_start[row + 1]):
            feature = row_features[unsigned(entry)]
            unit = units[k] * wanted[feature]
            scratch[row_bins[unsigned(entry)]] += unit
            scratch[zero[feature]] -= unit


@compiled()
def fill_histogram(bins: Bins, rows: Array, units: Array, total: int, keys: Array, counts: Array) -> int:
    """Write the histogram of `rows` at the start of `keys` and `counts`, and return where it ends."""
    scratch, start, column_bins = bins.scratch, bins.start, bins.column_bins
    n_features, n_rows = len(start) - 1, len(bins.xlogx) - 1
    if not bins.is_dense:
        count_sparse(bins, rows, units, np.ones(n_features, np.int8))
    end = 0
    for feature in range(n_features):
        if bins.is_dense:
            for k in range(len(rows)):
                scratch[column_bins[unsigned(feature * n_rows + rows[k])]] += units[k]
        else:
            scratch[bins.zero[feature]] += total
        write = end + 1
        for b in range(start[feature], start[feature + 1]):
            count = scratch[unsigned(b)]
            scratch[unsigned(b)] = 0
            keys[unsigned(write)], counts[unsigned(write)] = b, count
            write += count != 0
        if write - end > 2:
            keys[end], counts[end] = feature, write - end - 1
            end = write
    return end


@compiled()
def histogram_room(bins: Bins, n_rows: int) -> int:
    """An upper bound on the length of a histogram of that many rows."""
    n_features = len(bins.start) - 1
    return min(len(bins.values), n_rows * n_features) + n_features + 2
