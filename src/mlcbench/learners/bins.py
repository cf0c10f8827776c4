"""Each feature sorted once, into bins of equal values, and class histograms over those bins.

C4.5, CFS and naive Bayes all read histograms, so none sorts again, and on text none visits a zero.

A histogram is a stretch of two parallel arrays, `keys` and `counts`. Each feature that varies has a header
(the feature, its number of bins), then its non-empty bins in ascending order (the bin, its class counts).
Both class counts share one integer, so that one addition or subtraction serves them. More than two classes
get a bin each instead; see `split_by_class`.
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
    start: Array  # each feature's first bin; cut short, it hides the last features
    middle: Array  # between the two values of each nominal feature; NaN for a numeric one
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


def bin_features(columns: Matrix, middle: Array) -> Bins:
    """Bin a dense (features, rows) array or a (rows, features) CSC array."""
    if not sparse.issparse(columns):
        d, n = columns.shape
        order = (np.argsort(columns, axis=1) + n * np.arange(d)[:, None]).ravel()
        values, start, column_bins = _number_bins(columns.ravel(), order, n * np.arange(d + 1))
        return _assemble(n, values, start, middle, column_bins)
    n, d = columns.shape
    column_start = columns.indptr.astype(np.int64)
    # One more entry per feature, a zero, gives the zeros their bin.
    entries = np.concatenate([columns.data, np.zeros(d)])
    features = np.concatenate([np.repeat(np.arange(d), np.diff(column_start)), np.arange(d)])
    order = np.lexsort((entries, features))
    values, start, entry_bins = _number_bins(entries, order, column_start + np.arange(d + 1))
    layout = entry_bins[-d:], columns.indices.astype(np.uint32), column_start
    return _assemble(n, values, start, middle, entry_bins[:-d], *layout)


def join_bins(first: Bins, second: Bins) -> Bins:
    """The features of both, for the same rows, with no sorting."""

    def joined(name: str, shift: int = 0, skip: int = 0) -> Array:
        return np.concatenate([getattr(first, name), getattr(second, name)[skip:] + shift])

    n_bins, n_entries = len(first.values), len(first.column_bins)
    parts = [joined("values"), joined("start", n_bins, 1), joined("middle"), joined("column_bins", n_bins)]
    if not first.is_dense:
        parts += [joined("zero", n_bins), joined("column_rows"), joined("column_start", n_entries, 1)]
    return _assemble(len(first.xlogx) - 1, *parts)


def _assemble(n: int, values: Array, start: Array, middle: Array, column_bins: Array, *layout: Array) -> Bins:
    """`layout` holds the first three of the fields for sparse data."""
    is_dense, none, no_start = not layout, np.empty(0, np.uint32), np.empty(0, np.int64)
    if is_dense:
        layout = (none, none, no_start, none, none, no_start)
    else:
        by_row = sparse.csc_array((column_bins, *layout[1:]), (n, len(middle))).tocsr()
        layout += (by_row.data, by_row.indices.astype(np.uint32), by_row.indptr.astype(np.int64))
    k = np.arange(n + 1.0)
    xlogx, scratch = k * np.log2(np.maximum(k, 1)), np.zeros(len(values), np.int64)
    return Bins(is_dense, values, start, middle, column_bins, xlogx, scratch, *layout)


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
        wanted = np.zeros(len(bins.middle), np.int8)
        wanted[:n_features] = 1
        count_sparse(bins, rows, units, wanted)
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


@compiled()
def split_by_class(bins: Bins, rows: Array, y: Array, n_classes: int) -> tuple[Bins, Array, Array]:
    """Finer bins for these rows, one per value and class; and the class and the old bin of each.

    Their histograms hold plain counts, and are no longer than the rows, however many classes there are.
    The zeros of sparse data keep one bin per feature, of the class `n_classes`.
    The result serves histograms only.
    """
    order, n_bins = np.argsort(y), len(bins.values)
    rows, y = rows[order], y[order]
    entry_bins = np.empty(len(bins.column_bins), np.uint32)
    classes = np.empty(len(entry_bins) + len(bins.zero), np.uint32)
    first = np.zeros(n_bins + 1, np.int64)
    _number_classes(bins, rows, y, first[1:], entry_bins, classes)  # from 0, which counts them
    for b in bins.zero:
        first[b + 1] = 1
    for b in range(n_bins):
        first[b + 1] += first[b]
    _number_classes(bins, rows, y, first.copy(), entry_bins, classes)
    old, values = np.empty(first[-1], np.uint32), np.empty(first[-1])
    for b in range(n_bins):
        for finer in range(first[b], first[b + 1]):
            old[finer], values[finer] = b, bins.values[b]
    zero = bins.zero.copy()
    for feature in range(len(zero)):
        zero[feature] = first[zero[feature]]
        classes[zero[feature]] = n_classes
    scratch = np.zeros(len(old), np.int64)
    head = bins.is_dense, values, first[bins.start], bins.middle, entry_bins, bins.xlogx, scratch, zero
    tail = bins.column_rows, bins.column_start, entry_bins, bins.row_features, bins.row_start
    return Bins(*(head + tail)), classes, old


@compiled()
def _number_classes(
    bins: Bins, rows: Array, y: Array, free: Array, entry_bins: Array, classes: Array
) -> None:
    """Give each class in each bin that bin's next `free` number. The rows come in order of class."""
    is_dense, n_rows, row_start = bins.is_dense, len(bins.xlogx) - 1, bins.row_start
    stored, latest = bins.column_bins if is_dense else bins.row_bins, np.full(len(bins.values), -1, np.int32)
    for feature in range(len(bins.start) - 1 if is_dense else 1):
        for k, row in enumerate(rows):
            begin = feature * n_rows + row if is_dense else row_start[row]
            for entry in range(begin, begin + 1 if is_dense else row_start[row + 1]):
                b = stored[unsigned(entry)]
                free[b] += latest[b] != y[k]
                latest[b], entry_bins[unsigned(entry)] = y[k], free[b] - 1
                classes[unsigned(free[b] - 1)] = y[k]
