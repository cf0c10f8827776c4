"""Grow an unpruned C4.5 tree, by the rules of WEKA's J48."""

from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.learners.bins import (
    CLASS_BITS,
    CLASS_MASK,
    Bins,
    class_units,
    count_sparse,
    fill_histogram,
    histogram_room,
    size,
    split_by_class,
    unsigned,
)
from mlcbench.learners.c45_split import Classes, Search, best_split
from mlcbench.numerics import Array


class Nodes(NamedTuple):
    feature: Array  # -1 at a leaf
    threshold: Array  # values up to it go left
    left: Array  # the right child is the next node
    size: Array  # in training rows
    major: Array  # their commonest class
    errors: Array  # the rows of other classes


@compiled()
def grow(
    bins: Bins, rows: Array, y: Array, n_classes: int, min_leaf: int
) -> tuple[Nodes, Array, Array, Array]:
    """The tree; the rows and their classes, grouped by node; and where each node's rows start."""
    n, n_features, is_packed = len(rows), len(bins.start) - 1, n_classes == 2
    class_of_row = np.empty(len(bins.xlogx), np.int64)
    for k in range(n):
        class_of_row[rows[k]] = y[k]
    rows = _ascending(rows, len(bins.xlogx))  # every node keeps this order, and so reads memory forwards
    y, spare = class_of_row[rows], np.empty((2, n), np.int64)
    if is_packed:
        units, total = class_units(y)
        fine, class_of, coarse = bins, np.empty(0, np.uint32), np.empty(0, np.uint32)
    else:
        units, total = np.ones(n, np.int64), n
        fine, class_of, coarse = split_by_class(bins, rows, y, n_classes)
    # WEKA leaves features with "many values", 0.3 per row or more, out of the mean, unless all are such.
    averages_nominal = n > 6 or not np.isnan(bins.middle[:n_features]).any()
    search = Search(
        bins.xlogx, fine.values, bins.middle, min_leaf, averages_nominal, np.empty((3, n_features))
    )
    totals, side = np.zeros(n_classes, np.int64), np.zeros(n_classes + 1, np.int64)

    feature, left, major, errors, first_row, sums = np.zeros((6, 2 * n), np.int64)
    threshold, n_nodes = np.zeros(2 * n), 1

    def add(node: int, low: int, count: int) -> bool:
        """Describe a new node, and say whether it may be split."""
        feature[node], first_row[node], sums[node] = -1, low, count
        if is_packed:
            n0, n1 = count & CLASS_MASK, count >> CLASS_BITS
            major[node], errors[node] = n1 > n0, min(n0, n1)
        else:
            major[node], errors[node] = majority(class_of_row[rows[low : low + count]], side)
        return size(count) >= 2 * min_leaf and errors[node] > 0

    # A child's histogram is its parent's minus its sibling's, so only the smaller child is ever counted.
    # The larger overwrites the parent and waits, which keeps at most log2(n) histograms alive.
    room, part = 0, n
    while part:
        room += histogram_room(fine, part)
        part //= 2
    keys, counts = np.empty(room, np.uint32), np.empty(room, np.int64)
    root_end = fill_histogram(fine, rows, units, total, keys, counts)
    root_keys, root_header = keys[:root_end].copy(), np.zeros(n_features, np.int64)
    header = 0
    while header < root_end:
        root_header[keys[header]] = header
        header += counts[header] + 1

    wanted = np.zeros(len(bins.middle), np.int8)
    marks = np.zeros(0 if bins.is_dense else len(bins.xlogx), np.int64)
    pending = [(0, 0, root_end, add(0, 0, total))]
    while pending:
        node, begin, end, may_split = pending.pop()
        if not may_split:
            continue
        count, low, high = sums[node], first_row[node], first_row[node] + size(sums[node])
        if is_packed:
            f, cut = best_split(search, keys, counts, begin, end, count, None)
        else:
            totals[:] = 0
            for row in rows[low:high]:
                totals[class_of_row[row]] += 1
            f, cut = best_split(search, keys, counts, begin, end, count, Classes(class_of, totals, side))
        if f < 0:
            continue
        feature[node], left[node], threshold[node] = f, n_nodes, bins.middle[f]
        if np.isnan(threshold[node]):
            threshold[node] = _threshold(fine.values, root_keys, root_header[f], keys[cut], keys[cut + 1])
        last_left = keys[cut] if is_packed else coarse[keys[cut]]
        left_count = _partition(bins, rows[low:high], units[low:high], f, last_left, marks, spare)
        splits = add(n_nodes, low, left_count), add(n_nodes + 1, low + size(left_count), count - left_count)
        small = int(2 * size(left_count) > high - low)
        if splits[0] or splits[1]:
            low, count = first_row[n_nodes + small], sums[n_nodes + small]
            high = low + size(count)
            large_end, small_end = _divide(
                fine, keys, counts, begin, end, rows[low:high], units[low:high], count, wanted, min_leaf
            )
            pending.append((n_nodes + 1 - small, begin, large_end, splits[1 - small]))
            pending.append((n_nodes + small, end, small_end, splits[small]))
        n_nodes += 2
    sizes = np.array([size(count) for count in sums[:n_nodes]])
    links = feature[:n_nodes].copy(), threshold[:n_nodes].copy(), left[:n_nodes].copy()
    grown = Nodes(links[0], links[1], links[2], sizes, major[:n_nodes].copy(), errors[:n_nodes].copy())
    return grown, rows, class_of_row[rows], first_row


@compiled()
def _ascending(rows: Array, limit: int) -> Array:
    """A counting sort."""
    ends, ordered = np.zeros(limit + 1, np.int32), np.empty_like(rows)
    for row in rows:
        ends[row + 1] += 1
    end = 0
    for row in range(limit):
        ends[row] = end = end + ends[row]
    for row in rows:
        ordered[ends[row]] = row
        ends[row] += 1
    return ordered


@compiled()
def majority(y: Array, tally: Array) -> tuple[int, int]:
    """A commonest class, and how many are of others. `tally` holds a zero per class."""
    major = most = 0
    for c in y:
        tally[c] += 1
        if tally[c] > most:
            major, most = c, tally[c]
    for c in y:
        tally[c] = 0
    return major, len(y) - most


@compiled()
def _threshold(values: Array, root_keys: Array, header: int, below: int, above: int) -> float:
    """The largest value in the whole training set that does not exceed the middle of the cut."""
    middle = (values[below] + values[above]) / 2
    k = header + 1
    while root_keys[k + 1] != above and values[root_keys[k + 1]] <= middle:
        k += 1
    return values[root_keys[k]]


@compiled()
def _partition(
    bins: Bins, rows: Array, units: Array, feature: int, last_left: int, marks: Array, spare: Array
) -> int:
    """Move the rows that go left to the front, both sides in their order, and return their packed count."""
    column_bins, column_rows = bins.column_bins, bins.column_rows
    offset, zero, begin, end = feature * (len(bins.xlogx) - 1), 0, 0, 0
    if not bins.is_dense:
        zero += bins.zero[feature]
        begin, end = bins.column_start[feature], bins.column_start[feature + 1]
    for entry in range(begin, end):
        marks[column_rows[entry]] = column_bins[entry] - zero
    n_left = left_count = 0
    for k in range(len(rows)):
        row, unit = rows[k], units[k]
        b = column_bins[unsigned(offset + row)] if bins.is_dense else zero + marks[unsigned(row)]
        goes_left = b <= last_left
        # Writing every row to both sides spares a branch that no processor could predict.
        spare[0, unsigned(k - n_left)], spare[1, unsigned(k - n_left)] = row, unit
        rows[unsigned(n_left)], units[unsigned(n_left)] = row, unit
        n_left += goes_left
        left_count += unit * goes_left
    for k in range(len(rows) - n_left):
        rows[unsigned(n_left + k)], units[unsigned(n_left + k)] = spare[0, k], spare[1, k]
    for entry in range(begin, end):
        marks[column_rows[entry]] = 0
    return left_count


@compiled()
def _divide(
    bins: Bins,
    keys: Array,
    counts: Array,
    begin: int,
    end: int,
    rows: Array,
    units: Array,
    total: int,
    wanted: Array,
    min_leaf: int,
) -> tuple[int, int]:
    """Write the histogram of `rows` after the parent's, and what remains over it. Returns both ends."""
    scratch, column_bins, n_rows = bins.scratch, bins.column_bins, len(bins.xlogx) - 1
    if not bins.is_dense:
        header = begin
        while header < end:
            wanted[keys[header]] = 1
            header += counts[header] + 1
        count_sparse(bins, rows, units, wanted)
    header, large_end, small_end = begin, begin, end
    while header < end:
        feature, last = keys[header], header + counts[header]
        if bins.is_dense:
            for k in range(len(rows)):
                scratch[column_bins[unsigned(feature * n_rows + rows[k])]] += units[k]
        else:
            scratch[bins.zero[feature]] += total
            wanted[feature] = 0
        large, small = large_end + 1, small_end + 1
        for k in range(header + 1, last + 1):
            b = keys[unsigned(k)]
            taken = scratch[b]
            remaining = counts[unsigned(k)] - taken
            scratch[b] = 0
            keys[unsigned(small)], counts[unsigned(small)] = b, taken
            keys[unsigned(large)], counts[unsigned(large)] = b, remaining
            small += taken != 0
            large += remaining != 0
        # A feature with one bin, or two of which one is too small, can never be split on again.
        fewest = min(size(counts[unsigned(large_end + 1)]), size(counts[unsigned(large_end + 2)]))
        if large - large_end > 2 + (fewest < min_leaf):
            keys[large_end], counts[large_end] = feature, large - large_end - 1
            large_end = large
        fewest = min(size(counts[unsigned(small_end + 1)]), size(counts[unsigned(small_end + 2)]))
        if small - small_end > 2 + (fewest < min_leaf):
            keys[small_end], counts[small_end] = feature, small - small_end - 1
            small_end = small
        header = last + 1
    return large_end, small_end
